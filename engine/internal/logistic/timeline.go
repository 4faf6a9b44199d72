package logistic

import (
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

const hour, day = 3600, 24 * 3600

// timeWindows is the bounded windows of DAS3H, longest first.
var timeWindows = [...]struct {
	name    string
	seconds float64
}{{"month", 30 * day}, {"week", 7 * day}, {"day", day}, {"hour", hour}}

// recentCounts holds the right and then the wrong answers of each time window, in the order of their measures.
type recentCounts [2 * len(timeWindows)]int32

// recentTerms returns a term for each of recentCounts.
func recentTerms() (terms Features) {
	const stiffness = 30
	for w, window := range timeWindows {
		terms = append(terms,
			term{"log_rights_" + window.name, logRecent + measure(2*w), model.PerSkill, both, stiffness},
			term{"log_wrongs_" + window.name, logRecent + measure(2*w+1), model.PerSkill, both, stiffness})
	}
	return terms
}

func hasTimes(log *datasets.Log) bool {
	return slices.ContainsFunc(log.Time, func(t float64) bool { return !math.IsNaN(t) })
}

// timeline is a student's timed answers that a window may yet hold. Its clock never goes back.
type timeline struct {
	clock   float64            // the latest time; -Inf before any
	bySkill map[int32][]moment // oldest first. A moment never changes, so students may share them
}

// moment is one answer on a skill.
type moment struct {
	time         float64
	before, upTo int32 // running counts of right answers, without and with this one; only their differences matter
}

func newTimeline() *timeline { return &timeline{math.Inf(-1), map[int32][]moment{}} }

// asOf returns the time at which a question counts as asked.
func (r *timeline) asOf(time float64) float64 {
	if time > r.clock {
		return time
	}
	return r.clock
}

// since returns the moments after a time.
func since(moments []moment, time float64) []moment {
	return moments[sort.Search(len(moments), func(i int) bool { return moments[i].time > time }):]
}

func (r *timeline) count(skill int32, time float64) (counts recentCounts) {
	moments, now := r.bySkill[skill], r.asOf(time)
	for w, window := range timeWindows {
		if moments = since(moments, now-window.seconds); len(moments) == 0 {
			break
		}
		right := moments[len(moments)-1].upTo - moments[0].before
		counts[2*w], counts[2*w+1] = right, int32(len(moments))-right
	}
	return counts
}

// observe leaves out an answer without a time, which so counts in the unbounded window alone.
func (r *timeline) observe(q model.Question, correct bool) {
	if math.IsNaN(q.Time) {
		return
	}
	r.clock = r.asOf(q.Time)
	for _, skill := range q.Skills {
		r.bySkill[skill] = appendMoment(since(r.bySkill[skill], r.clock-timeWindows[0].seconds), r.clock, correct)
	}
}

func appendMoment(moments []moment, time float64, correct bool) []moment {
	m := moment{time: time}
	if len(moments) > 0 {
		m.before = moments[len(moments)-1].upTo
	}
	if m.upTo = m.before; correct {
		m.upTo++
	}
	return append(moments, m)
}

func (r *timeline) undo(q model.Question, original *timeline) {
	r.clock = original.clock
	for _, skill := range q.Skills {
		if r.bySkill[skill] = slices.Clip(original.bySkill[skill]); len(r.bySkill[skill]) == 0 {
			delete(r.bySkill, skill)
		}
	}
}

// savedMoment is a moment in a saved state.
type savedMoment struct {
	Skill   int32
	Time    float64
	Correct bool
}

func (r *timeline) encode() []byte {
	var all []savedMoment
	for _, skill := range slices.Sorted(maps.Keys(r.bySkill)) {
		for _, m := range r.bySkill[skill] {
			all = append(all, savedMoment{skill, m.time, m.upTo != m.before})
		}
	}
	return state.Append(state.Append(nil, r.clock), all)
}

func decodeTimeline(saved []byte, skills int) (*timeline, error) {
	reader, r := state.NewReader(saved), newTimeline()
	state.Read(reader, &r.clock)
	reader.Require(r.clock < math.Inf(1))
	for last := (savedMoment{Time: math.Inf(-1)}); reader.More(); {
		var m savedMoment
		state.Read(reader, &m)
		reader.Require(int(m.Skill) < skills && m.Time <= r.clock && (m.Skill > last.Skill || m.Skill == last.Skill && m.Time >= last.Time))
		r.bySkill[m.Skill], last = appendMoment(r.bySkill[m.Skill], m.Time, m.Correct), m
	}
	return r, reader.End()
}
