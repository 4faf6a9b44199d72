package datasets

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// Table is a file that holds something other than answers, such as the parameters of items. Its columns go by their names in lower case.
type Table struct {
	Columns []string
	rows    []grid.Row
	file    *grid.File // closed; it knows how to name a place
}

// ReadTable reads a file of any format that Read does. Its header is the first row that has a cell with one of the given names.
func ReadTable(ctx context.Context, path string, idColumns ...string) (*Table, error) {
	s, err := ScanTable(ctx, path, idColumns...)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	t := &Table{Columns: s.Columns, file: s.file}
	return t, s.each(func(row *grid.Row) { t.rows = append(t.rows, row.Clone()) })
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// Has reports whether there is a column of that name.
func (t *Table) Has(column string) bool { return slices.Contains(t.Columns, column) }

// Text returns a cell, or "" if it is blank or there is no such column.
func (t *Table) Text(row int, column string) string {
	return t.rows[row].Cell(slices.Index(t.Columns, column))
}

// ID returns a cell as a Log would spell it.
func (t *Table) ID(row int, column string) string {
	return SpellID(t.Text(row, column))
}

// Number returns a cell, or NaN if it is blank or there is no such column.
func (t *Table) Number(row int, column string) (float64, error) {
	text := t.Text(row, column)
	if cell.Missing(text) {
		return math.NaN(), nil
	}
	x, isNumber := cell.Number(text)
	if !isNumber {
		return 0, t.At(row, fmt.Errorf("%s is %s, which is no number", column, cell.Quote(text)))
	}
	return x, nil
}

// At puts the place of a row before an error.
func (t *Table) At(row int, err error) error { return t.file.At(t.rows[row].Line, err) }

// Select returns the rows for which keep is true.
func (t *Table) Select(keep func(row int) bool) *Table {
	sub := &Table{Columns: t.Columns, file: t.file}
	for row := range t.rows {
		if keep(row) {
			sub.rows = append(sub.rows, t.rows[row])
		}
	}
	return sub
}
