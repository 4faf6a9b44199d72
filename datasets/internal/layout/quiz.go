package layout

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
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

// asQuiz recognizes the export of a quiz: a row per attempt, and for each question a column of marks, often beside the answer given.
func (l *Layout) asQuiz() (bool, error) {
	if l.options.Key != nil || l.options.names(Correct) || l.options.names(Item) || l.options.names(Skill) {
		return false, nil
	}
	for at, h := range headers(l.file) {
		if at != fullest(l.file.Head[:at+1]) {
			continue
		}
		m := &matrix{Layout: l, header: h, frequency: absent}
		questions, name := h.moodleQuestions(), "Moodle grade report"
		if questions != nil {
			m.moodle = newMoodle(h, questions)
		} else if questions, name = h.markedQuestions(), "a quiz's marks"; questions == nil {
			if h.isOfAnswers() {
				break
			}
			continue
		}
		l.startAt(at+1, at)
		return true, m.useQuiz(name, questions)
	}
	return false, nil
}

// isOfAnswers reports a header with one column for the item or skill, and so for a row per answer.
func (h header) isOfAnswers() bool {
	return len(h.among(plainNames[Item]+" "+plainNames[Skill])) > 0 && len(h.among("itemid")) < 2
}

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

// isWorthNothing reports a question that only asks for a name or an opinion.
func (m *matrix) isWorthNothing(q question) bool {
	values := m.values(q.column)
	hasMaximum := func(text string) bool {
		_, maximum, _ := cell.Fraction(text)
		return maximum != "" && !equals(maximum, 0)
	}
	return q.maximum == 0 || q.maximum == maximumInCells && !slices.ContainsFunc(values, hasMaximum) || q.maximum == maximumUnknown && values == nil && m.file.Whole()
}

func (m *matrix) useQuiz(name string, questions []question) error {
	if m.threshold > 1 {
		return fmt.Errorf("--threshold is %v, but in this file (%s) it is a share of each question's maximum: give one up to 1", m.threshold, name)
	}
	wanted, err := m.matching(m.options.Items, func(column int) string {
		if at := slices.IndexFunc(questions, func(q question) bool { return q.column == column }); at != absent {
			return questions[at].name
		}
		return ""
	})
	if err != nil {
		return err
	}
	times := map[string]int{}
	for _, q := range questions {
		if times[q.name]++; times[q.name] > 1 {
			q.name = fmt.Sprintf("%s (%d)", q.name, times[q.name])
		}
		if !m.isWorthNothing(q) && (wanted == nil || slices.Contains(wanted, q.column)) {
			m.items, m.maximum, m.Items = append(m.items, q.column), append(m.maximum, q.maximum), append(m.Items, q.name)
		}
	}
	if len(m.sample) == 0 {
		return errors.New("it holds no answers")
	} else if m.items == nil {
		return fmt.Errorf("none of its %d questions is worth any points, so no answer is right or wrong: to mark the options chosen, give --key FILE", len(questions))
	}
	if err := cmp.Or(m.chooseTaker(), m.chooseAttemptTime(questions[0].column)); err != nil {
		return err
	}
	if err := m.use(name); err != nil {
		return err
	}
	m.Sources[Correct] = "the marks, as a share of each question's maximum"
	if slices.Contains(m.maximum, maximumUnknown) {
		m.Layout.read = m.readTwice
	}
	return nil
}

