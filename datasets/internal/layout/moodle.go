package layout

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// moodleMarks matches the head of a column of marks in any language: "Q. 1 /1.00", or the total's "Grade/9.00".
var moodleMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\pL+\.?\s*\d+|\D+?)\s*/\s*(\d+(?:[.,]\d+)?)$`)
})

// marksIn returns the columns of marks whose names have a number, or those whose names have none.
func (h header) marksIn(numbered bool) (questions []question) {
	for column, name := range h.names {
		if !strings.Contains(name, "/") {
			continue
		}
		if match := moodleMarks().FindStringSubmatch(name); match != nil && strings.ContainsAny(match[1], "0123456789") == numbered {
			if maximum, _ := cell.Number(match[2]); maximum > 0 {
				questions = append(questions, question{column, match[1], maximum})
			}
		}
	}
	return questions
}

func (h header) moodleQuestions() []question {
	if h.first(plainNames[Correct]) != absent {
		return nil
	}
	return h.marksIn(true)
}

// moodle is what a grade report says of an attempt, besides its marks.
type moodle struct {
	total, state int
	about        []int // the columns after the first name that hold no marks
}

func newMoodle(h header, questions []question) *moodle {
	m := &moodle{total: absent, state: h.first("state status")}
	if totals := h.marksIn(false); totals != nil {
		m.total = totals[0].column
	}
	for column := 1; column < questions[0].column; column++ {
		if column != m.total {
			m.about = append(m.about, column)
		}
	}
	return m
}

// isAverage knows the footer in any language: it has a label, marks, and nothing of what an attempt has.
func (m *moodle) isAverage(row grid.Row) bool {
	return len(m.about) > 1 && !slices.ContainsFunc(m.about, func(column int) bool { return !cell.Missing(row.Cell(column)) })
}

// isFinished reports an attempt that was handed in. Only that has a grade, and a question that it skips has earned nothing.
func (m *moodle) isFinished(row grid.Row) bool {
	return !cell.Missing(row.Cell(m.total)) || strings.EqualFold(row.Cell(m.state), "finished")
}
