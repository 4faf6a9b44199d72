package datasets

import (
	"context"
	"fmt"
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

// Each visits the rows. Their text is valid only during the visit.
func (s *TableScanner) Each(visit func(Cells)) error {
	return s.file.Each(func(row *grid.Row) error {
		if len(row.Cells) != len(s.Columns) {
			if err := layout.CheckWidth(s.file, *row, len(s.Columns)); err != nil {
				return err
			}
		}
		visit(Cells{row})
		return nil
	})
}

// At puts the place of a row before an error.
func (s *TableScanner) At(row Cells, err error) error { return s.file.At(row.row.Line, err) }

// Close releases the file.
func (s *TableScanner) Close() { s.file.Close() }

// Cells is one row of a TableScanner.
type Cells struct{ row *grid.Row }

// Text returns a cell, or "" if it is blank or the column is -1.
func (c Cells) Text(column int) string { return c.row.Cell(column) }

// ID returns a cell as a Log would spell it.
func (c Cells) ID(column int) string { return SpellID(c.row.Cell(column)) }

// Number reads a cell as a finite number.
func (c Cells) Number(column int) (x float64, isNumber bool) { return cell.Number(c.row.Cell(column)) }

// SpellID returns the one spelling of an id, as reading gives it: 12.0 is 12.
func SpellID(text string) string { return cell.ID(tabular.Unguard(text)) }
