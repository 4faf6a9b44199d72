package layout

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// badOutcome explains a cell that is no outcome. The advice goes by the other outcomes of the
// file too: a threshold would make every code for a missing answer a right one.
func (t *Tally) badOutcome(text string) error {
	values := []string{text}
	if t.outcomes != nil {
		values = append(values, t.outcomes()...)
	}
	values = slices.DeleteFunc(values, t.isMissingCode)
	codes := likelyCodes(values)
	rest := slices.DeleteFunc(values, func(text string) bool { return t.isOutcome(text) || slices.Contains(codes, text) })
	var advice []string
	if codes != nil {
		advice = append(advice, fmt.Sprintf("if %s means no answer, give --missing %s, and to count that as wrong also --skipped wrong",
			strings.Join(codes, " or "), strings.Join(slices.Concat(t.missing, codes), ",")))
	}
	if slices.ContainsFunc(rest, isNumber) {
		advice = append(advice, "if the cells are points, and all items have the same maximum, give the least that is right as --threshold")
	} else if words := slices.Compact(slices.Sorted(slices.Values(rest))); len(words) == 1 && codes == nil {
		advice = append(advice, fmt.Sprintf("if it means no answer, give --missing %s", cell.Quote(strings.Join(append(slices.Clip(t.missing), words[0]), ","))))
	}
	if len(rest) > 0 {
		advice = append(advice, "if the cells are the options chosen, give the right ones as --key FILE")
	}
	allowed := "nor true/false, yes/no or correct/incorrect/hint"
	if isNumber(text) {
		allowed = "nor between them"
	}
	return fmt.Errorf("the outcome %s is not 0 or 1, %s: %s", cell.Quote(text), allowed, strings.Join(advice, "; "))
}

// usualCodes are what surveys and test files write for no answer, besides negative numbers.
const usualCodes words = "7 8 9 66 77 88 96 97 98 99 777 888 997 998 999 9999"

// likelyCodes returns the values that look like codes for no answer: negative ones, and usual ones that stand apart from the scores.
func likelyCodes(values []string) (codes []string) {
	isUsual := func(x float64) bool { return x >= 7 && usualCodes.has(fmt.Sprint(x)) }
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	top := 0.0
	for _, text := range values {
		if kind, x := cell.Outcome(text); kind == cell.Right {
			top = max(top, 1)
		} else if !isUsual(x) {
			top = max(top, x)
		}
	}
	for _, text := range values {
		if x, ok := cell.Number(text); ok && (x < 0 || isUsual(x) && top > 0 && x > top+2 && (x < 10 || x > 2*top)) {
			codes = append(codes, text)
		}
	}
	return codes
}

// unrecognized says what is needed to read a file that fits no layout.
func (l *Layout) unrecognized() error {
	h := likelyHeader(l.file)
	if l.options.Key != nil {
		return fmt.Errorf("--key has none of the columns %s as an item: call the items alike in both files, or name the columns of a row per answer with --student, --item and --correct", h.list(nil))
	}
	if family := h.largestFamily(); len(family) > 2 {
		l.outcomes = func() []string { return h.valuesOf(family) }
		values := l.outcomes()
		if at := slices.IndexFunc(values, func(text string) bool { return !l.isOutcome(text) }); at != absent {
			return fmt.Errorf("the columns %s look like items, but %w", h.list(family), l.badOutcome(values[at]))
		}
	}
	const needs = "--student, --correct, and --item or --skill"
	if !h.isData() {
		return fmt.Errorf("no answers can be made out under %s: name the columns of a row per answer with %s%s; or those of a row per student with --items PATTERN. "+
			"If the file holds one learner, give '--student none'. If the outcomes are not 0 and 1, also give --threshold for points, or --key for the options chosen",
			h.list(nil), needs, h.timeAdvice(nil))
	}
	var cells []string
	for column, text := range h.names[:min(len(h.names), mostListed)] {
		cells = append(cells, fmt.Sprintf("%d is %s", column+1, cell.Quote(text)))
	}
	return fmt.Errorf("no answers can be made out, for the table has no header: give the numbers of its columns as %s%s. In line %d, %s",
		needs, numberedHeader(l.file.Head).timeAdvice(nil), h.line, strings.Join(cells, ", "))
}

