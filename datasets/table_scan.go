package datasets

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
	"github.com/knowtrace/knowtrace/datasets/tabular"
)

// TableScanner streams a Table that is too long to hold.
type TableScanner struct {
	Columns []string // in lower case
	file    *grid.File
}

// ScanTable opens a file as ReadTable does. The caller must Close it.
func ScanTable(ctx context.Context, path string, idColumns ...string) (*TableScanner, error) {
	file, err := grid.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	s := &TableScanner{file: file}
	if err := s.findHeader(idColumns); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *TableScanner) findHeader(idColumns []string) error {
	at := slices.IndexFunc(s.file.Head, func(row grid.Row) bool {
		s.Columns = nil
		for _, name := range row.Cells[:row.Width()] {
			s.Columns = append(s.Columns, strings.ToLower(tabular.Unguard(name)))
		}
		return slices.ContainsFunc(idColumns, func(name string) bool { return s.Column(name) >= 0 })
	})
	if at < 0 {
		return fmt.Errorf("it has no column called %s", strings.Join(idColumns, " or "))
	}
	for column, name := range s.Columns {
		if name != "" && slices.Index(s.Columns, name) < column {
			return fmt.Errorf("two columns have the same name, %s", cell.Quote(name))
		}
	}
	s.file.Skip(at + 1)
	return nil
}

// Column returns the place of a column, or -1. Case does not matter.
func (s *TableScanner) Column(name string) int { return slices.Index(s.Columns, strings.ToLower(name)) }

// each visits the rows. Their text is valid only during the visit.
func (s *TableScanner) each(visit func(*grid.Row)) error {
	return s.file.Each(func(row *grid.Row) error {
		if len(row.Cells) != len(s.Columns) {
			if err := layout.CheckWidth(s.file, *row, len(s.Columns)); err != nil {
				return err
			}
		}
		visit(row)
		return nil
	})
}

// Block is some rows of a table, by column. A missing value is "".
type Block struct {
	Cells [][]string // nil for a column that was not asked for
	lines []int
}

// Len returns the number of rows.
func (b *Block) Len() int { return len(b.lines) }

// EachBlock visits some columns, a few hundred rows at a time. A caller that looks each row up in a large table
// can then do so in short loops, whose waits for memory overlap. The text is valid only during the visit.
func (s *TableScanner) EachBlock(columns []int, visit func(*Block)) error {
	const blockRows = 256
	columns = slices.Compact(slices.Sorted(slices.Values(columns)))
	b := &Block{Cells: make([][]string, len(s.Columns))}
	var text []byte
	flush := func() {
		visit(b)
		for _, column := range columns {
			b.Cells[column] = b.Cells[column][:0]
		}
		b.lines, text = b.lines[:0], text[:0]
	}
	err := s.each(func(row *grid.Row) {
		for _, column := range columns {
			start := len(text)
			text = append(text, row.Cell(column)...) // if it moves, earlier cells keep the old bytes
			b.Cells[column] = append(b.Cells[column], grid.View(text[start:]))
		}
		if b.lines = append(b.lines, row.Line); b.Len() == blockRows {
			flush()
		}
	})
	if err == nil && b.Len() > 0 {
		flush()
	}
	return err
}

// At puts the place of a block's row before an error.
func (s *TableScanner) At(b *Block, row int, err error) error { return s.file.At(b.lines[row], err) }

// Close releases the file.
func (s *TableScanner) Close() { s.file.Close() }

// ParseNumber reads a cell as a finite number, or else as NaN.
func ParseNumber(text string) float64 {
	if x, isPlain := cell.Probability(text); isPlain {
		return x
	}
	if x, isNumber := cell.Number(text); isNumber {
		return x
	}
	return math.NaN()
}

// SpellID returns the one spelling of an id, as reading gives it: 12.0 is 12.
func SpellID(text string) string { return cell.ID(tabular.Unguard(text)) }
