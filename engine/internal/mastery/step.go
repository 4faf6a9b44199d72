package mastery

import (
	"math"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// inputs is the situation of one skill of an answer. Each is about unit scale.
type inputs [inputCount]value

const (
	always = iota
	ofLevel
	ofAbility
	ofSkillEasiness
	ofItemEasiness
	ofItemAnswers
	ofSkillAnswers
	ofFirstAnswer
	ofAllAnswers
	ofPause
	ofNewSession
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
)

// try works out an answer. It returns the totals after it, and leaves its skills in s.moved.
func (s *Student) try(q model.Question, correct bool) totals {
	after, now := s.totals, s.clock(q.Time)
	if s.moved, after.Time = s.moved[:0], now; len(q.Skills) == 0 {
		return after
	}
	t, sign, count := s.tape, 2*float64(numeric.Bit(correct))-1, float64(len(q.Skills))
	var share, least value
	var residual float64
	for i, skill := range q.Skills {
		k := s.standing(skill)
		fresh, faded := s.logits(&k, now)
		x, itemShare := s.inputs(q, skill, &k, faded, now)
		t.situate(&x)
		gate := func(which int) value {
			which += gateCount * numeric.Bit(correct)
			return t.gate(s.weight(ofSkill(skill, ownGates+which)), s.weights, which*inputCount, &x)
		}
		surprise := t.logistic(-sign, t.add(faded, x[ofItemEasiness].x, s.weight(itemSlope)))

		// A right answer wins back what had faded. So it ends above the skill's last reading too, however long ago that was.
		from := faded
		if correct {
			from = fresh
		}
		to := t.add(from, sign, t.multiply(largestStep, gate(stepGate), surprise))
		if move := t.add(t.logistic(sign, to), -1, t.logistic(sign, from)); i == 0 || move.x < least.x {
			least = move
		}
		share, residual = t.add(share, 1/count, gate(shareGate)), residual+(float64(numeric.Bit(correct))-itemShare)/count
		after.Returns.add(float64(numeric.Bit(correct))-itemShare, x[ofNewSession].x/count)
		s.moved = append(s.moved, standing{
			level: to, coupling: gate(couplingGate), cooling: gate(coolingGate), fading: gate(fadingGate),
			practice: k.with(q.Item, float64(numeric.Bit(correct))-itemShare, now),
		})
	}
	// A chance changes by a quarter of its logit's change at most, so no other skill moves as far as the least.
	step := t.multiply(4, share, least)
	if sign*s.ability.x > 0 { // and the ability stays within bounds, however long the history
		step = t.multiply(1, step, t.add(constant(1), -sign/largestAbility, s.ability))
	}
	after.All.add(residual, 1)
	after.ability, after.practice = t.add(s.ability, sign, step), s.with(q.Item, residual, now)
	return after
}

// inputs returns the situation of one skill, and the item's share of right answers.
func (s *Student) inputs(q model.Question, skill int32, k *standing, level value, now float64) (x inputs, itemShare float64) {
	skillShare, pause := s.easiness.ofSkill(skill), 0.0
	if itemShare = s.easiness.ofItem(q.Item, skillShare); s.fades {
		pause = k.secondsUntil(now)
	}
	x[always] = constant(1)
	x[ofLevel], x[ofAbility] = level, s.ability
	x[ofSkillEasiness] = constant(logit(skillShare))
	x[ofItemEasiness] = constant(logit(itemShare) - x[ofSkillEasiness].x)
	x[ofItemAnswers] = constant(s.easiness.certainty(q.Item))
	x[ofSkillAnswers] = constant(log1p(k.Answers)/2 - 1)
	x[ofFirstAnswer] = constant(float64(numeric.Bit(k.Answers == 0)))
	x[ofAllAnswers] = constant(log1p(s.Answers)/2 - 2)
	x[ofPause] = constant(math.Log1p(pause/day) / 2)
	x[ofNewSession] = constant(float64(numeric.Bit(pause >= hour)))
	x[ofOtherSkills] = constant(log1p(int32(len(q.Skills) - 1)))
	x[ofSkillRecent] = constant(3 * k.Recent)
	x[ofAllRecent] = constant(3 * s.Recent)
	x[ofSameItem] = constant(float64(numeric.Bit(k.Answers > 0 && q.Item == k.Item)))
	x[ofAllMean] = constant(8 * s.All.mean(30))
	x[ofReturnsMean] = constant(8 * s.Returns.mean(15))
	return x, itemShare
}

// log1p stops growing at a count that a fit still sees.
func log1p(n int32) float64 { return logs[min(int(n), len(logs)-1)] }

var logs = func() (logs [2048]float64) {
	for n := range logs {
		logs[n] = math.Log1p(float64(n))
	}
	return logs
}()
