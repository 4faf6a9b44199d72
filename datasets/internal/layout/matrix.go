package layout

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// matrix reads a row per student and a column per item.
type matrix struct {
	*Layout
	header
	items           []int
	maximum         []float64 // by item, in a report of marks
	key             Key
	right           []string  // by item, where the cells are the options chosen
	keyRow          *grid.Row // gives those, in the file itself
	keyLabel        int
	moodle          *moodle
	student         []int // the parts of the id
	frequency, time int

	frequencies cell.Numbers
	expanded    float64 // answers that the frequencies so far stand for
}

func (l *Layout) asMatrix() (bool, error) {
	h, data, titles, found := l.matrixHeader(l.file.Head)
	if l.options.Items != nil {
		for at, named := range headers(l.file) {
			if _, err := named.matching(l.options.Items, nil); err == nil && at == fullest(l.file.Head[:at+1]) && (!found || at < data) {
				h, data, titles, found = named, at+1, at, true
			}
		}
		if !found {
			_, err := likelyHeader(l.file).matching(l.options.Items, nil)
			return false, err
		}
	}
	if !found {
		return false, nil
	}
	m := &matrix{Layout: l, header: h}
	return m.useColumns(data, titles)
}

// asChoices recognizes a matrix of the options chosen, by a key among the options or in a row of its own.
func (l *Layout) asChoices() (bool, error) {
	for at, h := range headers(l.file) {
		if h.isOfAnswers() && (l.options.Key == nil || h.first(choiceNames) != absent || l.options.names(Correct)) || l.options.names(Item) {
			break
		}
		if at != fullest(l.file.Head[:at+1]) || 2*len(h.names) <= usualWidth(h.sample) {
			continue
		}
		m := &matrix{Layout: l, header: h, key: l.options.Key}
		if m.keyRow, m.keyLabel = h.findKeyRow(); m.key == nil && m.keyRow != nil {
			m.key = Key{}
			for column, name := range h.names {
				if err := m.key.add(name, m.keyRow.Cell(column)); err != nil {
					return false, l.file.At(m.keyRow.Line, err)
				}
			}
		}
		if slices.ContainsFunc(h.names, func(name string) bool { return m.key.of(name) != "" }) {
			return m.useColumns(at+1, at)
		}
	}
	return false, nil
}

// findKeyRow returns the row that is labelled as the key, above the students or below them, and the column of the label.
func (h header) findKeyRow() (row *grid.Row, label int) {
	// Elsewhere, such a word may be what a student chose or typed.
	labels := append(h.among(plainNames[Student]+" "+vagueNames[Student]+" lastname firstname surname"), 0)
	for at, row := range h.sample {
		for _, label := range labels {
			if isKeyLabel(row.Cell(label)) && 2*count(row.Cells, isFilled) > len(h.names) {
				return &h.sample[at], label
			}
		}
	}
	return nil, absent
}

