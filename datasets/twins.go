package datasets

import (
	"cmp"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Twin is a scored student who is a known one under another id.
type Twin struct {
	Scored, Known string
}

// Twins returns the students of scored whose answers are in known too, under another id. The two
// may be one log; then apart says which two of its students lie on different sides. Otherwise it may be nil.
//
// Two students are twins if the longer history holds nearly all of the shorter one, in any order, and
// chance does not explain that. Short histories and flawless ones often agree, and show nothing.
func Twins(known, scored *Log, apart func(known, scored int) bool) (twins []Twin) {
	c := newCohort(known, scored)
	// Where one pair in e^bar agrees by chance, about one data set in 50 has such a pair.
	bar := math.Log(float64(len(known.Students))*float64(len(scored.Students))) + 4
	var matches []match
	nearMisses, bestMiss := 0, 0.0
	for _, short := range c.members {
		allowed := int(mostDifferent * float64(len(short.marks)))
		for long, different := range c.neighbours(short, 2*allowed+1) {
			k, s := short, long
			if k.log != known {
				k, s = s, k
			}
			if k.log != known || s.log != scored || k.name() == s.name() || apart != nil && !apart(k.student, s.student) {
				continue
			}
			switch evidence := c.evidence(short, long); {
			case evidence < bar:
			case different > allowed:
				nearMisses, bestMiss = nearMisses+1, max(bestMiss, evidence)
			default:
				// A difference may lie anywhere, and take the most telling answer with it.
				matches = append(matches, match{k, s, evidence - 2*float64(different)*math.Log(float64(len(short.marks)))})
			}
		}
	}
	// Chance makes more near misses than matches, and copying makes none. Many show that students
	// are more alike than the evidence assumes, as when each skill is either mastered or not.
	if 2*nearMisses >= len(matches) {
		bar = max(bar, 1.5*bestMiss)
	}
	twinOf := make([]*member, len(scored.Students))
	for _, m := range matches {
		if m.evidence >= bar {
			twinOf[m.scored.student] = m.known
			if known == scored {
				twinOf[m.known.student] = m.scored
			}
		}
	}
	for s, twin := range twinOf {
		if twin != nil {
			twins = append(twins, Twin{scored.Students[s], twin.name()})
		}
	}
	return twins
}

// mostDifferent is the share of its ids on which the shorter history of two twins may differ from the longer.
const mostDifferent = 0.04

type match struct {
	known, scored *member
	evidence      float64
}

// evidence is the surprise, in nats, that another student should have the answers of short.
func (c *cohort) evidence(short, long *member) float64 {
	if !short.weighed {
		short.weighed, short.byOutcomes, short.byOrder = true, c.surpriseOfOutcomes(short), c.surpriseOfOrder(short)
	}
	if short.byOrder > 0 && slices.Equal(short.ids, long.ids) {
		return short.byOutcomes + short.byOrder
	}
	return short.byOutcomes
}

// surpriseOfOutcomes takes for each id the lesser of two guesses: by a Rasch model with the ability
// that suits this student best, and by how many students have the same outcomes on that id.
func (c *cohort) surpriseOfOutcomes(m *member) (surprise float64) {
	correct, odds := m.correct(), 1.0
	chance := func(a int) float64 {
		id := c.ids[m.ids[a]]
		right := odds * float64(id.right+1)
		return right / (right + float64(id.answers-id.right+1))
	}
	for range 8 { // Newton's method, in steps that cannot overshoot far
		slope, curvature := float64(countTrue(correct)), 0.0
		for a := range correct {
			slope, curvature = slope-chance(a), curvature+chance(a)*(1-chance(a))
		}
		odds *= math.Exp(max(-1, min(slope/curvature, 1)))
	}
	byRasch := map[int32]float64{}
	for a, right := range correct {
		byRasch[m.ids[a]] -= math.Log(math.Abs(float64(numeric.Bit(!right)) - chance(a)))
	}
	for _, mark := range m.marks {
		id := c.marks[mark].id
		surprise += min(byRasch[id], math.Log(float64(c.ids[id].students)/float64(max(len(c.marks[mark].holders)-1, 1))))
	}
	return surprise
}

// surpriseOfOrder asks how many other students went from each of these answers to the same next item.
// Where ids recur, as skills do, the order follows the curriculum and the outcomes, and shows nothing.
func (c *cohort) surpriseOfOrder(m *member) (surprise float64) {
	if 2*len(m.marks) <= len(m.ids) {
		return 0
	}
	if c.steps == nil {
		c.steps = map[step]int32{}
		for _, other := range c.members {
			for a, right := range other.correct()[:len(other.ids)-1] {
				c.steps[stepOf(other.ids[a], right, other.ids[a+1])]++
				c.ids[other.ids[a]].left[numeric.Bit(right)]++
			}
		}
	}
	for a, right := range m.correct()[:len(m.ids)-1] {
		all, same := c.ids[m.ids[a]].left[numeric.Bit(right)], c.steps[stepOf(m.ids[a], right, m.ids[a+1])]
		surprise += math.Log(float64(cmp.Or(all-1, 1)) / float64(cmp.Or(same-1, 1)))
	}
	return surprise
}

// step is a move from one id, answered right or not, to another.
type step uint64

func stepOf(from int32, right bool, to int32) step {
	return step(from)<<33 | step(to)<<1 | step(numeric.Bit(right))
}
