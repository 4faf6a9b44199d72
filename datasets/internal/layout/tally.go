package layout

import (
	"fmt"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// Reason says why a row or cell is no answer.
type Reason string

// The reasons to leave something out.
const (
	BlankOutcome   Reason = "blank outcome"
	Lecture        Reason = "lecture"
	StudyTrial     Reason = "study trial"
	Ungraded       Reason = "not graded"
	LaterAttempt   Reason = "not a first attempt"
	NoStudent      Reason = "no student"
	Padding        Reason = "padding"
	RepeatedWindow Reason = "repeated in a later window"
	SummaryRow     Reason = "summary row"
	RepeatedHeader Reason = "repeated header"
)

// Skipped says what becomes of a question without an answer.
type Skipped string

// The ways to take a skipped question.
const (
	SkippedWrong   Skipped = "wrong"
	SkippedLeftOut Skipped = "left-out"
)

// Tally grades outcomes, and counts what was not plainly right or wrong.
type Tally struct {
	LeftOut       map[Reason]int
	PartialCredit int

	threshold float64
}

func newTally(threshold float64) Tally { return Tally{LeftOut: map[Reason]int{}, threshold: threshold} }

// grade reads an outcome. If it is no answer, it is counted as left out.
func (t *Tally) grade(text string) (correct, isAnswer bool, err error) {
	// Without a branch on which of the two it is, for no processor can predict that.
	if len(text) == 1 && text[0]|1 == '1' && t.threshold <= 1 {
		return text[0] == '1', true, nil
	}
	kind, score := cell.Outcome(text)
	if kind == cell.Score && !t.inRange(score) {
		advice := ""
		if score > 1 {
			advice = ": for scores in points, give the least that is right as --threshold"
		}
		return false, false, fmt.Errorf("the outcome %s is not 0 or 1, nor between them%s", cell.Quote(text), advice)
	}
	return t.gradeAs(text, kind, score)
}

// gradeMark reads a mark out of a maximum. Penalties and bonuses may take it past either end.
func (t *Tally) gradeMark(text string, maximum float64) (correct, isAnswer bool, err error) {
	kind, mark := cell.Outcome(text)
	return t.gradeAs(text, kind, min(max(mark/maximum, 0), 1))
}

func (t *Tally) gradeAs(text string, kind cell.Kind, score float64) (correct, isAnswer bool, err error) {
	switch kind {
	case cell.Right, cell.Wrong:
		return kind == cell.Right, true, nil
	case cell.Score:
		if score != 0 && score != 1 {
			t.PartialCredit++
		}
		return t.threshold > 0 && score >= t.threshold || t.threshold == 0 && score == 1, true, nil
	case cell.Blank:
		t.LeftOut[BlankOutcome]++
	case cell.Study:
		t.LeftOut[StudyTrial]++
	case cell.Ungraded:
		t.LeftOut[Ungraded]++
	default:
		err = fmt.Errorf("the outcome %s is not 0 or 1, nor true/false, yes/no or correct/incorrect/hint", cell.Quote(text))
	}
	return false, false, err
}

func (t *Tally) inRange(score float64) bool { return score >= 0 && (score <= 1 || t.threshold > 0) }

// isOutcome reports whether grade would take text as an answer.
func (t *Tally) isOutcome(text string) bool {
	kind, score := cell.Outcome(text)
	return kind == cell.Right || kind == cell.Wrong || kind == cell.Score && t.inRange(score)
}
