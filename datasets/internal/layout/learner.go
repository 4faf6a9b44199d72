package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// possibleStudents returns the unused columns of a table without a known student that might hold one after all.
func (t *table) possibleStudents(used []int) (columns []int) {
	for column, key := range t.keys {
		values := t.values(column)
		ids := distinct(values)
		switch {
		case slices.Contains(used, column) || ids == 0 || ids == 1 && t.file.Whole():
		case personWords.within(key) && !choiceNames.has(key):
			columns = append(columns, column)
		case ids == len(values) && ids > 2 || answerDetails.within(key) || durationWords.within(key) || share(values, isDate) == 1:
		default:
			columns = append(columns, column)
		}
	}
	return columns
}

// isNamedForLearner reports whether a file's name could be a student's, unlike part-0 or answers.
func isNamedForLearner(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return name != "" && (len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return !fileWords.has(word) }) && words[0] != "part")
}

// learner returns the student of a table that has no column for it. Standard input has no name.
func (t *table) learner() string { return cmp.Or(t.file.Stem, "learner") }
