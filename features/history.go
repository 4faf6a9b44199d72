package features

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/state"
)

// recency is the share of the last answer in a running mean.
const recency = 0.3

// skillPrior is the precision of the prior on a student's strength on one skill or item.
const skillPrior = 1

// quarterHour, in seconds, is the unit of a pause. A shorter one does not end a session.
const quarterHour = 900

// record is a student's running score on everything or on one skill.
// Residuals are against the chance that Easiness gives an average student.
type record struct {
	tally
	Residual, Weight float32 // summed
	Recent           float32 // running mean of residuals
	Items            float32 // running mean of item effects
	Streak           int32   // of right answers if positive, of wrong ones if negative
	Step             int32   // of the last answer, from 1
	Time             float64 // of the last answer
}

func (r *record) add(correct bool, chance, item float32, step int32, time float64) {
	residual := float32(numeric.Bit(correct)) - chance
	r.tally, r.Streak, r.Step, r.Time = r.with(correct), extended(r.Streak, correct), step, storedTime(time)
	r.Residual, r.Weight = r.Residual+residual, r.Weight+chance*(1-chance)
	r.Recent += recency * (residual - r.Recent)
	r.Items += recency * (item - r.Items)
}

// extended returns a streak after one more answer.
func extended(streak int32, correct bool) int32 {
	sign := int32(2*numeric.Bit(correct) - 1) // a branch on an outcome is often mispredicted
	return sign * (max(sign*streak, 0) + 1)
}

// storedTime turns an unknown time into one from which no gap follows. Unlike NaN, that has one spelling in a saved state.
func storedTime(time float64) float64 {
	if math.IsNaN(time) {
		return math.Inf(1)
	}
	return time
}

func (r record) sound() bool {
	return r.tally.sound() && r.Step >= 0 && finite(r.Residual, r.Weight, r.Recent, r.Items) && r.Weight >= 0 && !math.IsNaN(r.Time)
}

// itemRecord is a student's record on one item.
type itemRecord struct {
	tally
	Step      int32
	LastRight bool
}

// history is what a student has done so far.
type history struct {
	easiness *Easiness
	skills   state.Map[record]
	items    state.Map[itemRecord]
	totals
}

type totals struct {
	All, Firsts record     // Firsts has only the first answer on each skill
	Slow        [2]float32 // running means of residuals over about 10 and 40 answers
	LastGap     float32    // the feature itself
	Last        [3]float32 // residuals, the latest first
}

func (h *history) reset() {
	h.totals = totals{}
	h.skills.Reset()
	h.items.Reset()
}

var noSkill = []int32{datasets.None}

// recordedSkills gives the answers without a skill one record to share.
func recordedSkills(q Question) []int32 {
	if len(q.Skills) == 0 {
		return noSkill
	}
	return q.Skills
}

// posed is a question put to a student, with what several features need of it. All but the Question needs an Easiness.
type posed struct {
	Question
	recorded   []int32 // see recordedSkills
	item       *Item
	skillLogit float32    // of an average item with these skills
	chance     float32    // of an average student
	onItem     itemRecord // the student's
	inRun      bool       // the student's last answer was on every skill of the question

	// Only with Set.Practice.
	skillsHash uint64
	keys       keys
	places     places // of those keys
}

// pose completes q for the student's next answer.
func (h *history) pose(q *posed) {
	q.recorded, q.item, q.skillLogit = recordedSkills(q.Question), h.easiness.ofItem(q.Item), h.easiness.ofSkills(q.Skills)
	q.chance, q.onItem, q.inRun = numeric.Logistic(q.skillLogit+q.item.Logit), h.items.Get(q.Item), true
	for _, skill := range q.recorded {
		q.inRun = q.inRun && h.skills.View(skill, new(record)).Step == h.All.Step
	}
}

func (h *history) observe(q *posed, outcome Outcome) {
	correct, chance := outcome.Correct, q.chance
	item, step := q.item.Logit, h.All.Step+1
	h.LastGap = LastGap.scaled(log1p(int32(h.All.secondsUntil(q.Time))))
	h.All.add(correct, chance, item, step, q.Time)
	for i, recency := range [...]float32{0.1, 0.025} {
		h.Slow[i] += recency * (float32(numeric.Bit(correct)) - chance - h.Slow[i])
	}
	h.Last = [...]float32{float32(numeric.Bit(correct)) - chance, h.Last[0], h.Last[1]}
	fresh := false
	for _, skill := range q.recorded {
		r := h.skills.Edit(skill)
		fresh = fresh || r.Step == 0
		r.add(correct, chance, item, step, q.Time)
	}
	if fresh {
		h.Firsts.add(correct, chance, item, step, q.Time)
	}
	if q.Item != datasets.None {
		own := h.items.Edit(q.Item)
		*own = itemRecord{own.with(correct), step, correct}
	}
}

