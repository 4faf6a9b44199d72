package layout

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// possibleStudents returns the unused columns of a table without a known student that might hold one after all.
func (t *table) possibleStudents(used []int) (columns []int) {
	for column, key := range t.keys {
		values := t.values(column)
		ids := distinct(values)
		switch {
		case slices.Contains(used, column) || t.isNamedAs(t.header, column, KnownBefore, KnownAfter) || ids == 0 || ids == 1 && t.file.Whole():
		case personWords.within(key) && !choiceNames.has(key):
			columns = append(columns, column)
		case ids == len(values) && ids > 2 || answerDetails.within(key) || durationWords.within(key) || share(values, isDate) == 1:
		case t.describesFiles(column):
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

// describesFiles reports a column of a folder that cannot tell a file's students apart: it has one value in each file, or is a measure.
func (t *table) describesFiles(column int) bool {
	values, isConstant := map[string]string{}, true
	for _, row := range t.sample {
		path, _ := t.file.Origin(row)
		if value, isKnown := values[path]; isKnown && value != row.Cell(column) {
			isConstant = false
		}
		values[path] = row.Cell(column)
	}
	return len(values) > 1 && (isConstant || share(t.values(column), isNumber) == 1 && !strings.HasSuffix(t.keys[column], "id"))
}

// learner is the student of a table that has no column for it.
type learner struct{ path, name string }

// of returns the name of a row's file. Its folder tells ann/log.csv from bob/log.csv.
func (l *learner) of(file *grid.File, row grid.Row) string {
	if path, inFolder := file.Origin(row); path != l.path || l.name == "" {
		l.path, l.name = path, cmp.Or(file.Stem, "learner") // standard input has no name
		if inFolder && !isNamedForLearner(l.name) {
			l.name = filepath.Base(filepath.Dir(path)) + "/" + l.name
		}
	}
	return l.name
}
