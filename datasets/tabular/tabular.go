// Package tabular writes tables of results row by row.
package tabular

import (
	"io"
	"math"
	"path/filepath"
	"strings"
)

// Type is the type of a column.
type Type int

// The types of columns.
const (
	Text Type = iota
	Int
	Float
	Time
	UniqueText // Text that does not repeat, and so gains nothing from a dictionary
)

// Column is one column of a table.
type Column struct {
	Name string
	Type Type
}

// Writer takes the cells of a table in order, each through the method for its column's type.
type Writer interface {
	Text(string)
	// Copy is Text for a cell of the input, which may be a number: -1 is no formula, and gets no guard.
	Copy(string)
	Int(int)
	// Float writes every digit that tells x from its neighbours, and NaN as an empty cell.
	Float(x float64)
	// Float32 is Float with only the digits that a float32 has.
	Float32(x float32)
	// Time writes seconds since 1970 as a time in UTC, to the microsecond, and NaN as an empty cell.
	Time(seconds float64)
	// EndRow returns the first error so far.
	EndRow() error
	// Close finishes the table, but does not close what it is written to.
	Close() error
}

// NewFor starts a table in the format that a file's name asks for: Parquet for .parquet, else CSV.
func NewFor(name string, w io.Writer, columns ...Column) Writer {
	if strings.EqualFold(filepath.Ext(name), ".parquet") {
		return newParquet(w, columns...)
	}
	return NewCSV(w, columns...)
}

func microseconds(seconds float64) int64 { return int64(math.Round(seconds * 1e6)) }
