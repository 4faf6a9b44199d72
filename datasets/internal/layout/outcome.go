package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// marking is how a table's rows come by their outcome. A column that the file lacks is absent.
type marking struct {
	correct  int
	rivals   []int // could be the outcome as well, and so must agree with it
	override int   // a teacher's mark, which replaces the automatic one
	maximum  int   // of the points
	right    int   // the option that the one in correct should be
}

// chooseOutcome returns the column of the outcome: by the options, by the known export, or by the names and values.
func (t *table) chooseOutcome() (int, error) {
	column, isChosen, err := t.chosen(Correct, t.options)
	switch {
	case isChosen:
		return column, err
	case t.options.Asking: // only so that it gets no other role
		return t.first(t.export.columns[Correct] + " " + plainNames[Correct]), nil
	case t.options.Key != nil:
		if column, err = t.only(Correct, t.free(t.among(choiceNames))); column == absent && err == nil {
			err = fmt.Errorf("--key marks the options chosen, but none of the columns %s is known to hold them: name it with --correct", t.list(nil))
		}
		return column, err
	}
	if column = t.first(t.export.columns[Correct]); column != absent && !t.isTaken(column, Correct, nil) {
		return column, nil
	}
	candidates, doubts := t.outcomeColumns()
	if choices := t.free(t.among(choiceNames)); len(choices) == 1 && t.first(keyNames) != absent && (len(candidates) == 0 || candidates[0] == choices[0]) {
		t.right = t.first(keyNames)
		return choices[0], nil
	}
	if len(candidates) == 0 {
		return absent, nil
	}
	column = slices.MaxFunc(candidates, func(a, b int) int { return count(t.values(a), t.isOutcome) - count(t.values(b), t.isOutcome) })
	t.rivals = slices.DeleteFunc(slices.Clone(candidates), func(other int) bool { return other == column })
	for _, row := range t.sample {
		for _, other := range slices.Concat(t.rivals, doubts) {
			isBlank := cell.Missing(row.Cell(column)) || cell.Missing(row.Cell(other))
			if err := t.checkAgreement(row, column, other); err != nil && !isSummary(row) && (!isBlank || slices.Contains(t.rivals, other)) {
				return absent, err
			}
		}
	}
	if choiceNames.has(t.keys[column]) && share(t.values(column), isNumber) < 0.5 {
		t.remark("%s is taken to say whether each answer was right: if it holds the options chosen, give the right ones as --key", cell.Quote(t.names[column]))
	}
	return column, nil
}

// free leaves out the columns that the options give a role.
func (t *table) free(columns []int) []int {
	return slices.DeleteFunc(columns, func(column int) bool { return t.isTaken(column, Correct, nil) })
}

// outcomeColumns returns the best kind of candidates that a table has, and lesser ones that would cast doubt on them by disagreeing.
// A score goes before a chosen answer, which may read True or Yes and be wrong.
func (t *table) outcomeColumns() (candidates, doubts []int) {
	fitting := func(columns []int) []int {
		return slices.DeleteFunc(t.free(columns), func(column int) bool { return !fits(Correct, t.values(column)) })
	}
	marks := func(columns []int) []int { return slices.DeleteFunc(fitting(columns), t.holdsNoMarks) }
	if plain := t.free(t.among(plainNames[Correct])); len(plain) > 0 {
		return plain, marks(t.among("score points mark result"))
	}
	scores := fitting(t.among(scoreNames))
	if len(scores) == 0 {
		scores = fitting(t.where(soundsLikeScore))
	}
	choices := fitting(t.among(choiceNames))
	isOption := func(column int) bool {
		return t.first(keyNames) != absent || share(t.values(column), isNumber) < 0.5 || share(t.values(column), t.isOutcome) < 0.9
	}
	if len(scores) == 0 {
		return choices, nil
	} else if choices = slices.DeleteFunc(choices, isOption); len(choices) > 0 && t.first(scoreNames) == absent {
		return choices, marks(scores) // beside responses of 0 and 1, a pretest_score is no outcome
	}
	return slices.Concat(scores, choices), nil
}

