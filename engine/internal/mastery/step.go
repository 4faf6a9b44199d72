package mastery

import (
	"math"
	"slices"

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
	formPull       = 3 // how soon the form's steps away from 0 shrink

	// The offset's fixed and fitted steps have halved after about this many openings of a session.
	fixedOpenings, fittedOpenings = 100, 1
	topicAnswers                  = 100 // a topic's step is a quarter after this many answers in it
)

// asked is a skill of a question, as it stands at that moment.
type asked struct {
	standing
	home         *standing // where the student keeps it; nil if nowhere yet
	fresh, faded value     // its rating, without and with what has faded
	offset       value     // from a rating to the logit of its mastery
	pause        float64   // log(1 + days)
	isReturn     bool      // it was met before, in an earlier session
}

// look fills s.asked for a question.
func (s *Student) look(q *model.Question) {
	s.asked = slices.Grow(s.asked[:0], len(q.Skills))[:len(q.Skills)]
	for i, skill := range q.Skills {
		s.lookAt(&s.asked[i], skill, s.clock(q.Time))
	}
}

// lookAt fills k with a skill as of a time.
func (s *Student) lookAt(k *asked, skill int32, time float64) {
	if k.home = s.skills[skill]; k.home != nil {
		k.standing = *k.home
	} else {
		k.standing = s.unchanged(skill)
	}
	t := s.tape
	k.offset = t.add(s.offset, 1, s.byTopic.Get(s.topics[skill]).offset)
	if k.fresh = k.level; k.ability != s.ability || k.form != s.form {
		k.fresh = t.add(k.fresh, 1, t.multiply(1, k.coupling, t.add(s.ability, -1, k.ability)))
		k.fresh = t.add(k.fresh, 1, t.multiply(1, k.sway, t.add(s.form, -1, k.form)))
	}
	if k.faded, k.pause = k.fresh, 0; !s.fades || math.IsInf(k.Time, -1) {
		k.isReturn = k.Answers > 0 && s.Answers-k.Step >= sessionAnswers
		return
	}
	away := k.secondsUntil(time)
	if k.isReturn = away >= hour; away > 0 {
		k.pause = max(numeric.Log(1+away/day), 0)
		k.faded = t.add(t.add(k.fresh, 2*min(numeric.OddsAgainst(2*away/hour)-1, 0), k.cooling), -k.pause, k.fading)
	}
}

// opensSession reports a skill's first answer in a session, which tells what has stayed.
func (k *asked) opensSession() bool { return k.isReturn || k.Answers == 0 }

// evidence is what the skills of an answer say about the student as a whole. All but least are means over them.
type evidence struct {
	least    value // of the moves of their mastery
	share    value // of that move, which goes to the ability
	miss     value // of their mastery, times the offset's step
	residual float64
	openings float64
	returns  residuals
}

// movedTopic is a topic of an answer's skills.
type movedTopic struct {
	topicStanding
	topic int32
	miss  value // of their mastery, as a part of the mean over all of the answer's skills
}

// moving returns the entry of s.moved for a topic, which it adds if need be.
func (s *Student) moving(topic int32) *movedTopic {
	i := slices.IndexFunc(s.moved, func(m movedTopic) bool { return m.topic == topic })
	if i < 0 {
		i, s.moved = len(s.moved), append(s.moved, movedTopic{topicStanding: s.byTopic.Get(topic), topic: topic})
	}
	return &s.moved[i]
}

