// Package grid streams any supported file as rows of text cells, without knowing what they mean.
package grid

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"
)

// The limits on input, far above real use.
const (
	MaxLine     = 64 << 20 // bytes in a line or JSON record
	MaxCells    = 8 << 20  // cells in a line
	MaxWorkbook = 2 << 30  // unpacked bytes of an xlsx file
	// A compressed file may unpack to FreeUnpacking bytes, and beyond that to MaxExpansion times its size.
	FreeUnpacking = 256 << 20
	MaxExpansion  = 250
)

// Row is a row that is not empty. Its cells have no spaces around them.
type Row struct {
	Cells []string
	Line  int
}

// Cell returns a cell, or "" for a column that the row lacks.
func (r Row) Cell(column int) string {
	if uint(column) < uint(len(r.Cells)) {
		return r.Cells[column]
	}
	return ""
}

// Width returns the number of cells up to the last one that is not empty.
func (r Row) Width() int {
	width := len(r.Cells)
	for width > 0 && r.Cells[width-1] == "" {
		width--
	}
	return width
}

// Clone returns a row that outlives the next read.
func (r Row) Clone() Row {
	text, cells := strings.Clone(strings.Join(r.Cells, "")), make([]string, len(r.Cells))
	for i, cell := range r.Cells {
		cells[i], text = text[:len(cell)], text[len(cell):]
	}
	return Row{cells, r.Line}
}

// View returns bytes as text without copying them. They must not change while the text is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// source is one format. It returns io.EOF after the last row, and may reuse a row's memory for the next.
type source interface {
	next() (Row, error)
}

// File is an open file.
type File struct {
	Format    string
	Stem      string   // the name, without folder and extensions, of the file that the last row of Next came from
	Delimiter byte     // between the cells of a text table, else 0
	Sparse    bool     // a row may lack the empty cells at its end
	From1904  bool     // the workbook counts days from 1904, as old Macs did
	Others    []string // sheets of the workbook that are not read
	// Head is the first rows, to tell the layout from. Next returns them too.
	Head []Row

	unit    string // what Row.Line counts
	rows    source
	served  int // rows of Head
	ended   bool
	closers []func()
}

const (
	headRows      = 1000
	headBytes     = 4 << 20
	leastHeadRows = 8 // however long they are
)

func (f *File) readHead() error {
	for size := 0; len(f.Head) < leastHeadRows || len(f.Head) < headRows && size < headBytes; {
		row, err := f.read()
		if errors.Is(err, io.EOF) {
			f.ended = true
			break
		} else if err != nil {
			return err
		}
		f.Head = append(f.Head, row.Clone())
		for _, cell := range row.Cells {
			size += len(cell) + 1
		}
	}
	if len(f.Head) == 0 {
		return errors.New("the file is empty")
	}
	return nil
}

// Whole reports whether Head is all of the file.
func (f *File) Whole() bool { return f.ended }

// Skip passes over the first rows of Head.
func (f *File) Skip(rows int) { f.served = rows }

// Next returns the next row, whose cells are valid until the next call, or io.EOF.
func (f *File) Next() (Row, error) {
	if f.served < len(f.Head) {
		f.served++
		return f.Head[f.served-1], nil
	}
	if f.ended {
		return Row{}, io.EOF
	}
	return f.read()
}

// Each visits the remaining rows, and puts the place before any error of visit.
func (f *File) Each(visit func(Row) error) error {
	for {
		row, err := f.Next()
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if err := visit(row); err != nil {
			return f.At(row.Line, err)
		}
	}
}

func (f *File) read() (Row, error) {
	for {
		if row, err := f.rows.next(); err != nil || row.Width() > 0 {
			return row, err
		}
	}
}

// At puts a place before an error.
func (f *File) At(line int, err error) error { return fmt.Errorf("%s %d: %w", f.unit, line, err) }

// LateColumns returns the keys of JSON records that first appeared after the header was settled.
func (f *File) LateColumns() []string {
	if records, isJSON := f.rows.(*jsonRecords); isJSON {
		return records.late
	}
	return nil
}

// Close releases the file.
func (f *File) Close() {
	for _, closer := range slices.Backward(f.closers) {
		closer()
	}
}

// trim is strings.TrimSpace, cheap enough for every cell.
func trim(cell string) string {
	const printable = '~' - '!'
	if cell == "" || cell[0]-'!' <= printable && cell[len(cell)-1]-'!' <= printable {
		return cell
	}
	return strings.TrimSpace(cell)
}

// ListSeparator joins the elements of a JSON or Parquet list into one cell.
const ListSeparator = "~~"