// holdsNoMarks reports whether a column holds anything but right and wrong, or only one of them.
func (t *table) holdsNoMarks(column int) bool {
	values := t.values(column)
	right, wrong := count(values, isTrue), count(values, func(text string) bool { x, ok := worth(text); return ok && x == 0 })
	return right == 0 || wrong == 0 || right+wrong < len(values)
}

// worth reads an outcome as a number.
func worth(text string) (score float64, ok bool) {
	kind, score := cell.Outcome(text)
	if kind == cell.Right {
		score = 1
	}
	return score, kind == cell.Right || kind == cell.Wrong || kind == cell.Score
}

func (t *table) checkAgreement(row grid.Row, column, other int) error {
	x, hasX := worth(row.Cell(column))
	y, hasY := worth(row.Cell(other))
	if hasX == hasY && (x == y || min(x, y) == 1) { // one may count points
		return nil
	}
	return fmt.Errorf("the columns %s could each be the outcome, but one has %s where the other has %s: choose the one that says how an answer was marked with --correct",
		t.list([]int{column, other}), cell.Quote(row.Cell(column)), cell.Quote(row.Cell(other)))
}

// useOutcome finds the columns that the outcome depends on.
func (t *table) useOutcome(column int) {
	t.correct, t.outcomes = column, func() []string { return t.values(column) }
	switch {
	case t.options.Key != nil:
		t.Sources[Correct] += ", by the key"
		return
	case t.right != absent:
		t.Sources[Correct] += ", if it equals " + t.names[t.right]
		return
	case t.keys[column] == "autoscore":
		if t.override = t.first("manualscore"); t.override != absent {
			t.Sources[Correct] = t.names[t.override] + " or else " + t.names[column]
		}
	}
	if t.maximum = t.first(maximumNames); t.maximum == column || t.threshold > 1 || plainNames[Correct].has(t.keys[column]) || t.holdsShares() {
		t.maximum = absent
	}
	if t.maximum != absent {
		t.Sources[Correct] += ", out of " + t.names[t.maximum]
	}
}

// holdsShares reports scores that go up to 1 and no further, even where the maximum does.
func (t *table) holdsShares() bool {
	top := 0.0
	for _, row := range t.sample {
		if maximum, _ := cell.Number(row.Cell(t.maximum)); maximum > 1 {
			score, _ := worth(row.Cell(t.correct))
			top = max(top, score)
		}
	}
	return top == 1 && !slices.ContainsFunc(t.sample, func(row grid.Row) bool { return equals(row.Cell(t.maximum), 1) }) && len(t.sample) >= 20
}

// isPlain reports whether the outcome is just what one cell says.
func (t *table) isPlain() bool {
	return len(t.rivals) == 0 && t.override == absent && t.maximum == absent && t.right == absent && t.options.Key == nil
}

// mark grades a row whose outcome is not plain.
func (t *table) mark(row grid.Row) (correct, isAnswer bool, err error) {
	for _, other := range t.rivals {
		if err := t.checkAgreement(row, t.correct, other); err != nil {
			return false, false, err
		}
	}
	text := row.Cell(t.correct)
	if !cell.Missing(row.Cell(t.override)) {
		text = row.Cell(t.override)
	}
	switch {
	case t.options.Key != nil:
		correct, isAnswer = t.gradeChoice(optionAt(row, t.correct), t.options.Key.of(strings.Join(t.answer.Item, ItemSeparator)))
	case t.right != absent:
		correct, isAnswer = t.gradeChoice(optionAt(row, t.correct), optionAt(row, t.right))
	case t.maximum == absent || cell.Missing(text):
		return t.grade(text)
	default:
		maximum, ok := cell.Number(row.Cell(t.maximum))
		if !ok || maximum < 0 {
			return false, false, fmt.Errorf("the maximum %s in %s is not a number of points", cell.Quote(row.Cell(t.maximum)), cell.Quote(t.names[t.maximum]))
		}
		return t.gradeMark(text, maximum)
	}
	return correct, isAnswer, nil
}