func (h *history) undo(q Question, original tracker) {
	from := original.(*history)
	h.totals = from.totals
	for _, skill := range recordedSkills(q) {
		h.skills.Undo(skill, &from.skills)
	}
	h.items.Undo(q.Item, &from.items)
}

func (h *history) save(saved []byte) []byte {
	return h.items.Append(h.skills.Append(state.Append(saved, h.totals)))
}

func (h *history) load(r *state.Reader) {
	state.Read(r, &h.totals)
	r.Require(h.All.sound() && h.Firsts.sound() && finite(h.Slow[:]...) && finite(h.Last[:]...) && finite(h.LastGap))
	h.skills.Read(r, datasets.None, int32(len(h.easiness.Skills)), record.sound)
	h.items.Read(r, 0, int32(len(h.easiness.Items)), itemRecord.sound)
}

// secondsUntil is 0 without an earlier answer or without times.
func (r *record) secondsUntil(time float64) float64 {
	if gap := time - r.Time; r.Step > 0 && gap > 0 {
		return min(gap, 1e9)
	}
	return 0
}

// pause measures the time since the last answer in whole quarter hours. Logs often
// stamp an answer when it ends, so a finer gap would tell how long this very answer took.
func (r *record) pause(time float64) float32 {
	return log1p(int32(r.secondsUntil(time) / quarterHour))
}

// strength is one Newton step toward the student's own effect, under a prior of that precision.
func (r *record) strength(precision float32) float32 { return r.Residual / (r.Weight + precision) }

// describe fills the features OfStudent, for the next answer.
func (h *history) describe(q *posed, x *values) {
	h.describeSkills(q, x)

	all := &h.All
	x.set(Right, log1p(all.Right))
	x.set(Wrong, log1p(all.Wrong))
	x.set(Strength, all.strength(prior))
	x.set(FirstStrength, h.Firsts.strength(prior))
	x.set(Streak, signedLog(all.Streak))
	x.set(Recent, all.Recent)
	x.set(Recent10, h.Slow[0])
	x.set(Recent40, h.Slow[1])
	x.set(LastResidual, h.Last[0])
	x.set(SecondLastResidual, h.Last[1])
	x.set(ThirdLastResidual, h.Last[2])
	x.set(Pause, all.pause(q.Time))
	x[LastGap] = h.LastGap

	if own := q.onItem; own.Step > 0 {
		x.set(ItemRight, log1p(own.Right))
		x.set(ItemWrong, log1p(own.Wrong))
		x.set(ItemLastOutcome, 2*float32(numeric.Bit(own.LastRight))-1)
		x.set(ItemAnswersSince, log1p(all.Step-own.Step))
	}
}

// describeSkills takes means over the question's skills.
func (h *history) describeSkills(q *posed, x *values) {
	skills := q.recorded
	share, weakest := 1/float32(len(skills)), float32(0)
	for n, skill := range skills {
		r := h.skills.View(skill, new(record))
		if n == 0 || r.strength(skillPrior) < weakest {
			weakest = r.strength(skillPrior)
		}
		x.add(SkillRight, share, log1p(r.Right))
		x.add(SkillWrong, share, log1p(r.Wrong))
		x.add(SkillStrength, share, r.strength(skillPrior))
		x.add(SkillRecent, share, r.Recent)
		x.add(SkillRecentEasiness, share, r.Items)
		x.add(SkillStreak, share, signedLog(r.Streak))
		x.add(SkillLastOutcome, share, float32(min(max(r.Streak, -1), 1)))
		x.add(SkillIsNew, share, float32(numeric.Bit(r.Step == 0)))
		x.add(SkillWasLast, share, float32(numeric.Bit(r.Step > 0 && r.Step == h.All.Step)))
		x.add(SkillAnswersSince, share, float32(numeric.Bit(r.Step > 0))*log1p(h.All.Step-r.Step))
		x.add(SkillPause, share, r.pause(q.Time))
	}
	x.set(WeakestStrength, weakest)
	x.set(OtherSkills, log1p(int32(len(skills)-1)))
}

// log1p treats a negative number as 0.
func log1p(n int32) float32 { return float32(numeric.LogCount(int(max(n, 0)))) }

func signedLog(n int32) float32 { return log1p(n) - log1p(-n) }
