package layout

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// maxPatternAnswers bounds the answers that a frequency column may stand for, since a few bytes can ask for any number.
const maxPatternAnswers = 200_000_000

// matrix reads a row per student and a column per item.
type matrix struct {
	*Layout
	header
	items           []int
	maximum         []float64 // by item, in a report of marks
	student         []int     // the parts of the id
	frequency, time int

	frequencies cell.Numbers
	expanded    float64 // answers that the frequencies so far stand for
}

func (l *Layout) asMatrix() (bool, error) {
	h, data, titles, found := l.matrixHeader(l.file.Head)
	if !found {
		return false, nil
	}
	m := &matrix{Layout: l, header: h, frequency: h.first(frequencyNames), time: absent, frequencies: l.numbers()}
	if m.frequency != absent && share(h.values(m.frequency), l.isOutcome) == 1 && len(h.keys[m.frequency]) == 1 {
		m.frequency = absent // an item called n
	}
	id, err := m.chooseID()
	if err != nil {
		return false, err
	}
	if m.time, _, err = h.chosen(Time, l.options); err != nil {
		return false, err
	}
	unused := m.chooseItems(id)
	isLong := id != absent && distinct(h.values(id)) < len(h.values(id)) && len(unused) > 0 && len(m.items) < 5
	if len(m.items) < 2 || len(m.items) <= len(unused) && id == absent || isLong {
		return false, nil
	}
	if unused != nil {
		l.remark("these columns were not taken for items: %s", h.list(unused))
	}
	if id != absent && m.frequency == absent && !m.isRowNumber(id) {
		m.student = []int{id}
	}
	l.startAt(data, titles)
	return true, m.use("a row per student")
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

func (m *matrix) chooseID() (int, error) {
	if column, isChosen, err := m.chosen(Student, m.options); isChosen {
		return column, err
	}
	if plain := m.among(plainNames[Student]); plain != nil {
		return m.only(Student, plain)
	}
	if column := m.first(vagueNames[Student] + " indexlevel0"); column != absent {
		return column, nil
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

// chooseItems takes the columns that hold mostly outcomes or nothing, and returns the others.
func (m *matrix) chooseItems(id int) (unused []int) {
	about := m.among(notItems + " " + indexNames)
	for column, name := range m.names {
		values := m.values(column)
		switch {
		case column == id || column == m.frequency || column == m.time || name == "" && values == nil:
		case name != "" && (!slices.Contains(about, column) || len(name) == 1) && (values == nil || share(values, m.isOutcome) >= 0.5):
			m.items, m.Items = append(m.items, column), append(m.Items, name)
		default:
			unused = append(unused, column)
		}
	}
	return unused
}

func (m *matrix) use(name string) error {
	if distinct(m.Items) < len(m.Items) {
		return m.file.At(m.line, fmt.Errorf("two items have the same name among %s", m.list(m.items)))
	}
	m.Name, m.Anonymous, m.Layout.read = name, m.student == nil, m.read
	m.Sources[Student] = byPosition
	if !m.Anonymous {
		m.Sources[Student] = m.list(m.student)
	} else if m.frequency != absent {
		m.Sources[Student] += ", as many as " + cell.Quote(m.names[m.frequency]) + " says"
	}
	m.Sources[Item] = fmt.Sprintf("%d columns, %s to %s", len(m.items), cell.Quote(m.Items[0]), cell.Quote(m.Items[len(m.Items)-1]))
	m.Sources[Correct] = "the cells"
	if m.time != absent {
		m.useTimes("")
		m.Sources[Time] = m.names[m.time]
	}
	m.useSplitter(cell.Whole)
	m.Ignored = m.namesBut(slices.Concat(m.items, m.student, []int{m.frequency, m.time}))
	return nil
}

func (m *matrix) read(emit Emit) error {
	a := newAnswer()
	return m.file.Each(func(row grid.Row) (err error) {
		a.Student, a.Line = m.idOf(row), row.Line
		if (a.Student == "" || isSummaryWord(a.Student)) && isSummary(row) {
			m.LeftOut[SummaryRow]++
			return nil
		}
		if err := checkWidth(m.file, row, len(m.names)); err != nil {
			return err
		}
		if a.Student == "" && !m.Anonymous {
			m.LeftOut[NoStudent]++
			return nil
		}
		if m.time != absent {
			if a.Time, a.IfDayFirst, err = m.Times.Parse(row.Cell(m.time)); err != nil {
				return err
			}
		}
		students, err := m.studentsOf(row)
		for ; students > 0 && err == nil; students-- {
			a.Position++
			err = m.readStudent(row, a, emit)
		}
		return err
	})
}

// studentsOf returns how many students a row stands for.
func (m *matrix) studentsOf(row grid.Row) (int, error) {
	if m.frequency == absent {
		return 1, nil
	}
	students, ok := m.frequencies.Parse(row.Cell(m.frequency))
	if !ok || students < 0 || students != math.Trunc(students) {
		return 0, fmt.Errorf("the frequency %s is not a whole number", cell.Quote(row.Cell(m.frequency)))
	}
	if m.expanded += students * float64(len(m.items)); m.expanded > maxPatternAnswers {
		return 0, fmt.Errorf("the frequencies stand for more answers than the limit of %d", maxPatternAnswers)
	}
	return int(students), nil
}

func (m *matrix) idOf(row grid.Row) (id string) {
	for _, column := range m.student {
		if part := row.Cell(column); m.maximum == nil || !cell.Missing(part) {
			id = strings.TrimLeft(id+" ", " ") + part
		}
	}
	return id
}

func (m *matrix) readStudent(row grid.Row, a *Answer, emit Emit) (err error) {
	a.Marks = a.Marks[:0]
	for i, column := range m.items {
		isAnswer := false
		if m.maximum != nil {
			a.Correct, isAnswer, err = m.gradeMark(row.Cell(column), m.maximum[i])
		} else {
			a.Correct, isAnswer, err = m.grade(row.Cell(column))
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", cell.Quote(m.names[column]), err)
		}
		var mark byte
		if a.Correct {
			mark = 1
		}
		if !isAnswer {
			mark = Unanswered
		}
		a.Marks = append(a.Marks, mark)
	}
	if !slices.ContainsFunc(a.Marks, func(mark byte) bool { return mark != Unanswered }) {
		return nil
	}
	return emit(a)
}
