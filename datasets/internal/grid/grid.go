// Package grid streams any supported file as rows of text cells, without knowing what they mean.
package grid

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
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
	Cells []string // as they are written
	Line  int

	literal []int // the columns, in order, whose NA or the like is quoted or stored as text
}

// Cell returns a cell, or "" for a missing value and for a column that the row lacks.
func (r Row) Cell(column int) string {
	if uint(column) >= uint(len(r.Cells)) {
		return ""
	}
	text := r.Cells[column]
	if cell.NoValue(text) {
		if _, isText := slices.BinarySearch(r.literal, column); !isText {
			return ""
		}
	}
	return text
}

// keepAsText notes that a cell is text, should it look like a missing value. Cells must come in order.
func (r *Row) keepAsText(column int, text string) {
	if cell.NoValue(text) {
		r.literal = append(r.literal, column)
	}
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
func (r Row) Clone() Row { return new(Copier).Copy(r) }

// Copier copies one row after another into the same memory.
type Copier struct {
	row  Row
	text []byte
}

// Copy returns a row that lasts until the next Copy.
func (c *Copier) Copy(r Row) Row {
	size := 0
	for _, cell := range r.Cells {
		size += len(cell)
	}
	text, cells := slices.Grow(c.text[:0], size), slices.Grow(c.row.Cells[:0], len(r.Cells))[:len(r.Cells)]
	for i, cell := range r.Cells {
		text = append(text, cell...)
		cells[i] = View(text[len(text)-len(cell):])
	}
	c.text, c.row = text, Row{cells, r.Line, append(c.row.literal[:0], r.literal...)}
	return c.row
}

// View returns bytes as text without copying them. They must not change while the text is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// source is one format. It returns io.EOF after the last row, and may reuse a row's memory for the next.
type source interface {
	next() (*Row, error)
}

// File is an open file.
type File struct {
	Path      string // of the first, if several are joined
	Format    string
	Stem      string   // the name, without folder and extensions, of the file that the last row of Next came from
	Delimiter byte     // between the cells of a text table, else 0
	Sparse    bool     // a row may lack the empty cells at its end
	From1904  bool     // the workbook counts days from 1904, as old Macs did
	Sheet     string   // of the workbook, that is read
	Others    []string // sheets of the workbook that are not read
	// Head is the first rows, to tell the layout from. Next returns them too.
	Head []Row

	unit      string // what Row.Line counts
	byName    bool   // the format names its columns, and their order means nothing
	firstLine string // of a text table
	delimiter delimiter
	entry     int // in its Series
	partition *partition
	stemOf    int  // which of the joined files Stem is that of
	rowNames  bool // the header was given a first cell that it lacked

	rows            source
	served, skipped int // rows of Head
	ended           bool
	closers         []func()
}

const (
	headRows      = 1000
	headBytes     = 4 << 20
	leastHeadRows = 8 // however long they are
)

func (f *File) readHead() error {
	if err := f.readRows(); err != nil {
		return err
	}
	if len(f.Head) == 0 {
		return errEmpty
	}
	if f.rowNames = f.hasRowNames(); f.rowNames {
		f.Head[0].Cells = slices.Insert(f.Head[0].Cells, 0, "")
	}
	return nil
}

// readRows fills Head.
func (f *File) readRows() error {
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
	return nil
}

var errEmpty = errors.New("the file is empty")

// hasRowNames knows what R's write.table makes: every row starts with a name of its own, for which the header has no cell.
func (f *File) hasRowNames() bool {
	header, rows := f.Head[0], f.Head[1:]
	if f.Delimiter == 0 || len(rows) == 0 || len(header.Cells) < 2 || !isHeader(header) || slices.Contains(header.Cells, "") {
		return false
	}
	names, areNumbers, endEmpty := map[string]bool{}, true, true
	for _, row := range rows {
		if len(row.Cells) != len(header.Cells)+1 || names[row.Cells[0]] {
			return false
		}
		names[row.Cells[0]], areNumbers, endEmpty = true, areNumbers && isNumber(row.Cells[0]), endEmpty && row.Width() < len(row.Cells)
	}
	// A few rows with a cell too many are more likely a mistake.
	return !endEmpty && (areNumbers && rows[0].Cells[0] == "1" || strings.HasPrefix(f.firstLine, `"`) || len(rows) >= 10)
}

// isHeader reports whether a row could name columns.
func isHeader(row Row) bool { return !slices.ContainsFunc(row.Cells, isNumber) }

func isNumber(text string) bool {
	_, ok := cell.Number(text)
	return ok
}

// NamesColumns reports a format that always has a header, as the first row of Head, whatever the names look like.
func (f *File) NamesColumns() bool { return f.byName }

// Whole reports whether Head is all of the file.
func (f *File) Whole() bool { return f.ended }

// Skip passes over the first rows of Head.
func (f *File) Skip(rows int) { f.served, f.skipped = rows, rows }

// Next returns the next row, whose cells are valid until the next call, or io.EOF.
func (f *File) Next() (Row, error) {
	row, err := f.next()
	if err != nil {
		return Row{}, err
	}
	return *row, nil
}

// next passes a pointer, since a Row is too large for registers, and copying it took a tenth of the time.
func (f *File) next() (row *Row, err error) {
	switch {
	case f.served < len(f.Head):
		row = &f.Head[f.served]
		f.served++
	case f.ended:
		return nil, io.EOF
	default:
		row, err = f.read()
	}
	if j, isJoined := f.rows.(*joined); isJoined && err == nil && row.Line>>lineBits != f.stemOf {
		f.stemOf, f.Stem = row.Line>>lineBits, stem(j.pathAt(row.Line))
	}
	return row, err
}

// Each visits the remaining rows, and puts the place before any error of visit.
func (f *File) Each(visit func(*Row) error) error {
	for {
		row, err := f.next()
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

func (f *File) read() (*Row, error) {
	for {
		if row, err := f.rows.next(); err != nil || slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != "" }) {
			return row, err
		}
	}
}

// At puts a place before an error.
func (f *File) At(line int, err error) error {
	if j, isJoined := f.rows.(*joined); isJoined {
		return j.at(line, err)
	}
	return fmt.Errorf("%s %d: %w", f.unit, line, err)
}

// LateColumns returns the keys of JSON records that first appeared after the header was settled.
func (f *File) LateColumns() []string {
	switch rows := f.rows.(type) {
	case *records:
		return rows.late
	case *joined:
		return rows.late
	}
	return nil
}

// Remarks returns what a user should know of the rows that were read.
func (f *File) Remarks() []string {
	switch rows := f.rows.(type) {
	case *sheetRows:
		if rows.uncomputed {
			return []string{"some formulas were saved without their values, and so read as empty: open and save the workbook to compute them"}
		}
	case *joined:
		return rows.remarks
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
const ListSeparator = cell.ListSeparator
