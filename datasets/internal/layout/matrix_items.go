package layout

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// chooseItems takes the columns that are wanted, or else those that look like items, and returns the others.
func (m *matrix) chooseItems(id int, wanted []int) (unused []int) {
	about := m.among(notItems + " " + indexNames)
	isItem, stems := make([]bool, len(m.names)), map[string]bool{}
	for column, name := range m.names {
		if wanted != nil {
			_, isItem[column] = slices.BinarySearch(wanted, column)
		} else if name != "" && (!slices.Contains(about, column) || len(name) == 1) && m.looksLikeItem(column) {
			isItem[column], stems[stem(name)] = true, true
		}
	}
	for column, name := range m.names {
		switch {
		case wanted == nil && m.isExtra(column):
		case column == id || column == m.frequency && !slices.Contains(wanted, column) || column == m.time || name == "" && m.values(column) == nil:
		// Beside q1 and q2, q3 is an item whatever it holds: to drop it would hide what is wrong with it.
		case isItem[column] || stems[stem(name)] && isWord(name) && stem(name) != name:
			m.items = append(m.items, column)
		default:
			unused = append(unused, column)
		}
	}
	if slices.Contains(m.items, m.frequency) {
		m.frequency = absent
	}
	return unused
}

// isExtra reports a column that the options give another use than that of an item.
func (m *matrix) isExtra(column int) bool {
	return m.isNamedAs(m.header, column, KnownBefore, KnownAfter, Kept) || m.options.names(Bundle) && m.named(m.options.Columns[Bundle]) == column
}

// looksLikeItem reports a column that has a key, or without one holds mostly outcomes or nothing.
func (m *matrix) looksLikeItem(column int) bool {
	if m.key != nil {
		right, name := m.key.of(m.names[column]), m.names[column]
		// A row of the file also fills the columns for totals and remarks.
		isExtra := stem(name) == name && (isNumber(right) && totalWords.within(m.keys[column]) || m.keyRow != nil && m.isMostlyNumbered())
		return right != "" && !isKeyLabel(right) && !isExtra
	}
	values := m.values(column)
	if values == nil || share(values, m.isOutcome) >= 0.5 {
		return true
	}
	codes := likelyCodes(values)
	return share(values, func(text string) bool { return m.isOutcome(text) || slices.Contains(codes, text) }) == 1
}

func (m *matrix) isMostlyNumbered() bool {
	return 2*count(m.names, func(name string) bool { return stem(name) != name }) > len(m.names)
}

// remarkOnItems names the columns that may have been taken wrongly for items, or wrongly not.
func (m *matrix) remarkOnItems(unused []int) {
	if unused != nil {
		m.remark("these columns were not taken for items: %s", m.list(unused))
	}
	families := m.families(m.items)
	strays := slices.DeleteFunc(slices.Clone(m.items), func(column int) bool { return len(families[stem(m.names[column])]) > 1 })
	if len(strays) == 0 || len(m.items)-len(strays) < 3 {
		return
	}
	var flags []string
	for _, column := range m.items {
		name := m.names[column]
		if family := families[stem(name)]; len(family) > 1 && family[0] == column {
			flags = append(flags, "--items "+cell.Quote(name[:max(0, strings.IndexAny(name, "0123456789"))]+"[0-9]*"))
		}
	}
	m.remark("these columns were taken for items too: %s. If they describe the students, give %s", m.list(strays), strings.Join(flags[:min(len(flags), mostListed)], " "))
}

// matching returns the columns whose name, or other name if given, fits one of some shell patterns. Each must fit a column.
func (h header) matching(patterns []string, otherName func(column int) string) (columns []int, err error) {
	for _, pattern := range patterns {
		fits := func(name string) bool {
			// A name is no path: * stands for a slash too. The options have refused a bad pattern.
			matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
			return name != "" && (matched || name == pattern)
		}
		before := len(columns)
		for column, name := range h.names {
			if fits(name) || otherName != nil && fits(otherName(column)) {
				columns = append(columns, column)
			}
		}
		if len(columns) == before {
			return nil, fmt.Errorf("--items is %s, which matches none of the columns %s", cell.Quote(pattern), h.list(nil))
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns), nil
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
