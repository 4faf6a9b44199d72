package layout

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// question is a column of marks in a quiz's export.
type question struct {
	column  int
	name    string
	maximum float64 // or one of the two below
}

const (
	maximumInCells = -1 // as in 1.00 / 2
	maximumUnknown = -2
)

// markedQuestions finds the columns of marks by what stands beside them, or returns nil.
func (h header) markedQuestions() (questions []question) {
	certain := 0
	for column := range h.names {
		if q, isCertain := h.questionAt(column); q.name != "" && fits(Correct, append(h.values(column), "0")) || isCertain {
			if questions = append(questions, q); isCertain {
				certain++
			}
		}
	}
	// One such column may be chance: a question, and its question_score.
	if isLong := h.isOfAnswers(); len(questions) < 2 && (certain == 0 || isLong) || isLong && certain == 0 {
		return nil
	}
	// If they are the same for everyone, q1_points and q1_correct are the maximum and the key.
	varies := func(q question) bool { return distinct(h.values(q.column)) > 1 }
	if certain == 0 && len(h.sample) > 2 && !slices.ContainsFunc(questions, varies) {
		return nil
	}
	return questions
}

var (
	numberedQuestion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+:(\s|$)`) })
	// labelledQuestion matches "Question [Score]" and "Points - Question".
	labelledQuestion = sync.OnceValue(func() [2]*regexp.Regexp {
		return [2]*regexp.Regexp{regexp.MustCompile(`(?s)^(?P<base>.*\S)\s*\[(?P<label>[^\[\]]+)\]$`), regexp.MustCompile(`(?s)^(?P<label>\pL+) - \s*(?P<base>.+)$`)}
	})
)

// questionAt tells whether a column holds the marks of a question, and whether no other kind of table has such a column.
func (h header) questionAt(column int) (q question, isCertain bool) {
	name, before := h.names[column], h.names[max(column-1, 0)]
	if numberedQuestion().MatchString(before) && !numberedQuestion().MatchString(name) && h.first("score ncorrect submitted") != absent {
		return h.canvasQuestion(column)
	}
	if pointsNames.has(h.keys[column]) && column > 0 && len(h.namesakes(slices.Index(h.keys, h.keys[column]))) > 1 {
		return question{column, before, maximumUnknown}, true
	}
	for _, form := range labelledQuestion() {
		if match := form.FindStringSubmatch(name); match != nil && !isSummaryWord(match[form.SubexpIndex("base")]) {
			base := match[form.SubexpIndex("base")]
			if share(h.values(column), cell.IsFraction) > 0.5 { // in any language
				return question{column, base, maximumInCells}, true
			} else if pointsNames.has(key(match[form.SubexpIndex("label")])) {
				return question{column, base, maximumUnknown}, slices.Contains(h.names, base)
			}
		}
	}
	for _, word := range pointsNames.all() {
		base, isAfter := strings.CutSuffix(h.keys[column], word)
		base, isBefore := strings.CutPrefix(base, word)
		if base == "" || isAfter == isBefore {
			continue
		}
		if answer := slices.Index(h.keys, base); answer != absent { // q1 and q1_score
			return question{column, h.names[answer], maximumUnknown}, false
		}
		isChoice := func(key string) bool {
			return choiceNames.has(strings.TrimSuffix(strings.TrimPrefix(key, base), base)) && !choiceNames.has(key)
		}
		if slices.ContainsFunc(h.keys, isChoice) { // q1_answer and q1_score
			return question{column, name, maximumUnknown}, false
		}
	}
	return question{}, false
}

// canvasQuestion reads a column that follows the answers to a question, and is headed by its maximum.
func (h header) canvasQuestion(column int) (q question, isCertain bool) {
	name := h.names[column]
	if strings.Count(name, ".") == 2 { // pandas has told the namesakes apart
		name = name[:strings.LastIndex(name, ".")]
	}
	maximum, ok := cell.Number(name)
	if !ok {
		if totalWords.within(h.keys[column]) {
			return question{}, false
		}
		maximum = maximumUnknown
	}
	return question{column, h.names[column-1], maximum}, ok
}
