package datasets

import (
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// merger joins the rows of one answer, in place. It never looks at outcomes to decide.
type merger struct {
	*draft
	orderIsEvent   bool
	orderSeparates bool    // rows that differ in their order are no copies
	byTime         bool    // histories are sorted by time first
	clocks         *clocks // nil without times

	answers                 int // made so far, at the start of the columns
	merged, copies, clashes int
	skills                  []int32

	// Of the present student:
	student  int32
	byEvent  map[eventKey]int
	byMoment map[momentKey]int
	lastTime float64
}

type eventKey struct {
	event uint64
	item  int32
}

// momentKey is what copies of a row share. Without an item, it is all else that could tell two answers apart.
type momentKey struct {
	time         float64
	item, set    int32
	event, order uint64
}

// emptied returns an empty map. Clearing one costs as much as it ever held.
func emptied[K comparable](answers map[K]int) map[K]int {
	if answers == nil || len(answers) > 64 {
		return map[K]int{}
	}
	clear(answers)
	return answers
}

func (m *merger) merge() error {
	if m.event == nil && m.order == nil && m.clocks == nil && m.Sets.Len() == 1 {
		return nil // nothing could tie two rows together
	}
	start, columns := 0, m.columns()
	for student, name := range m.Students {
		first, end := m.answers, m.Starts[student+1]
		m.student, m.byEvent, m.byMoment, m.lastTime = int32(student), emptied(m.byEvent), emptied(m.byMoment), math.NaN()
		for row := start; row < end; row++ {
			if answer := m.answerOf(row, first, end); answer == m.answers {
				m.keep(row, columns)
			} else if !m.join(answer, row) {
				return fmt.Errorf("an answer of student %q has more skills than the limit of %d", name, MaxSkillsPerAnswer)
			}
		}
		start, m.Starts[student+1] = end, m.answers
	}
	for _, c := range columns {
		c.cut(0, m.answers)
	}
	return nil
}

// answerOf returns the answer that a row belongs to: one from first on, or the next to be made.
func (m *merger) answerOf(row, first, end int) int {
	answer, last := m.answers, m.answers-1
	hasEvent := m.event != nil && m.event[row] != 0
	switch {
	case hasEvent:
		if known, isKnown := m.byEvent[eventKey{m.event[row], m.Item[row]}]; isKnown {
			answer = known
		}
	case last < first || m.Item[last] != m.Item[row] || !same(m.order, last, row):
	case m.orderIsEvent && m.order != nil && !math.IsNaN(m.order[row]), m.continues(m.SkillsOf(last), last, row):
		answer = last
	}
	if m.orderIsEvent && m.byTime && m.Time != nil && m.order != nil {
		answer = m.ofSameOrder(row, answer)
	}
	if m.clocks != nil && m.mayHaveCopies(row, end) {
		key := m.identityOf(row)
		if original, isKnown := m.byMoment[key]; !isKnown {
			m.byMoment[key] = answer
		} else if answer == m.answers {
			answer = original
		}
	}
	if hasEvent {
		m.byEvent[eventKey{m.event[row], m.Item[row]}] = answer
	}
	return answer
}

// ofSameOrder finds the answer of a row that its time has parted from others with its order id, or else returns the given one.
// The row must add skills. With the same ones it is a retake, in a file whose order counts the questions of a quiz.
func (m *merger) ofSameOrder(row, answer int) int {
	if m.Item[row] == None || m.Set[row] == NoSkills || math.IsNaN(m.order[row]) {
		return answer
	}
	key := eventKey{math.Float64bits(m.order[row]), m.Item[row]}
	if known, isKnown := m.byEvent[key]; isKnown && answer == m.answers && m.addsSkills(m.SkillsOf(known), row) {
		answer = known
	}
	m.byEvent[key] = answer
	return answer
}

// mayHaveCopies must see every row in turn. It spares most of them the map, since they share their time with no other.
func (m *merger) mayHaveCopies(row, end int) bool {
	time := m.Time[row]
	if math.IsNaN(time) {
		return false
	}
	if m.byTime && time != m.lastTime {
		if m.lastTime = time; row+1 == end || m.Time[row+1] > time {
			return false
		}
		m.byMoment = emptied(m.byMoment)
	}
	// In a bundle, many answers have one time and one skill, so only an item shows a copy.
	isBundled := m.bundle != nil && m.bundle[row] != 0
	return (m.Item[row] != None || m.Set[row] != NoSkills && !isBundled) && m.clocks.isExact(moment{m.student, time})
}

func (l *Log) momentOf(row int) momentKey {
	if l.Item[row] == None {
		return momentKey{time: l.Time[row], item: None, set: l.Set[row]}
	}
	return momentKey{time: l.Time[row], item: l.Item[row]}
}

func (m *merger) identityOf(row int) momentKey {
	key := m.momentOf(row)
	if key.item == None && m.event != nil {
		key.event = m.event[row]
	}
	if (key.item == None || m.orderSeparates) && m.order != nil {
		key.order = math.Float64bits(m.order[row])
	}
	return key
}

// continues reports whether a row adds skills to the answer before it, which has the given ones so far.
// The same item again under a skill that it already had is a retry.
func (l *Log) continues(skills []int32, answer, row int) bool {
	return l.Item[row] != None && l.Item[row] == l.Item[answer] && same(l.Time, answer, row) && l.addsSkills(skills, row)
}

// addsSkills reports whether a row has skills, and none of the given ones.
func (l *Log) addsSkills(skills []int32, row int) bool {
	return l.Set[row] != NoSkills && !slices.ContainsFunc(l.SkillsOf(row), func(skill int32) bool { return slices.Contains(skills, skill) })
}

func same(column []float64, a, b int) bool {
	return column == nil || column[a] == column[b] || math.IsNaN(column[a]) && math.IsNaN(column[b])
}

func (m *merger) keep(row int, columns []column) {
	if m.answers != row {
		for _, c := range columns {
			c.move(m.answers, row)
		}
	}
	m.answers++
}

// join adds a row's skills to an answer, unless they become too many. In all else the first row stands, but for blanks known after.
func (m *merger) join(answer, row int) bool {
	m.merged++
	if m.Origins != nil {
		m.Origins[answer].Merged = append(m.linesOf(answer), m.linesOf(row)...)
	}
	if m.Correct[answer] != m.Correct[row] {
		m.clashes++
	}
	for i := range m.Side {
		if m.Side[i].Known == After {
			m.Side[i].fillBlank(answer, row)
		}
	}
	m.skills = append(m.skills[:0], m.SkillsOf(answer)...)
	for _, skill := range m.SkillsOf(row) {
		if !slices.Contains(m.skills, skill) {
			m.skills = append(m.skills, skill)
		}
	}
	m.copies += numeric.Bit(len(m.skills) == len(m.SkillsOf(answer)))
	m.Set[answer] = m.Sets.Add(m.skills)
	return len(m.skills) <= MaxSkillsPerAnswer
}
