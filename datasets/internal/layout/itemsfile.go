package layout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// ItemsFile is a table with a row for each item.
type ItemsFile struct {
	// Names has a name for each fact. A list of numbers is a fact for each: name[1], name[2] and so on.
	Names   []string
	Numbers cell.Numbers

	header
	file   *grid.File
	item   int
	widths []int // by column: the length of its lists, 0 for single values, or absent if it is no fact
}

// OpenItems tells the columns of a file of items. Its items are in the column of the given
// name, or of a usual one, or else in the first that holds some for which isItem is true.
func OpenItems(file *grid.File, itemColumn string, isItem func(string) bool) (*ItemsFile, error) {
	width := max(2, usualWidth(file.Head))
	at := max(0, slices.IndexFunc(file.Head, func(row grid.Row) bool { return row.Width() >= width })) // below any titles
	f := &ItemsFile{header: newHeader(file.Head[at], file.Head[at+1:]), file: file, Numbers: (&Layout{file: file}).numbers()}
	if f.item = f.named(itemColumn); itemColumn == "" || f.item == absent {
		f.item = f.first(itemNames)
	}
	file.Skip(at + 1)
	switch {
	case f.item != absent:
	case file.Delimiter == 0 && len(f.sample) == 1 && count(f.names, isItem) > 1:
		return nil, errors.New("it has a column or key for each item: give it a row or record for each, with the item's id under the name item")
	case isItem(f.names[0]) || f.names[0] != "" && slices.ContainsFunc(f.names, cell.HasDecimalPoint):
		f.header, f.item = numberedHeader(file.Head[at:]), 0
		file.Skip(at)
	default:
		columns := f.where(func(string) bool { return true })
		if f.item = slices.IndexFunc(columns, func(column int) bool { return f.holdsItems(column, isItem) }); f.item == absent {
			return nil, fmt.Errorf("none of the columns %s is known to hold the items: call it item", f.list(nil))
		}
	}
	return f, f.nameFacts()
}

func (f *ItemsFile) holdsItems(column int, isItem func(string) bool) bool {
	values := f.values(column)
	return distinct(values) == len(values) && slices.ContainsFunc(values, isItem)
}

func (f *ItemsFile) nameFacts() error {
	f.widths = make([]int, len(f.names))
	for column, name := range f.names {
		if !f.isFact(column) {
			f.widths[column] = absent
			continue
		}
		if slices.Index(f.names, name) < column {
			return fmt.Errorf("two columns have the same name, %s: give each its own", cell.Quote(name))
		}
		if f.widths[column] = vectorWidth(f.keys[column], f.values(column)); f.widths[column] == 0 {
			f.Names = append(f.Names, name)
		}
		for i := range f.widths[column] {
			f.Names = append(f.Names, fmt.Sprintf("%s[%d]", name, i+1))
		}
	}
	if f.Names == nil {
		return errors.New("it has no column besides the items")
	}
	return nil
}

// isFact leaves out the items, and the row numbers that R and pandas save.
func (f *ItemsFile) isFact(column int) bool {
	return column != f.item && f.names[column] != "" && !words("unnamed0 indexlevel0").has(f.keys[column])
}

// vectorWidth returns the length of the lists of numbers in some cells, or 0. Lists of whole numbers are ids,
// such as tags, unless all have one length.
func vectorWidth(key string, cells []string) (width int) {
	isRagged, hasFractions := false, false
	for _, text := range cells {
		vector := splitVector(text)
		if isNumber(text) || slices.ContainsFunc(vector, func(x string) bool { return !isNumber(x) && !cell.Missing(x) }) {
			return 0
		}
		if width == 0 {
			width = len(vector)
		}
		isRagged, hasFractions = isRagged || len(vector) > 0 && len(vector) != width, hasFractions || strings.Contains(text, ".")
	}
	if !hasFractions && (isRagged || strings.HasSuffix(key, "tags") || strings.HasSuffix(key, "ids")) {
		return 0
	}
	return width
}

// splitVector takes a list as JSON, Python, numpy, Postgres or Parquet have it.
func splitVector(text string) []string {
	if list, ok := cell.Brackets(text); ok {
		return list
	} else if strings.Contains(text, grid.ListSeparator) {
		return strings.Split(text, grid.ListSeparator)
	}
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("{}(),; \n\r", r) })
}

// Each visits every item with its facts, in the order of Names. Their text is valid only during the visit.
func (f *ItemsFile) Each(visit func(item string, facts []string) error) error {
	var facts []string
	return f.file.Each(func(row *grid.Row) error {
		if err := CheckWidth(f.file, *row, len(f.names)); err != nil {
			return err
		}
		if row.Cell(f.item) == "" {
			return errors.New("it names no item")
		}
		facts = facts[:0]
		for column, width := range f.widths {
			switch text := row.Cell(column); {
			case width == absent:
			case width == 0:
				facts = append(facts, text)
			case cell.Missing(text) || text == "[]":
				facts = append(facts, make([]string, width)...)
			default:
				vector := splitVector(text)
				if len(vector) != width {
					return fmt.Errorf("%s has %d numbers, but %d in the first row that has any", cell.Quote(f.names[column]), len(vector), width)
				}
				facts = append(facts, vector...)
			}
		}
		return visit(row.Cell(f.item), facts)
	})
}
