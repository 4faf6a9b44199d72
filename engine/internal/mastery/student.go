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
	skills   map[int32]standing       // those that were met, unless they are as they were restored
	restored state.Map[savedStanding] // never set

	tape  *tape   // nil unless the model is being fitted
	asked []asked // by skill of the last question that was looked at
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
	Openings     float64   // the answers that the offset rests on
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
	easiness                        float64 // the logit of its share right
	practice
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

func (p practice) with(item int32, residual, time float64, step int32) practice {
	const recency = 0.25
	return practice{p.Answers + 1, step, item, p.Recent + recency*(residual-p.Recent), time}
}

const hour, day = 3600, 86400

// Without clock times, a skill is in the same session until this many other answers have come.
const sessionAnswers = 10

// secondsUntil is 0 where a time is missing.
func (p practice) secondsUntil(time float64) float64 {
	if gap := time - p.Time; gap > 0 && gap < math.Inf(1) {
		return gap
	}
	return 0
}

// NewStudent returns a student without answers.
func (m *Model) NewStudent() *Student {
	s := &Student{Model: m, skills: map[int32]standing{}}
	s.Reset()
	return s
}

// Reset forgets every answer.
func (s *Student) Reset() {
	s.totals = totals{practice: noPractice}
	clear(s.skills)
	s.restored.Reset()
}

// clock returns the time, unless it is unknown or before the last answer's.
func (s *Student) clock(time float64) float64 {
	if time > s.Time {
		return time
	}
	return s.Time
}

func (s *Student) weight(i int) value { return weight(s.weights, i) }

func (s *Student) standing(skill int32) standing {
	if k, met := s.skills[skill]; met {
		return k
	}
	t, easiness := s.tape, logit(s.easiness.ofSkill(skill))
	level := t.add(s.weight(firstLevel), easiness, s.weight(firstSlope))
	k := standing{
		level:    t.add(level, 1, s.weight(ofSkill(skill, ownLevel))),
		coupling: t.logistic(1, t.add(s.weight(firstCoupling), 1, s.weight(ofSkill(skill, ownFirstCoupling)))),
		sway:     t.logistic(1, t.add(s.weight(firstSway), 1, s.weight(ofSkill(skill, ownSway)))),
		easiness: easiness,
		practice: noPractice,
	}
	if saved, met := s.restored.Find(skill); met {
		k.restore(saved)
	}
	return k
}

// ratings returns the rating of a skill as of a time, without and with what has faded since its last answer.
func (s *Student) ratings(k *standing, time float64) (fresh, faded value) {
	t := s.tape
	fresh = t.add(k.level, 1, t.multiply(1, k.coupling, t.add(s.ability, -1, k.ability)))
	fresh = t.add(fresh, 1, t.multiply(1, k.sway, t.add(s.form, -1, k.form)))
	if !s.fades || time == k.Time {
		return fresh, fresh
	}
	away := k.secondsUntil(time)
	return fresh, t.add(t.add(fresh, 2*math.Expm1(-2*away/hour), k.cooling), -math.Log1p(away/day), k.fading)
}

// chance returns the mastery at a rating, or with sign -1 its complement.
func (s *Student) chance(sign float64, rating value) value {
	return s.tape.logistic(sign, s.tape.add(rating, 1, s.offset))
}

// Mastery fills into[i] with the mastery of skills[i] as of a time. NaN, or a time before the last answer's, stands for that answer's.
func (s *Student) Mastery(skills []int32, at float64, into []float64) {
	for i, skill := range skills {
		k := s.standing(skill)
		_, faded := s.ratings(&k, s.clock(at))
		into[i] = model.Logistic(faded.x + s.offset.x)
	}
}

// MasteryAfter fills into[i] with the mastery that q.Skills[i] would have right after an answer.
func (s *Student) MasteryAfter(q model.Question, correct bool, into []float64) {
	s.look(q)
	after := s.try(q, correct)
	for i := range s.asked {
		into[i] = model.Logistic(s.asked[i].level.x + after.offset.x)
	}
}

// Observe adds an answer. One without skills only moves the clock.
func (s *Student) Observe(q model.Question, correct bool) {
	s.look(q)
	s.take(q, correct)
}

// take adds an answer to the question that was last looked at.
func (s *Student) take(q model.Question, correct bool) {
	s.totals = s.try(q, correct)
	for i, skill := range q.Skills {
		k := &s.asked[i].standing
		k.ability, k.form = s.ability, s.form
		s.skills[skill] = *k
	}
}

// Undo takes back an answer to q, the only one that the student has more than the original.
func (s *Student) Undo(q model.Question, original *Student) {
	s.totals = original.totals
	for _, skill := range q.Skills {
		if k := original.standing(skill); k.Answers > 0 {
			s.skills[skill] = k
		} else {
			delete(s.skills, skill)
		}
	}
}