// answer works out an answer to the question that was last looked at. It changes the totals, and leaves the other standings in s.asked and s.moved.
func (s *Student) answer(q *model.Question, correct bool) {
	if s.Time, s.moved = s.clock(q.Time), s.moved[:0]; len(q.Skills) == 0 {
		return
	}
	t, outcome, part := s.tape, numeric.Bit(correct), 1/float64(len(q.Skills))
	sign := float64(2*outcome - 1)

	// The offset's fixed step shrinks as 1/n and is the same for right and wrong answers, so the mean of a student's misses tends to 0.
	// The 5 is about 1/(p·(1−p)). The fitted step learns fast how strong a new student is, and shrinks as 1/n² so as not to bias that mean.
	late := fixedOpenings / (fixedOpenings + s.Openings)
	fixedStep, fittedStep := late*5/fixedOpenings, late*fittedOpenings/(fittedOpenings+s.Openings)

	var all evidence
	var x inputs
	var gates [gateCount]value
	used := gates[:]
	if !s.fades {
		used = gates[:fadingGate]
	}
	for i, skill := range q.Skills {
		k := &s.asked[i]
		own := float64(outcome) - s.situate(&x, q, k)
		t.open(used, s.weights, outcome*gateCount*inputCount, ofSkill(skill, ownGates+outcome*gateCount), &x)
		surprise := t.logistic(-sign, k.faded, x.x[ofItemEasiness], s.weight(itemSlope))
		miss := t.logistic(-sign, k.faded, 1, k.offset)

		// A right answer wins back what had faded. So it ends above the skill's last reading too, however long ago that was.
		from, missBefore := k.faded, miss
		if correct && k.fresh != k.faded {
			from, missBefore = k.fresh, t.logistic(-sign, k.fresh, 1, k.offset)
		}
		k.level = t.add(from, sign, t.multiply(largestStep, gates[stepGate], surprise))
		if move := t.add(missBefore, -1, t.logistic(-sign, k.level, 1, k.offset)); i == 0 || move.x < all.least.x {
			all.least = move
		}
		all.share = t.add(all.share, part, gates[shareGate])
		all.miss = t.add(all.miss, part*fittedStep, t.multiply(1, gates[offsetGate], miss))
		if k.opensSession() {
			all.miss, all.openings = t.add(all.miss, part*fixedStep, miss), all.openings+part
		}
		topic := s.moving(s.topics[skill])
		topic.miss, topic.answers = t.add(topic.miss, part, miss), topic.answers+part
		all.residual += part * own
		all.returns.add(own, part*x.x[ofReturn])
		k.coupling, k.cooling, k.fading = gates[couplingGate], gates[coolingGate], gates[fadingGate]
		k.add(q.Item, own, s.Time, s.Answers+1)
	}
	s.spread(sign, &all)
	s.All.add(all.residual, 1)
	s.Returns.Sum, s.Returns.Count, s.Openings = s.Returns.Sum+all.returns.Sum, s.Returns.Count+all.returns.Count, s.Openings+all.openings
	s.add(q.Item, all.residual, s.Time, s.Answers+1)
}

// spread moves what skills share.
// A chance changes by a quarter of its logit's change at most. So the steps add up to less than 4·least, and no other skill moves as far.
func (s *Student) spread(sign float64, all *evidence) {
	t := s.tape
	step := t.multiply(4, all.share, all.least)
	left := t.result(4*all.least.x-step.x, all.least.node, 4, step.node, -1)
	if sign*s.ability.x > 0 { // the ability stays within bounds, however long the history
		step = t.multiply(1, step, t.add(constant(1), -sign/largestAbility, s.ability))
	}
	s.ability = t.add(s.ability, sign, step)

	move := func(offset *value, step value) {
		if step.x > left.x {
			step = left
		}
		*offset, left = t.add(*offset, sign, step), t.add(left, -1, step)
	}
	for i := range s.moved {
		m := &s.moved[i]
		late := topicAnswers / (topicAnswers + m.answers)
		move(&m.offset, t.multiply(late*late, t.logistic(1, value{}, 3, s.weight(topicStep)), m.miss))
	}
	move(&s.offset, all.miss)
	s.form = t.add(s.form, sign, t.multiply(1, left, t.logistic(-sign, value{}, formPull, s.form)))
}

// situate fills x with the situation of one skill, and returns the item's share of right answers.
func (s *Student) situate(in *inputs, q *model.Question, k *asked) (itemShare float64) {
	x, itemShare := &in.x, s.easiness.ofItem(q.Item, k.share)
	in.level, in.ability = k.faded, s.ability
	x[always], x[ofLevel], x[ofAbility] = 1, k.faded.x, s.ability.x
	x[ofSkillEasiness] = k.easiness
	x[ofItemEasiness] = logit(itemShare) - k.easiness
	x[ofSkillAnswers] = log1p(k.Answers)/2 - 1
	x[ofFirstAnswer] = float64(numeric.Bit(k.Answers == 0))
	x[ofAllAnswers] = log1p(s.Answers)/2 - 2
	x[ofPause] = k.pause / 2
	x[ofAnswersBetween] = log1p(s.Answers-k.Step) / 2 * (1 - x[ofFirstAnswer])
	x[ofReturn] = float64(numeric.Bit(k.isReturn))
	x[ofOtherSkills] = log1p(int32(len(q.Skills) - 1))
	x[ofSkillRecent] = 3 * k.Recent
	x[ofAllRecent] = 3 * s.Recent
	x[ofSameItem] = float64(numeric.Bit(k.Answers > 0 && q.Item == k.Item))
	x[ofAllMean] = 8 * s.All.mean(30)
	x[ofReturnsMean] = 8 * s.Returns.mean(15)
	return itemShare
}

// log1p stops growing at a count that a fit still sees.
func log1p(n int32) float64 { return numeric.LogCount(min(int(n), 2047)) }