// useColumns gives each column its role, unless they do not add up to a matrix.
func (m *matrix) useColumns(data, titles int) (found bool, err error) {
	m.frequency, m.frequencies = m.first(frequencyNames), m.numbers()
	if m.frequency != absent && share(m.values(m.frequency), m.isOutcome) == 1 && len(m.keys[m.frequency]) == 1 {
		m.frequency = absent // an item called n
	}
	wanted, err := m.matching(m.options.Items, nil)
	if err != nil {
		return false, err
	}
	id, err := m.chooseID(wanted)
	if err != nil {
		return false, err
	}
	if m.time, _, err = m.chosen(Time, m.options); err != nil {
		return false, err
	}
	unused := m.chooseItems(id, wanted)
	isLong := id != absent && distinct(m.values(id)) < len(m.values(id)) && len(unused) > 0 && len(m.items) < 5
	isGiven := wanted != nil || m.options.Key != nil
	if len(m.items) == 0 || !isGiven && (len(m.items) < 2 || len(m.items) <= len(unused) && id == absent || isLong) {
		return false, nil
	}
	for _, column := range m.items {
		if m.Items = append(m.Items, m.names[column]); m.key != nil {
			m.right = append(m.right, m.key.of(m.names[column]))
		}
	}
	if !isGiven {
		m.remarkOnItems(unused)
	}
	if id != absent && m.frequency == absent && !m.isRowNumber(id) {
		m.student = []int{id}
	}
	m.startAt(data, titles)
	return true, m.use("a row per student")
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

// matrixHeader finds the first row of outcomes and the header above it, or numbers the columns if there is none.
func (t *Tally) matrixHeader(head []grid.Row) (h header, data, titles int, found bool) {
	width, isOutcome := usualWidth(head), t.isOutcome
	if last := head[len(head)-1].Cells; !slices.ContainsFunc(last, func(text string) bool { return isWord(text) && t.isOutcome(text) }) {
		isOutcome = func(text string) bool { return isNumber(text) && t.isOutcome(text) } // a column may be called y or n
	}
	data = slices.IndexFunc(head, func(row grid.Row) bool {
		outcomes := count(row.Cells, isOutcome)
		blanks := count(row.Cells[:min(len(row.Cells), width)], cell.Missing)
		return outcomes > 0 && (outcomes > 1 || 3*(outcomes+blanks) > width && 2*len(row.Cells) > width) && !countsUp(row.Cells[:row.Width()])
	})
	if data == absent {
		return h, 0, 0, false
	}
	if at := fullest(head[:min(data, maxTitleRows)]); data > 0 && 2*count(head[at].Cells, isFilled) > width {
		return newHeader(head[at], head[at+1:]), at + 1, at, true
	}
	return numberedHeader(head[data:]), data, data, data <= maxTitleRows
}

// countsUp reports whether cells, but perhaps for the first, are whole numbers that count up past 1.
func countsUp(cells []string) bool {
	last, ok := cell.Number(cells[len(cells)-1])
	for i := len(cells) - 1; i > 0 && ok; i-- {
		ok = equals(cells[i], last-float64(len(cells)-1-i))
	}
	return ok && last > 1 && last <= float64(len(cells)) && last >= float64(len(cells)-1)
}

func (m *matrix) chooseID(wanted []int) (int, error) {
	if column, isChosen, err := m.chosen(Student, m.options); isChosen {
		return column, err
	}
	if plain := m.among(plainNames[Student]); plain != nil {
		return m.only(Student, plain)
	}
	if column := m.first(vagueNames[Student] + " indexlevel0"); column != absent {
		return column, nil
	}
	if right := m.key.of(m.names[0]); right != "" && !isKeyLabel(right) || slices.Contains(wanted, 0) {
		return absent, nil
	}
	first := m.values(0)
	if m.isRowNumber(0) || m.frequency != 0 && distinct(first) == len(first) && share(first, m.isOutcome) < 0.7 && len(first) == len(m.sample) {
		return 0, nil
	}
	return absent, nil
}

// isRowNumber reports a column that only counts the rows, and so would give the students of two files the same ids.
func (m *matrix) isRowNumber(column int) bool {
	return (m.keys[column] == "" || indexNames.has(m.keys[column])) && m.options.Columns[Student] == "" &&
		share(m.values(column), isNumber) == 1
}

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

func (m *matrix) isMostlyNumbered() bool {
	return 2*count(m.names, func(name string) bool { return stem(name) != name }) > len(m.names)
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

func (m *matrix) use(name string) error {
	if distinct(m.Items) < len(m.Items) {
		sorted := slices.Sorted(slices.Values(m.Items))
		for sorted[0] != sorted[1] {
			sorted = sorted[1:]
		}
		return m.file.At(m.line, fmt.Errorf("two items have the same name, %s: give each column its own", cell.Quote(sorted[0])))
	}
	m.Name, m.Anonymous, m.Layout.read = name, m.student == nil, m.read
	m.Sources[Student] = byPosition
	if !m.Anonymous {
		m.Sources[Student] = m.list(m.student)
	} else if m.frequency != absent {
		m.Sources[Student] += ", as many as " + cell.Quote(m.names[m.frequency]) + " says"
	}
	m.Sources[Item] = fmt.Sprintf("%d columns: %s", len(m.items), listRuns(m.Items))
	if m.Sources[Correct] = "the cells"; m.key != nil {
		m.Sources[Correct] += ", by the key"
	}
	m.outcomes = func() []string { return m.valuesOf(m.items) }
	if m.time != absent {
		m.useTimes("")
		m.Sources[Time] = m.names[m.time]
	}
	m.useSplitter(cell.Whole)
	m.Ignored = m.namesBut(slices.Concat(m.items, m.student, []int{m.frequency, m.time}))
	return nil
}
