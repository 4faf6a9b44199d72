package mastery

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

// Student is one student's standing in every skill. One goroutine uses it at a time.
type Student struct {
	*Model
	totals
	skills   map[int32]*standing      // those that were met, unless they are as they were restored
	restored state.Map[savedStanding] // never set
	byTopic  state.Map[topicStanding]

	tape  *tape        // nil unless the model is being fitted
	asked []asked      // by skill of the last question that was looked at
	moved []movedTopic // by the last answer that was worked out
}

type totals struct {
	general
	record
	practice
}

// general is what bears on all of a student's skills.
type general struct {
	ability, form value // in the long and in the short run
	offset        value // from a rating to the logit of mastery
}

// record is how a student does in the long run, beside the items' share right.
type record struct {
	All, Returns residuals // Returns has only the answers that come back to a skill after a break
	Openings     float64   // the first answers in a skill and session
}

type residuals struct{ Sum, Count float64 }

func (r *residuals) add(residual, weight float64) {
	r.Sum, r.Count = r.Sum+weight*residual, r.Count+weight
}

// mean is shrunk toward 0 by some made-up answers.
func (r residuals) mean(prior float64) float64 { return r.Sum / (r.Count + prior) }

// standing is a skill as of its last answer.
type standing struct {
	level, ability, form            value
	coupling, sway, cooling, fading value
	share, easiness                 float64 // its share right in training, and the logit of that
	practice
}

// topicStanding is how much better a student does in a topic than elsewhere.
type topicStanding struct {
	offset  value
	answers float64 // each is shared among its skills
}

// practice sums up the answers in one skill, or in all.
type practice struct {
	Answers int32
	Step    int32   // the student's answers in all skills, up to the last answer
	Item    int32   // of the last answer
	Recent  float64 // running mean of the outcome less the item's share right
	Time    float64 // of the last answer; -Inf if no answer so far had one
}

var noPractice = practice{Item: datasets.None, Time: math.Inf(-1)}

func (p *practice) add(item int32, residual, time float64, step int32) {
	const recency = 0.25
	p.Answers, p.Step, p.Item, p.Recent, p.Time = p.Answers+1, step, item, p.Recent+recency*(residual-p.Recent), time
}

const hour, day = 3600, 86400

// Without clock times, a skill is in the same session until this many other answers have come.
const sessionAnswers = 10

// secondsUntil is 0 where a time is missing.
func (p *practice) secondsUntil(time float64) float64 {
	if gap := time - p.Time; gap > 0 && gap < math.Inf(1) {
		return gap
	}
	return 0
}

// NewStudent returns a student without answers.
func (m *Model) NewStudent() *Student {
	s := &Student{Model: m, skills: map[int32]*standing{}}
	s.Reset()
	return s
}

// Reset forgets every answer.
func (s *Student) Reset() {
	s.totals = totals{practice: noPractice}
	clear(s.skills)
	s.restored.Reset()
	s.byTopic.Reset()
}

// clock returns the time, unless it is unknown or before the last answer's.
func (s *Student) clock(time float64) float64 {
	if time > s.Time {
		return time
	}
	return s.Time
}

func (s *Student) weight(i int) value { return weight(s.weights, i) }

// unchanged returns the standing of a skill that has had no answer since the student was made or restored.
func (s *Student) unchanged(skill int32) standing {
	t, share := s.tape, s.easiness.ofSkill(skill)
	k := standing{
		coupling: t.logistic(1, s.weight(firstCoupling), 1, s.weight(ofSkill(skill, ownFirstCoupling))),
		sway:     t.logistic(1, s.weight(firstSway), 1, s.weight(ofSkill(skill, ownSway))),
		share:    share, easiness: logit(share), practice: noPractice,
	}
	k.level = t.add(t.add(s.weight(firstLevel), k.easiness, s.weight(firstSlope)), 1, s.weight(ofSkill(skill, ownLevel)))
	if saved, met := s.restored.Find(skill); met {
		k.restore(saved)
	}
	return k
}

// Mastery fills into[i] with the mastery of skills[i] as of a time. NaN, or a time before the last answer's, stands for that answer's.
func (s *Student) Mastery(skills []int32, at float64, into []float64) {
	var k asked
	for i, skill := range skills {
		s.lookAt(&k, skill, s.clock(at))
		into[i] = model.Logistic(k.faded.x + k.offset.x)
	}
}

// MasteryAfter fills into[i] with the mastery that q.Skills[i] would have right after an answer.
func (s *Student) MasteryAfter(q model.Question, correct bool, into []float64) {
	before := s.totals
	s.look(&q)
	s.answer(&q, correct)
	for i, skill := range q.Skills {
		into[i] = model.Logistic(s.asked[i].level.x + (s.offset.x + s.moving(s.topics[skill]).offset.x))
	}
	s.totals = before
}

// Observe adds an answer. One without skills only moves the clock.
func (s *Student) Observe(q model.Question, correct bool) {
	s.look(&q)
	s.take(&q, correct)
}

// take adds an answer to the question that was last looked at.
func (s *Student) take(q *model.Question, correct bool) {
	s.answer(q, correct)
	for i, skill := range q.Skills {
		k := &s.asked[i]
		if k.home == nil {
			k.home = new(standing)
			s.skills[skill] = k.home
		}
		*k.home = k.standing
		k.home.ability, k.home.form = s.ability, s.form
	}
	for _, m := range s.moved {
		s.byTopic.Set(m.topic, m.topicStanding)
	}
}

// Undo takes back an answer to q, the only one that the student has more than the original.
func (s *Student) Undo(q model.Question, original *Student) {
	s.totals = original.totals
	var k asked
	for _, skill := range q.Skills {
		if original.lookAt(&k, skill, s.Time); k.Answers > 0 {
			*s.skills[skill] = k.standing
		} else {
			delete(s.skills, skill)
		}
		s.byTopic.Undo(s.topics[skill], &original.byTopic)
	}
}
