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

func (m *matrix) read(emit Emit) error {
	a := newAnswer()
	return m.file.Each(func(row *grid.Row) error { return m.readRow(*row, a, emit) })
}

func (m *matrix) isFooter(row grid.Row) bool {
	id := m.idOf(row)
	return (id == "" || isSummaryWord(id)) && isSummary(row) || m.moodle != nil && m.moodle.isAverage(row)
}

func (m *matrix) readRow(row grid.Row, a *Answer, emit Emit) (err error) {
	if m.isFooter(row) {
		m.LeftOut[SummaryRow]++
		return nil
	}
	if m.keyRow != nil && isKeyLabel(row.Cell(m.keyLabel)) {
		return m.checkKeyRow(row)
	}
	if err := CheckWidth(m.file, row, len(m.names)); err != nil {
		return err
	}
	if a.Student, a.Line = m.idOf(row), row.Line; a.Student == "" && !m.Anonymous {
		m.LeftOut[NoStudent]++
		return nil
	}
	if m.maximum != nil && isNobody(a.Student) {
		a.Student = fmt.Sprintf("%s %s:%d", a.Student, m.file.Stem, row.Line)
	}
	if m.time != absent {
		if a.Time, a.IfDayFirst, err = m.Times.Parse(row.Cell(m.time)); err != nil {
			return err
		}
	}
	m.readExtras(a, &row)
	students, err := m.studentsOf(row)
	for ; students > 0 && err == nil; students-- {
		a.Position++
		err = m.readStudent(row, a, emit)
	}
	return err
}

// checkKeyRow refuses a second key, as that of another form of the test.
func (m *matrix) checkKeyRow(row grid.Row) error {
	for _, column := range m.items {
		if !sameText(row.Cell(column), m.keyRow.Cell(column)) {
			return fmt.Errorf("this key differs from that of line %d in %s: put each form of the test in a file of its own", m.keyRow.Line, cell.Quote(m.names[column]))
		}
	}
	return nil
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
		text, isAnswer := row.Cell(column), false
		switch {
		case m.right != nil:
			a.Correct, isAnswer = m.gradeChoice(optionAt(row, column), m.right[i])
		case m.maximum == nil:
			a.Correct, isAnswer, err = m.grade(text)
		case text == "-" && m.skipped == "" && m.moodle != nil && m.moodle.isFinished(row):
			a.Correct, isAnswer = false, true
			m.Skipped++
		default:
			a.Correct, isAnswer, err = m.gradeMark(text, m.maximum[i])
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
