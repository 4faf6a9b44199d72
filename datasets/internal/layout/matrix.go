package layout

import (
	"fmt"
	"slices"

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
	h, data, titles, found := l.matrixHeader()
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

// matrixHeader finds the first row of outcomes and the header above it, or numbers the columns if there is none.
func (l *Layout) matrixHeader() (h header, data, titles int, found bool) {
	head := l.file.Head
	width, isOutcome := usualWidth(head), l.isOutcome
	if last := head[len(head)-1].Cells; !slices.ContainsFunc(last, func(text string) bool { return isWord(text) && l.isOutcome(text) }) {
		isOutcome = func(text string) bool { return isNumber(text) && l.isOutcome(text) } // a column may be called y or n
	}
	data = slices.IndexFunc(head, func(row grid.Row) bool {
		outcomes := count(row.Cells, isOutcome)
		blanks := count(row.Cells[:min(len(row.Cells), width)], cell.Missing)
		return outcomes > 0 && (outcomes > 1 || 3*(outcomes+blanks) > width && 2*len(row.Cells) > width) && !countsUp(row.Cells[:row.Width()])
	})
	if data == absent {
		return h, 0, 0, false
	}
	if l.file.NamesColumns() {
		return newHeader(head[0], head[1:]), 1, 0, true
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
	extras, err := m.useExtras(m.header, nil)
	m.Ignored = m.namesBut(slices.Concat(extras, m.items, m.student, []int{m.frequency, m.time}))
	return err
}
