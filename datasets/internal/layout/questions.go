package layout

import (
	"errors"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// asQuestions recognizes a table with a row for each question that is yet to be answered.
func (l *Layout) asQuestions() (bool, error) {
	if found, err := l.asTable(); found || err != nil {
		return found, err
	}
	return false, fmt.Errorf("no questions can be made out under %s: give a row for each, and name its columns with --student, and --item or --skill",
		likelyHeader(l.file).list(nil))
}

// askedAs is export for a file that may lack the outcome.
func (h header) askedAs() export {
	e := h.export()
	if at := slices.IndexFunc(exports, func(e export) bool { return e.asked != "" && h.hasAll(e.asked) }); e.name == "" && at != absent {
		e = exports[at]
	}
	e.caution, e.unordered, e.after = "", false, nil
	return e
}

// readQuestion is readAnswer for a row whose outcome, if it has one, is never looked at.
func (t *table) readQuestion(row *grid.Row) (err error) {
	if err := CheckWidth(t.file, *row, len(t.names)); err != nil {
		return t.forgiveSummary(*row, err)
	}
	a := t.answer
	t.readIDs(row)
	switch {
	case (a.Student == "" || len(a.Item)+len(a.Skills) == 0) && isSummary(*row):
		t.LeftOut[SummaryRow]++
		return nil
	case a.Student == "":
		return errors.New("the question names no student")
	case t.student != absent && t.repeatsName(row, t.student) && t.repeatsName(row, slices.Concat(t.item, t.skills)[0]):
		t.LeftOut[RepeatedHeader]++
		return nil
	}
	if t.time != absent {
		if a.Time, a.IfDayFirst, err = t.Times.Parse(t.timeOf(row)); err != nil {
			return err
		}
	}
	t.readExtras(a, row)
	return t.emit(a)
}
