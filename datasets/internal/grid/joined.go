package grid

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// IsTable reports whether the file starts with a header, so that others with that header can be joined to it.
func (f *File) IsTable() bool {
	header := f.Head[0]
	return f.byName || len(f.Head) > 1 && header.Width() > 1 && isHeader(header) && (f.Sparse || len(f.Head[1].Cells) >= header.Width())
}

// StartsBelowHeader reports whether a layout has passed over the first row and no other.
func (f *File) StartsBelowHeader() bool { return f.skipped == 1 }

// FolderColumns returns the names of the name=value folders around a table, but for those of its own columns.
func (f *File) FolderColumns() []string {
	if !f.IsTable() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.partition.names), func(name string) bool { return slices.Contains(f.Head[0].Cells, name) })
}

// Sample returns the head of a file as a file of its own, to try options on. It has the given ones of its FolderColumns too.
func (f *File) Sample(folderColumns []string) *File {
	sample := *f
	sample.served, sample.skipped, sample.closers, sample.rows = 0, 0, nil, noRows{}
	if len(folderColumns) > 0 {
		j := newJoined(f, folderColumns)
		j.file, sample.Head = &sample, []Row{j.header}
		for _, row := range f.Head[1:] {
			sample.Head = append(sample.Head, j.complete(row).Clone())
		}
	}
	return &sample
}

type noRows struct{}

func (noRows) next() (*Row, error) { return nil, io.EOF }

// joined gives the rows of a table and of the files after it that have its header. The layout is then told once, from many students.
type joined struct {
	series *Series
	file   *File // that they are joined into
	first  *File
	header Row
	begun  bool

	own           []string // the header of the first file
	folderColumns []int    // in a partition
	present       *File    // nil after the last
	places        []int    // in own, of each column of the present file; nil if they are the same
	files         int
	late, remarks []string
	row, passed   Row // the one has its own cells, the other those of the present file
}

// lineBits is where the number of a joined file starts in Row.Line. Whoever gets a row keeps only that for an error.
const lineBits = 32

func newJoined(first *File, folderColumns []string) *joined {
	j := &joined{first: first, present: first, own: first.Head[0].Cells[:first.Head[0].Width()], files: 1}
	j.header = Row{Cells: slices.Concat(j.own, folderColumns), Line: first.Head[0].Line}
	for _, name := range folderColumns {
		j.folderColumns = append(j.folderColumns, slices.Index(first.partition.names, name))
	}
	return j
}

// Join returns one file for a table that Next has just returned and for those like it that follow. The caller must close both.
func (s *Series) Join(first *File, folderColumns []string) (*File, error) {
	j, file := newJoined(first, folderColumns), *first
	first.Skip(1)
	j.series, j.file = s, &file
	file.Head, file.ended, file.rows, file.closers = nil, false, j, []func(){j.release}
	if err := file.readRows(); err != nil {
		file.Close()
		return nil, err
	}
	return &file, nil
}

// Files returns how many files the rows so far have come from.
func (f *File) Files() int {
	if j, isJoined := f.rows.(*joined); isJoined {
		return j.files
	}
	return 1
}

func (j *joined) pathAt(line int) string { return j.series.entries[j.first.entry+line>>lineBits].Path }

func (j *joined) at(line int, err error) error {
	return &FileError{j.pathAt(line), fmt.Errorf("%s %d: %w", j.first.unit, line&(1<<lineBits-1), err)}
}

func (j *joined) next() (*Row, error) {
	if !j.begun {
		j.begun = true
		return &j.header, nil
	}
	for j.present != nil {
		row, err := j.present.next()
		if err == nil {
			return j.complete(*row), nil
		} else if !errors.Is(err, io.EOF) {
			return nil, &FileError{j.present.Path, err}
		}
		j.late, j.remarks = addNew(j.late, j.present.LateColumns()), addNew(j.remarks, j.present.Remarks())
		j.release()
		if err := j.advance(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// addNew keeps a few distinct texts.
func addNew(texts, more []string) []string {
	for _, text := range more {
		if len(texts) < 100 && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func (j *joined) release() {
	if j.present != nil && j.present != j.first {
		j.present.Close()
	}
	j.present = nil
}

// advance goes on to the next file that has rows, if it is like the first. Else the series keeps it.
func (j *joined) advance() error {
	for {
		f, err := j.series.start(j.first)
		if err != nil {
			return err
		}
		header, err := f.read()
		switch {
		case errors.Is(err, io.EOF):
			f.Close()
			j.series.Empty++
			continue
		case err != nil:
			f.Close()
			return &FileError{f.Path, err}
		case j.admits(f, header.Cells[:header.Width()]):
			j.present = f
			j.files++
		default:
			f.Head, j.series.held = []Row{header.Clone()}, f
		}
		return nil
	}
}

// admits reports whether a file has the first one's columns. Named ones may come in any order, and some may be absent.
func (j *joined) admits(f *File, header []string) bool {
	first, own := j.first, j.own[numeric.Bit(j.first.rowNames):]
	if f.Delimiter != first.Delimiter || f.unit != first.unit || f.byName != first.byName || f.From1904 != first.From1904 ||
		!slices.Equal(f.partition.names, first.partition.names) {
		return false
	}
	if j.places = nil; slices.Equal(header, own) {
		return true
	}
	for _, name := range header {
		j.places = append(j.places, slices.Index(own, name))
	}
	return f.byName && !slices.Contains(j.places, -1)
}

// complete puts a row's cells in the order of the header, and adds those of its folders.
func (j *joined) complete(row Row) *Row {
	row.Line += (j.present.entry - j.first.entry) << lineBits
	if j.places == nil && j.folderColumns == nil || len(row.Cells) < len(j.own) && !j.file.Sparse && j.places == nil {
		j.passed = row
		return &j.passed // in the second case, to be refused for its width
	}
	width := max(len(j.own), row.Width())
	j.row = Row{slices.Grow(j.row.Cells[:0], width)[:width], row.Line, append(j.row.literal[:0], row.literal...)}
	if clear(j.row.Cells); j.places == nil {
		copy(j.row.Cells, row.Cells)
	} else {
		for column, place := range j.places {
			j.row.Cells[place] = row.Cells[column]
		}
		for i, column := range j.row.literal {
			j.row.literal[i] = j.places[column]
		}
		slices.Sort(j.row.literal)
	}
	for _, column := range j.folderColumns {
		value := j.present.partition.values[column]
		j.row.keepAsText(len(j.row.Cells), value)
		j.row.Cells = append(j.row.Cells, value)
	}
	return &j.row
}
