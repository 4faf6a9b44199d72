package mastery

import (
	"math"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// inputs is the situation of one skill of an answer. Each is about unit scale.
type inputs struct {
	x              [inputCount]float64
	level, ability value // the only two that depend on weights
}

const (
	always = iota
	ofLevel
	ofAbility
	ofSkillEasiness
	ofItemEasiness
	ofSkillAnswers
	ofFirstAnswer
	ofAllAnswers
	ofPause
	ofAnswersBetween
	ofReturn
	ofOtherSkills
	ofSkillRecent
	ofAllRecent
	ofSameItem
	ofAllMean
	ofReturnsMean
	inputCount
)

const (
	largestStep    = 4 // in logits
	largestAbility = 4
	formPull       = 3   // how soon the form's steps away from 0 shrink
	openingsBefore = 100 // made up, to shrink the offset toward 0
)

// asked is a skill of a question, as it stands at that moment.
type asked struct {
	standing
	fresh, faded value // its rating, without and with what has faded
	pause        float64
	isReturn     bool // it was met before, in an earlier session
}

// look fills s.asked for a question.
func (s *Student) look(q model.Question) {
	s.asked = s.asked[:0]
	for _, skill := range q.Skills {
		s.asked = append(s.asked, asked{standing: s.standing(skill)})
		k := &s.asked[len(s.asked)-1]
		k.fresh, k.faded = s.ratings(&k.standing, s.clock(q.Time))
		if s.fades && k.Time > math.Inf(-1) {
			k.pause = k.secondsUntil(s.clock(q.Time))
			k.isReturn = k.pause >= hour
		} else {
			k.isReturn = k.Answers > 0 && s.Answers-k.Step >= sessionAnswers
		}
	}
}

// opensSession reports a skill's first answer in a session, which tells what has stayed.
func (k *asked) opensSession() bool { return k.isReturn || k.Answers == 0 }

// try works out an answer to the question that was last looked at. It returns the totals after it, and leaves the skills' standings in s.asked.
func (s *Student) try(q model.Question, correct bool) totals {
	after, now := s.totals, s.clock(q.Time)
	if after.Time = now; len(q.Skills) == 0 {
		return after
	}
	t, outcome, part := s.tape, numeric.Bit(correct), 1/float64(len(q.Skills))
	sign := float64(2*outcome - 1)
	var share, least, miss value
	var residual float64
	var x inputs
	for i, skill := range q.Skills {
		k := &s.asked[i]
		itemShare := s.situate(&x, q, skill, k)
		gate := func(which int) value {
			which += gateCount * outcome
			return t.gate(s.weight(ofSkill(skill, ownGates+which)), s.weights, which*inputCount, &x)
		}
		surprise := t.logistic(-sign, t.add(k.faded, x.x[ofItemEasiness], s.weight(itemSlope)))

		// A right answer wins back what had faded. So it ends above the skill's last reading too, however long ago that was.
		from := k.faded
		if correct {
			from = k.fresh
		}
		k.level = t.add(from, sign, t.multiply(largestStep, gate(stepGate), surprise))
		if move := t.add(s.chance(sign, k.level), -1, s.chance(sign, from)); i == 0 || move.x < least.x {
			least = move
		}
		if k.opensSession() {
			miss, after.Openings = t.add(miss, part, s.chance(-sign, k.faded)), after.Openings+part
		}
		share, k.coupling = t.add(share, part, gate(shareGate)), gate(couplingGate)
		if s.fades {
			k.cooling, k.fading = gate(coolingGate), gate(fadingGate)
		}
		own := float64(outcome) - itemShare
		residual, k.practice = residual+part*own, k.with(q.Item, own, now, s.Answers+1)
		after.Returns.add(own, part*x.x[ofReturn])
	}
	after.general = s.spread(sign, least, share, miss)
	after.All.add(residual, 1)
	after.practice = s.with(q.Item, residual, now, s.Answers+1)
	return after
}

// spread returns what all skills share after an answer, whose skills' chances moved by least or more.
// A chance changes by a quarter of its logit's change at most. So the three steps add up to less than 4·least, and no other skill moves as far.
func (s *Student) spread(sign float64, least, share, miss value) (after general) {
	t := s.tape
	room := t.add(value{}, 4, least)
	step := t.multiply(1, share, room)
	left := t.add(room, -1, step)
	if sign*s.ability.x > 0 { // the ability stays within bounds, however long the history
		step = t.multiply(1, step, t.add(constant(1), -sign/largestAbility, s.ability))
	}
	after.ability = t.add(s.ability, sign, step)

	// Steps that shrink as 1/n make the mean of a student's misses tend to 0. The 5 is about 1/(p·(1−p)).
	if step = t.add(value{}, 5/(openingsBefore+s.Openings), miss); step.x > left.x {
		step = left
	}
	after.offset, left = t.add(s.offset, sign, step), t.add(left, -1, step)

	after.form = t.add(s.form, sign, t.multiply(1, left, t.logistic(-sign*formPull, s.form)))
	return after
}

// situate fills x with the situation of one skill, and returns the item's share of right answers.
func (s *Student) situate(in *inputs, q model.Question, skill int32, k *asked) (itemShare float64) {
	x, skillShare := &in.x, s.easiness.ofSkill(skill)
	itemShare = s.easiness.ofItem(q.Item, skillShare)
	in.level, in.ability = k.faded, s.ability
	x[always], x[ofLevel], x[ofAbility] = 1, k.faded.x, s.ability.x
	x[ofSkillEasiness] = k.easiness
	x[ofItemEasiness] = logit(itemShare) - k.easiness
	x[ofSkillAnswers] = log1p(k.Answers)/2 - 1
	x[ofFirstAnswer] = float64(numeric.Bit(k.Answers == 0))
	x[ofAllAnswers] = log1p(s.Answers)/2 - 2
	x[ofPause] = math.Log1p(k.pause/day) / 2
	x[ofAnswersBetween] = log1p(s.Answers-k.Step) / 2 * (1 - x[ofFirstAnswer])
	x[ofReturn] = float64(numeric.Bit(k.isReturn))
	x[ofOtherSkills] = log1p(int32(len(q.Skills) - 1))
	x[ofSkillRecent] = 3 * k.Recent
	x[ofAllRecent] = 3 * s.Recent
	x[ofSameItem] = float64(numeric.Bit(k.Answers > 0 && q.Item == k.Item))
	x[ofAllMean] = 8 * s.All.mean(30)
	x[ofReturnsMean] = 8 * s.Returns.mean(15)
	s.tape.situate(in)
	return itemShare
}

// log1p stops growing at a count that a fit still sees.
func log1p(n int32) float64 { return numeric.LogCount(min(int(n), 2047)) }
