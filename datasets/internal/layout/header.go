package layout

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 40

const absent = -1

// header is a row of column names, with the first rows below it.
type header struct {
	names, keys []string
	sample      []grid.Row
	line        int
	isNumbered  bool // the file has no header
}

func newHeader(row grid.Row, sample []grid.Row) header {
	h := header{names: row.Cells[:row.Width()], sample: sample, line: row.Line}
	for _, name := range h.names {
		h.keys = append(h.keys, key(name))
	}
	return h
}

// numberedHeader names columns 1, 2 and so on, for rows that have no header.
func numberedHeader(rows []grid.Row) header {
	var names grid.Row
	for _, row := range rows {
		for len(names.Cells) < row.Width() {
			names.Cells = append(names.Cells, fmt.Sprint(len(names.Cells)+1))
		}
	}
	h := newHeader(names, rows)
	h.isNumbered = true
	return h
}

// headers yields the rows that may be the header, with their places in the head.
func headers(file *grid.File) iter.Seq2[int, header] {
	return func(yield func(int, header) bool) {
		for i, row := range file.Head[:min(len(file.Head), maxTitleRows)] {
			if slices.ContainsFunc(row.Cells, isWord) && !yield(i, newHeader(row, file.Head[i+1:])) {
				return
			}
		}
	}
}

func isWord(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// first returns the column of the first of some keys that the header has.
func (h header) first(keys words) int {
	for _, key := range keys.all() {
		if column := slices.Index(h.keys, key); column != absent {
			return column
		}
	}
	return absent
}

// among returns every column that has one of some keys.
func (h header) among(keys words) []int {
	all := keys.all()
	return h.where(func(key string) bool { return slices.Contains(all, key) })
}

// where returns every column whose key passes a test.
func (h header) where(test func(key string) bool) (columns []int) {
	for column, key := range h.keys {
		if test(key) {
			columns = append(columns, column)
		}
	}
	return columns
}

// named returns the column of a name as a user typed it.
func (h header) named(name string) int {
	if column := slices.Index(h.names, strings.TrimSpace(name)); column != absent || key(name) == "" {
		return column
	}
	return slices.Index(h.keys, key(name))
}

// namesakes returns a column and the others of its name.
func (h header) namesakes(column int) (columns []int) {
	for other := range h.names {
		if other == column || h.repeats(other, column) {
			columns = append(columns, other)
		}
	}
	return columns
}

// repeats reports whether a column has the name of one before it, perhaps with the .1 that R and pandas add.
func (h header) repeats(column, first int) bool {
	rest, isAlike := strings.CutPrefix(h.names[column], h.names[first])
	return column > first && isAlike && (rest == "" || rest[0] == '.' && isNumber(rest[1:]))
}

// withoutRepeats keeps the first column of each name.
func (h header) withoutRepeats(columns []int) (firsts []int) {
	for _, column := range columns {
		if !slices.ContainsFunc(firsts, func(first int) bool { return h.repeats(column, first) }) {
			firsts = append(firsts, column)
		}
	}
	return firsts
}

func (h header) values(index int) []string { return column(h.sample, index) }

func (h header) valuesOf(columns []int) (cells []string) {
	for _, column := range columns {
		cells = append(cells, h.values(column)...)
	}
	return cells
}

// namesBut returns the names of all columns but some.
func (h header) namesBut(used []int) (names []string) {
	slices.Sort(used)
	for column, name := range h.names {
		if _, isUsed := slices.BinarySearch(used, column); !isUsed && name != "" {
			names = append(names, name)
		}
	}
	return names
}

// chosen returns the column that the options give a role, if they speak of it.
func (h header) chosen(role Role, options Options) (column int, isChosen bool, err error) {
	name := options.Columns[role]
	if name == "" {
		return absent, false, nil
	}
	if column = h.named(name); column == absent && name != NoColumn {
		err = fmt.Errorf("--%s is %s, but the columns are %s", role, cell.Quote(name), h.list(nil))
	}
	return column, true, err
}

// candidates returns the columns with a plain name for a role, or else those with a vague one whose values fit.
func (h header) candidates(role Role) []int {
	if plain := h.among(plainNames[role]); plain != nil {
		return plain
	}
	return h.fitting(role, vagueNames[role])
}

func (h header) fitting(role Role, keys words) []int {
	return slices.DeleteFunc(h.among(keys), func(column int) bool { return !fits(role, h.values(column)) })
}

func fits(role Role, values []string) bool {
	switch role {
	case Student: // not a row number
		return len(values) < 20 || distinct(values) < len(values)
	case Correct:
		return share(values, func(text string) bool { kind, _ := cell.Outcome(text); return kind != cell.Unreadable }) > 0.5
	case Order:
		return share(values, isNumber) == 1
	case Time:
		return share(values, isTime) == 1
	}
	return true
}

// only returns the one candidate for a role, or absent.
func (h header) only(role Role, candidates []int) (int, error) {
	switch len(candidates) {
	case 0:
		return absent, nil
	case 1:
		return candidates[0], nil
	}
	return absent, fmt.Errorf("the columns %s could each be the %s: choose one with --%s", h.list(candidates), role.noun(), role)
}

func (r Role) noun() string {
	switch r {
	case Correct:
		return "outcome"
	case Event:
		return "event id"
	}
	return string(r)
}

// isOfAnswers reports a header with one column for the item or skill, and so for a row per answer.
func (h header) isOfAnswers() bool {
	return len(h.among(plainNames[Item]+" "+plainNames[Skill])) > 0 && len(h.among("itemid")) < 2
}