// chooseTaker finds the columns that say who took a quiz. A site need not fill all that it has.
func (m *matrix) chooseTaker() error {
	id, isChosen, err := m.chosen(Student, m.options)
	if isChosen {
		if id != absent {
			m.student = []int{id}
		}
		return err
	}
	var candidates []int
	for _, key := range (takerNames + " " + plainNames[Student]).all() {
		candidates = append(candidates, m.first(words(key)))
	}
	for column := range m.items[0] {
		if share(m.values(column), func(text string) bool { return strings.Contains(text, "@") && !strings.Contains(text, " ") }) > 0.9 {
			candidates = append(candidates, column)
		}
	}
	if id := m.first("id"); id > 0 || id == 0 && m.first("starttime completiontime") == absent { // Microsoft Forms numbers the attempts so
		candidates = append(candidates, id)
	}
	isFilled := func(column int) bool {
		return 2*count(m.values(column), func(text string) bool { return !isNobody(text) }) >= max(len(m.sample), 1)
	}
	if at := slices.IndexFunc(candidates, isFilled); at != absent {
		m.student = candidates[at : at+1]
		return nil
	}
	for _, names := range []words{"surname lastname name", "firstname"} {
		if column := m.first(names); isFilled(column) {
			m.student = append(m.student, column)
		}
	}
	if m.student == nil && m.moodle != nil && m.items[0] > 0 { // in any language, the names come first
		m.student = []int{0, 1}[:min(2, m.items[0])]
	}
	return nil
}

// isNobody reports what a form writes in place of the address of someone who did not sign in.
func isNobody(text string) bool { return nobodyWords.has(strings.ToLower(text)) }

// chooseAttemptTime takes a column with a known name, or else the first dates before the questions.
func (m *matrix) chooseAttemptTime(firstQuestion int) (err error) {
	var isChosen bool
	if m.time, isChosen, err = m.chosen(Time, m.options); isChosen {
		return err
	}
	if m.time = m.first(attemptTimes); m.time == absent {
		m.time = slices.IndexFunc(m.names[:firstQuestion], func(name string) bool { return share(m.values(m.named(name)), looksLikeDate) > 0.9 })
	}
	values := m.values(m.time)
	if at := slices.IndexFunc(values, func(text string) bool { return !isTime(text) }); at != absent && share(values, isTime) < 0.5 {
		m.remark("the dates in %s, such as %s, were not read, so a student's attempts count in the order of the file", cell.Quote(m.names[m.time]), cell.Quote(values[at]))
		m.time = absent
	}
	m.TimeIsMoment = true
	return nil
}

var yearAndClock = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(19|20)\d\d.*\d[:.]\d\d`) })

// looksLikeDate also knows a date in a language that cannot be read.
func looksLikeDate(text string) bool {
	return isDate(text) || !isNumber(text) && yearAndClock().MatchString(text)
}

// readTwice takes the most points that anyone has for a question's maximum, where the export gives none.
func (m *matrix) readTwice(emit Emit) error {
	var rows []grid.Row
	if err := m.file.Each(func(row grid.Row) error { rows = append(rows, row.Clone()); return nil }); err != nil {
		return err
	}
	attempts := slices.DeleteFunc(slices.Clone(rows), m.isFooter)
	var weighted []string
	for i, item := range m.items {
		if m.maximum[i] != maximumUnknown {
			continue
		}
		values := slices.DeleteFunc(column(attempts, item), m.isMissingCode)
		if codes := slices.DeleteFunc(likelyCodes(values), func(code string) bool { x, _ := cell.Number(code); return x < 0 && x > -7 }); len(codes) > 0 && m.options.Missing == nil {
			return fmt.Errorf("column %s: %s looks like a code for no answer: if it is, give --missing %s; if it is points, give --missing none",
				cell.Quote(m.names[item]), cell.Quote(codes[0]), strings.Join(codes, ","))
		}
		m.maximum[i] = 1
		for _, text := range values {
			points, _ := worth(text)
			m.maximum[i] = max(m.maximum[i], points)
		}
		if m.maximum[i] > 1 {
			weighted = append(weighted, m.Items[i])
		}
	}
	if weighted != nil {
		m.remark("the file gives no maxima, so the most points that anyone has count as full credit for %s", List(weighted))
	}
	a := newAnswer()
	for _, row := range rows {
		if err := m.readRow(row, a, emit); err != nil {
			return m.file.At(row.Line, err)
		}
	}
	return nil
}