// isData reports a first row that holds values like those below it, and so is no header.
func (h header) isData() bool {
	for column, name := range h.names {
		if kind, _ := cell.Outcome(name); isNumber(name) || isDate(name) || len(name) > 1 && kind == cell.Right && name != "correct" && slices.Contains(h.values(column), name) {
			return true
		}
	}
	return false
}

// timeAdvice names a column of clock times that has no role yet, as the end of a list of flags.
func (h header) timeAdvice(used []int) string {
	if column := h.clockColumn(used); column != absent {
		return fmt.Sprintf(", and the times with --time %s", cell.Quote(h.names[column]))
	}
	return ""
}

// refusal joins the problems of a header into one line, so that one more try can mend them all.
func refusal(problems []string) error {
	if problems == nil {
		return nil
	}
	return errors.New(strings.Join(problems, "; "))
}

// hintAtSeparator remarks on skills like a_b beside a and b.
func (t *table) hintAtSeparator(values []string) {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	isKnown := func(part string) bool { _, found := slices.BinarySearch(values, strings.TrimSpace(part)); return found }
	for _, separator := range []string{"_", ";", ",", "|", "+", "/", "~", "&", " "} {
		joined := slices.DeleteFunc(slices.Clone(values), func(text string) bool {
			return !strings.Contains(text, separator) || len(t.SplitSkills(text)) != 1
		})
		isSeveral := func(text string) bool {
			parts := strings.Split(text, separator)
			return share(parts, isKnown) == 1 || separator != " " && share(parts, isKnown) >= 0.5 && share(parts, isNumber) == 1
		}
		if share(joined, isSeveral) >= 0.5 {
			t.remark("%s is read as one skill: if it is several, give --skill-separator '%s'", cell.Quote(joined[slices.IndexFunc(joined, isSeveral)]), separator)
			return
		}
	}
}

// problems returns all that keeps the table from being read, each with the flag that mends it.
func (t *table) problems(columns map[Role]int, faults map[Role]error) (problems []string) {
	for _, role := range Roles() {
		if faults[role] != nil {
			problems = append(problems, faults[role].Error())
		}
	}
	lacks := func(role Role) bool { return columns[role] == absent && faults[role] == nil }
	known := "none of the columns " + t.list(nil) + " is known as the"
	lack := func(format string, args ...any) {
		problems, known = append(problems, known+" "+fmt.Sprintf(format, args...)), "none is known as the"
	}
	if lacks(Correct) && !t.options.Asking {
		if choices := t.among(choiceNames); choices != nil {
			lack("outcome: name it with --correct, or if %s holds the options chosen, give the right ones as --key FILE", t.list(choices[:1]))
		} else {
			lack("outcome: name it with --correct, and for points give the least that is right as --threshold")
		}
	}
	if lacks(Item) && lacks(Skill) {
		if len(t.largestFamily()) > 2 {
			lack("item or skill: name one with --item or --skill, or if each item has a column, name those with --items PATTERN")
		} else {
			lack("item or skill: name one with --item or --skill")
		}
	} else if lacks(Item) && t.options.Key != nil {
		lack("item, which --key needs: name it with --item")
	}
	used := slices.Collect(maps.Values(columns))
	if others := t.possibleStudents(used); lacks(Student) && t.options.Columns[Student] == "" && (others != nil || !isNamedForLearner(t.file.Stem)) {
		perhaps := ""
		if others != nil {
			perhaps = " (perhaps " + t.list(others) + ")"
		}
		lack("student: name it with --student%s, or if a file holds just one learner, give '--student none'", perhaps)
	}
	if problems == nil {
		return nil
	}
	if column := t.clockColumn(used); column != absent && lacks(Time) && t.options.Columns[Time] == "" {
		problems = append(problems, fmt.Sprintf("if %[1]s says when the answers were given, give --time %[1]s", cell.Quote(t.names[column])))
	}
	if t.correct != absent && t.isPlain() && !t.export.lists && t.export.lecture == "" {
		values := t.outcomes()
		if at := slices.IndexFunc(values, func(text string) bool { kind, _ := cell.Outcome(text); return !t.isOutcome(text) && kind < cell.Blank }); at != absent {
			problems = append(problems, t.badOutcome(values[at]).Error())
		}
	}
	return problems
}
