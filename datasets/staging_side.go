package datasets

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// stagedSide is a side column of which it is not yet known whether it holds numbers or
// categories. Each entry is a number, or a code for other text, or blank in both.
type stagedSide struct {
	SideColumn // with Categories, but no entries
	numbers    chunked[float32]
	codes      chunked[int32]

	isCategory bool // even if the values look like numbers
	isNumeric  bool // even if many do not
}

type stagedSides []*stagedSide

// named returns a side column, and adds it if it is new.
func (s *stagedSides) named(name string, known Known) *stagedSide {
	at := slices.IndexFunc(*s, func(c *stagedSide) bool { return c.Name == name && c.Known == known })
	if at < 0 {
		at, *s = len(*s), append(*s, &stagedSide{SideColumn: SideColumn{Name: name, Known: known, Categories: &IDs{}}})
	}
	return (*s)[at]
}

// inFile is named for the column of a file, whose name may say that it holds ids.
func (s *stagedSides) inFile(name string, known Known, isDefault bool) *stagedSide {
	c := s.named(name, known)
	c.Default, c.isCategory = isDefault, layout.NamesIDs(name)
	return c
}

func (c *stagedSide) set(row int, text string, spelling cell.Numbers) error {
	if text == "" {
		return nil
	}
	code := c.Categories.Find(text)
	if code == None && !c.isCategory {
		if number, isNumber := parseSide(text, spelling); isNumber {
			c.numbers.set(row, number, blank)
			return nil
		}
	}
	if code == None {
		if err := checkText(c.Name, text); err != nil && !c.isNumeric {
			return err
		}
		code = c.Categories.Add(cell.ID(text))
	}
	c.codes.set(row, code, None)
	return nil
}

func checkText(column, text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s in %s is not UTF-8 text: save the file as UTF-8", cell.Quote(text), cell.Quote(column))
	}
	return nil
}

// strayShare is the share of a column of numbers that may be other text, such as "timeout", and then counts as blank.
const strayShare = 0.05

// settle makes numbers or categories of a column's entries in their final order. It returns how many were stray text.
func (c *stagedSide) settle(side *SideColumn, rows int) (strays int, example string) {
	isText := make([]bool, side.Categories.Len())
	for code, text := range side.Categories.Names() {
		isText[code] = !cell.Missing(text) && !strings.EqualFold(strings.TrimLeft(text, "+-"), "inf")
	}
	for _, code := range side.Codes {
		if code != None && isText[code] {
			strays, example = strays+1, side.Categories.Name(code)
		}
	}
	numbers := 0
	for _, number := range side.Numbers {
		numbers += numeric.Bit(!math.IsNaN(float64(number)))
	}
	if c.isCategory || !c.isNumeric && float64(strays) > strayShare*float64(strays+numbers) {
		side.makeCategories(rows)
		return 0, ""
	}
	if side.Codes, side.Categories = nil, nil; side.Numbers == nil {
		side.Numbers = slices.Repeat([]float32{blank}, rows)
	}
	return strays, example
}

// makeCategories numbers the values in the order of the log, whatever that of the file was.
func (c *SideColumn) makeCategories(rows int) {
	codes, categories := make([]int32, rows), &IDs{}
	for row := range codes {
		text := ""
		if c.Codes != nil {
			text = c.Categories.Name(c.Codes[row])
		}
		if text == "" && c.Numbers != nil {
			text = formatSide(c.Numbers[row])
		}
		if codes[row] = None; text != "" {
			codes[row] = categories.Add(text)
		}
	}
	c.Numbers, c.Codes, c.Categories = nil, codes, categories
}

// fillBlank gives a row of a staged column the entry of another, unless it has one.
func (c *SideColumn) fillBlank(row, from int) {
	if c.IsBlank(row) {
		for _, entries := range c.columns() {
			entries.move(row, from)
		}
	}
}

// settle settles the columns that were staged in s, and says which had stray text.
func (s stagedSides) settle(columns []SideColumn, rows int) (notes []string) {
	for i, c := range s {
		if strays, example := c.settle(&columns[i], rows); strays > 0 {
			notes = append(notes, fmt.Sprintf("cells of %s that are no numbers, such as %s, read as blank: %d", cell.Quote(c.Name), cell.Quote(example), strays))
		}
	}
	return notes
}

type stagedKept struct {
	name string
	text chunked[string]
}

// keptNamed returns a kept column, and adds it if it is new.
func (s *staging) keptNamed(name string) *stagedKept {
	at := slices.IndexFunc(s.kept, func(c *stagedKept) bool { return c.name == name })
	if at < 0 {
		at, s.kept = len(s.kept), append(s.kept, &stagedKept{name: name})
		s.kept[at].text.add("") // so that it is a column even if no row has a value
	}
	return s.kept[at]
}
