package layout

import (
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// Reason says why a row or cell is no answer.
type Reason string

// The reasons to leave something out.
const (
	BlankOutcome   Reason = "blank outcome"
	MissingCode    Reason = "code for no answer"
	NoKey          Reason = "no key for the item"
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
	Skipped       int // questions without an answer that count as wrong
	Copies        int // rows dropped because another sample has them

	threshold float64
	missing   []string
	skipped   Skipped
	isBinary  bool            // 0 and 1 mean what they say
	outcomes  func() []string // the first of the file, for advice

	matched   bool // a chosen option has matched the key
	unmatched int
	mismatch  string // the first that did not
}

func newTally(options Options) Tally {
	t := Tally{LeftOut: map[Reason]int{}, threshold: options.Threshold, missing: slices.Clip(options.Missing), skipped: options.Skipped}
	t.isBinary = t.threshold <= 1 && !t.isMissingCode("0") && !t.isMissingCode("1")
	return t
}

func (t *Tally) isMissingCode(text string) bool {
	return slices.ContainsFunc(t.missing, func(code string) bool { return sameText(code, text) })
}

// skip counts a blank or a code for no answer, and reports whether it is a wrong answer.
func (t *Tally) skip(text string) (isWrong bool) {
	switch {
	case t.skipped == SkippedWrong:
		t.Skipped++
		return true
	case cell.Missing(text):
		t.LeftOut[BlankOutcome]++
	default:
		t.LeftOut[MissingCode]++
	}
	return false
}

// grade reads an outcome. If it is no answer, it is counted as left out.
func (t *Tally) grade(text string) (correct, isAnswer bool, err error) {
	// Without a branch on which of the two it is, for no processor can predict that.
	if len(text) == 1 && text[0]|1 == '1' && t.isBinary {
		return text[0] == '1', true, nil
	}
	if t.isMissingCode(text) {
		return false, t.skip(text), nil
	}
	kind, score := cell.Outcome(text)
	if kind == cell.Score && !t.inRange(score) {
		kind = cell.Unreadable
	}
	return t.gradeAs(text, kind, score)
}

// gradeMark reads a mark out of a maximum, which it may give itself. Penalties and bonuses may take it past either end.
func (t *Tally) gradeMark(text string, maximum float64) (correct, isAnswer bool, err error) {
	if t.isMissingCode(text) {
		return false, t.skip(text), nil
	}
	kind, mark := cell.Outcome(text)
	switch {
	case maximum == 0:
		kind = cell.Ungraded
	case maximum > 0 && isNumber(text):
		mark /= maximum
	case kind == cell.Unreadable && isWord(text) && !strings.ContainsAny(text, "0123456789") && strings.Contains(text, " "):
		kind = cell.Ungraded // "requires grading" in another language
	}
	return t.gradeAs(text, kind, min(max(mark, 0), 1))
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
		return false, t.skip(text), nil
	case cell.Study:
		t.LeftOut[StudyTrial]++
	case cell.Ungraded:
		t.LeftOut[Ungraded]++
	default:
		err = t.badOutcome(text)
	}
	return false, false, err
}

func (t *Tally) inRange(score float64) bool { return score >= 0 && (score <= 1 || t.threshold > 0) }

// isOutcome reports whether grade would take text as an answer, or as the code for none.
func (t *Tally) isOutcome(text string) bool {
	kind, score := cell.Outcome(text)
	return kind == cell.Right || kind == cell.Wrong || kind == cell.Score && t.inRange(score) || t.isMissingCode(text)
}
