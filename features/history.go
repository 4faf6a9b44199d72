package features

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// The features of an answer are QuestionWidth numbers about the question alone, then StudentWidth
// about the student's earlier answers. Each is roughly within ±3. The first is the logit that Easiness gives.
const (
	QuestionWidth = 15
	PlaceWidth    = 11 // the last of the question's: where the item comes, not how hard it is
	StudentWidth  = skillWidth + overallWidth + itemWidth
	HistoryWidth  = QuestionWidth + StudentWidth

	skillWidth, overallWidth, itemWidth = 13, 13, 4
)

// HistoryUnit is the value of 1 in a History. They are stored as int16, since they take most of a fit's memory.
const HistoryUnit = 1.0 / 1024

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
	const recency = 0.3
	residual := oneIf(correct) - chance
	if r.tally, r.Step, r.Time = r.with(correct), step, time; math.IsNaN(time) {
		r.Time = math.Inf(1) // no gap follows from it, and unlike NaN it has one spelling in a saved state
	}
	r.Residual, r.Weight = r.Residual+residual, r.Weight+chance*(1-chance)
	r.Recent += recency * (residual - r.Recent)
	r.Items += recency * (item - r.Items)
	if correct {
		r.Streak = max(r.Streak, 0) + 1
	} else {
		r.Streak = min(r.Streak, 0) - 1
	}
}

// itemRecord is a student's record on one item.
type itemRecord struct {
	tally
	Step      int32
	LastRight bool
}

// history is what a student has done so far.
type history struct {
	skills map[int32]record
	items  map[int32]itemRecord
	totals
}

type totals struct {
	All, Firsts record     // Firsts has only the first answer on each skill
	Slow        [2]float32 // running means of residuals over about 10 and 40 answers
	LastGap     float32    // log of the time between the last two answers
	Last        [3]float32 // residuals, the latest first
}

func (h *history) reset() { *h = history{skills: emptied(h.skills), items: emptied(h.items)} }

var noSkill = []int32{datasets.None}

// recordedSkills gives the answers without a skill one record to share.
func recordedSkills(q Question) []int32 {
	if len(q.Skills) == 0 {
		return noSkill
	}
	return q.Skills
}

func (h *history) observe(e *Easiness, q Question, correct bool) {
	item, step := e.ofItem(q.Item).Logit, h.All.Step+1
	chance := numeric.Logistic(e.ofSkills(q.Skills) + item)
	h.LastGap = log1p(int32(h.All.secondsUntil(q.Time))) / 4
	h.All.add(correct, chance, item, step, q.Time)
	for i, recency := range [...]float32{0.1, 0.025} {
		h.Slow[i] += recency * (oneIf(correct) - chance - h.Slow[i])
	}
	h.Last = [...]float32{oneIf(correct) - chance, h.Last[0], h.Last[1]}
	fresh := false
	for _, skill := range recordedSkills(q) {
		r := h.skills[skill]
		fresh = fresh || r.Step == 0
		r.add(correct, chance, item, step, q.Time)
		h.skills[skill] = r
	}
	if fresh {
		h.Firsts.add(correct, chance, item, step, q.Time)
	}
	if q.Item != datasets.None {
		h.items[q.Item] = itemRecord{h.items[q.Item].with(correct), step, correct}
	}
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
	const quarterHour = 900
	return log1p(int32(r.secondsUntil(time)/quarterHour)) / 4
}

// strength is one Newton step toward the student's own effect, under a prior of that precision.
func (r *record) strength(precision float32) float32 { return r.Residual / (r.Weight + precision) }

// describe fills the features of the student's next answer.
func (h *history) describe(e *Easiness, q Question, row *[HistoryWidth]int16) {
	var x [HistoryWidth]float32
	e.describe(q, (*[QuestionWidth]float32)(x[:]))
	h.describeSkills(q, (*[skillWidth]float32)(x[QuestionWidth:]))

	all, own := &h.All, h.items[q.Item]
	*(*[overallWidth]float32)(x[QuestionWidth+skillWidth:]) = [...]float32{
		log1p(all.Right) / 4, log1p(all.Wrong) / 4, all.strength(2), h.Firsts.strength(2), signedLog(all.Streak) / 2,
		3 * all.Recent, 5 * h.Slow[0], 8 * h.Slow[1], 2 * h.Last[0], 2 * h.Last[1], 2 * h.Last[2], all.pause(q.Time), h.LastGap,
	}
	if own.Step > 0 {
		*(*[itemWidth]float32)(x[HistoryWidth-itemWidth:]) = [...]float32{
			log1p(own.Right), log1p(own.Wrong), 2*oneIf(own.LastRight) - 1, log1p(all.Step-own.Step) / 3,
		}
	}
	for i, value := range x {
		if value > historyLimit {
			value = historyLimit
		} else if !(value >= -historyLimit) {
			value = -historyLimit
		}
		row[i] = int16(value / HistoryUnit)
	}
}

const historyLimit = math.MaxInt16 * HistoryUnit

// describeSkills gives the mean over the question's skills, then the weakest of them and their number.
func (h *history) describeSkills(q Question, x *[skillWidth]float32) {
	skills := recordedSkills(q)
	share, weakest := 1/float32(len(skills)), float32(0)
	for n, skill := range skills {
		r := h.skills[skill]
		if n == 0 || r.strength(1) < weakest {
			weakest = r.strength(1)
		}
		for i, value := range [skillWidth - 2]float32{
			log1p(r.Right) / 2, log1p(r.Wrong) / 2, r.strength(1), 3 * r.Recent, 3 * r.Items,
			signedLog(r.Streak), float32(min(max(r.Streak, -1), 1)), oneIf(r.Step == 0), oneIf(r.Step > 0 && r.Step == h.All.Step),
			oneIf(r.Step > 0) * log1p(h.All.Step-r.Step) / 3, r.pause(q.Time),
		} {
			x[i] += share * value
		}
	}
	x[skillWidth-2], x[skillWidth-1] = weakest, log1p(int32(len(skills)-1))
}

var smallLogs = func() (logs [256]float32) {
	for n := range logs {
		logs[n] = float32(math.Log1p(float64(n)))
	}
	return logs
}()

// log1p treats a negative number as 0.
func log1p(n int32) float32 {
	if int(n) < len(smallLogs) {
		return smallLogs[max(n, 0)]
	}
	return float32(math.Log1p(float64(n)))
}

func signedLog(n int32) float32 { return log1p(n) - log1p(-n) }
