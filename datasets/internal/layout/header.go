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

// mostListed is how many columns a message names.
const mostListed = 12

// header is a row of column names, with the first rows below it.
type header struct {
	names, keys []string
	sample      []grid.Row
	line        int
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
	return newHeader(names, rows)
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

// families groups columns whose names differ only in their numbers, such as q1 and q2.
func (h header) families(columns []int) map[string][]int {
	families := map[string][]int{}
	for _, column := range columns {
		name := stem(h.names[column])
		families[name] = append(families[name], column)
	}
	return families
}

func (h header) largestFamily() (largest []int) {
	words := h.where(isWord)
	families := h.families(words)
	for _, column := range words {
		if family := families[stem(h.names[column])]; len(family) > len(largest) {
			largest = family
		}
	}
	return largest
}

// clockColumn returns the first column, but for some, that holds clock times. Numbers need a name that says so.
func (h header) clockColumn(used []int) int {
	for column, key := range h.keys {
		values := h.values(column)
		if len(values) > 0 && !slices.Contains(used, column) && (isDate(values[0]) || words("time date").within(key)) && areClockTimes(values) {
			return column
		}
	}
	return absent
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

// list quotes the names of some columns, or of all for nil.
func (h header) list(columns []int) string {
	names := h.names
	if columns != nil {
		names = nil
		for _, column := range columns {
			names = append(names, h.names[column])
		}
	}
	return List(names)
}

// List quotes the first of some names, and counts the rest.
func List(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, cell.Quote(name))
	}
	return shortList(quoted)
}

func shortList(parts []string) string {
	if rest := len(parts) - mostListed; rest > 0 {
		parts = append(parts[:mostListed:mostListed], fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, ", ")
}

// listRuns is List, but shortens a run like q1 to q40 to its ends if there are too many names, so that the odd ones show.
func listRuns(names []string) string {
	if len(names) <= mostListed {
		return List(names)
	}
	var runs []string
	for len(names) > 0 {
		run, end := cell.Quote(names[0]), 1
		for end < len(names) && stem(names[end]) == stem(names[0]) {
			end++
		}
		if end > 1 {
			run += " to " + cell.Quote(names[end-1])
		}
		runs, names = append(runs, run), names[end:]
	}
	return shortList(runs)
}

func (h header) export() export {
	for _, e := range exports {
		if !slices.ContainsFunc(e.signature.all(), func(key string) bool { return !slices.Contains(h.keys, key) }) {
			return e
		}
	}
	return export{}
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

// kcModel returns the first column of the model that DataShop calls Default, or else of the first that
// somebody made, and the number of models.
func (h header) kcModel() (column, models int) {
	var columns []int
	for column, key := range h.keys {
		if strings.HasPrefix(key, "kc") && !strings.HasPrefix(key, "kccategory") {
			columns = append(columns, column)
		}
	}
	if columns = h.withoutRepeats(columns); columns == nil {
		return absent, 0
	}
	rank := func(column int) int {
		switch h.keys[column] {
		case "kcdefault":
			return 0
		case "kcsinglekc", "kcuniquestep":
			return 2
		}
		return 1
	}
	return slices.MinFunc(columns, func(a, b int) int { return rank(a) - rank(b) }), len(columns)
}
