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
	if err := m.file.Each(func(row *grid.Row) error { rows = append(rows, row.Clone()); return nil }); err != nil {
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
