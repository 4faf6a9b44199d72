package features

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/state"
)

// practice tracks how a student's work is laid out: repetitions of an item, runs on a skill, sittings and pace.
// It builds on the student's history, and must observe each answer before that does.
type practice struct {
	history *history
	skills  state.Map[skillPractice]
	items   state.Map[itemPractice]
	practiceTotals
}

type practiceTotals struct {
	Run, Session stretch
	Fresh        stretch // the first attempts at items
	Pace         float32 // running mean of the log of the seconds between answers of a session, less typicalPace
}

// stretch sums up some of a student's answers.
type stretch struct {
	Answers          int32
	Residual, Weight float32
}

func (s *stretch) add(residual, chance float32) {
	s.Answers, s.Residual, s.Weight = s.Answers+1, s.Residual+residual, s.Weight+chance*(1-chance)
}

func (s stretch) strength(precision float32) float32 { return s.Residual / (s.Weight + precision) }

func (s stretch) sound() bool { return s.Answers >= 0 && finite(s.Residual, s.Weight) && s.Weight >= 0 }

type skillPractice struct {
	Slow    float32 // running mean of residuals over about 12 answers
	Last    float32 // residual
	LastGap float32 // the feature LastGap, just after the last answer
	Traces  traces  // as of that answer
}

type itemPractice struct {
	Recent float32 // running mean of residuals
	Streak int32   // as in record
	Lag    int32   // answers from the last but one attempt to the last; 0 after one attempt
	Time   float64 // as in record
	Traces traces  // as of the last attempt
}

// typicalPace is the log of the seconds that an answer usually takes.
const typicalPace = 3

func (p *practice) reset() {
	p.practiceTotals = practiceTotals{}
	p.skills.Reset()
	p.items.Reset()
}

func (p *practice) continuesSession(q *posed) bool {
	return !math.IsNaN(q.Time) && p.history.All.secondsUntil(q.Time) < quarterHour
}

// answersSince returns how far the next answer is from the last on a skill.
func (p *practice) answersSince(skill int32) int32 {
	return p.history.All.Step + 1 - p.history.skills.View(skill, new(record)).Step
}

func (p *practice) observe(q *posed, outcome Outcome) {
	const paceRecency, slowRecency = 0.1, 0.08
	h := p.history
	chance := q.chance
	residual, seconds := float32(numeric.Bit(outcome.Correct))-chance, h.All.secondsUntil(q.Time)
	gap := log1p(int32(seconds))
	if !q.inRun {
		p.Run = stretch{}
	}
	if !p.continuesSession(q) {
		p.Session = stretch{}
	} else if seconds > 0 {
		p.Pace += paceRecency * (gap - typicalPace - p.Pace)
	}
	p.Run.add(residual, chance)
	p.Session.add(residual, chance)
	for _, skill := range q.recorded {
		r := p.skills.Edit(skill)
		r.Slow, r.Last, r.LastGap = r.Slow+slowRecency*(residual-r.Slow), residual, LastGap.scaled(gap)
		r.Traces.add(outcome.Correct, p.answersSince(skill))
	}

	last := q.onItem.Step
	if last == 0 {
		p.Fresh.add(residual, chance)
	}
	if q.Item != datasets.None {
		r := p.items.Edit(q.Item)
		r.Recent, r.Streak, r.Time = r.Recent+recency*(residual-r.Recent), extended(r.Streak, outcome.Correct), storedTime(q.Time)
		if r.Traces.add(outcome.Correct, h.All.Step+1-last); last > 0 {
			r.Lag = h.All.Step + 1 - last
		}
	}
}

// describe fills the features OfPractice. It reads some of the others.
func (p *practice) describe(q *posed, x *values) {
	if own := q.onItem; own.Step > 0 {
		r, chance, attempts := p.items.Get(q.Item), q.chance, float32(own.Right)+float32(own.Wrong)
		x.set(ItemStrength, (float32(own.Right)-attempts*chance)/(attempts*chance*(1-chance)+skillPrior))
		x.set(ItemRecent, r.Recent)
		x.set(ItemStreak, signedLog(r.Streak))
		x.set(ItemPause, (&record{Step: own.Step, Time: r.Time}).pause(q.Time))
		x.set(ItemLag, log1p(r.Lag))
		r.Traces.describe(x, ItemWrongTrace, 1, p.history.All.Step+1-own.Step)
	}
	skills := q.recorded
	for _, skill := range skills {
		r, share := p.skills.View(skill, new(skillPractice)), 1/float32(len(skills))
		x.add(SkillRecent12, share, r.Slow)
		x.add(SkillLastResidual, share, r.Last)
		x.add(SkillLastGap, share, r.LastGap)
		r.Traces.describe(x, SkillWrongTrace, share, p.answersSince(skill))
	}
	if q.inRun {
		x.set(RunLength, log1p(p.Run.Answers))
		x.set(RunStrength, p.Run.strength(skillPrior))
	}
	if p.continuesSession(q) {
		x.set(SessionLength, log1p(p.Session.Answers))
		x.set(SessionStrength, p.Session.strength(prior))
	}
	x.set(FreshStrength, p.Fresh.strength(prior))
	x.set(Pace, p.Pace)

	// A network is slow to learn a product, so each slope comes both alone and times what it is a slope on.
	for i, on := range [...]Feature{onLast: LastResidual, onSecondLast: SecondLastResidual, onStrength: Strength} {
		slope := ItemSlopeOnLast + Feature(i)
		x.set(slope, q.item.Slopes[i])
		x.set(LastTimesSlope+Feature(i), x[slope]*x[on])
	}
}

func (p *practice) undo(q Question, original tracker) {
	from := original.(*practice)
	p.practiceTotals = from.practiceTotals
	for _, skill := range recordedSkills(q) {
		p.skills.Undo(skill, &from.skills)
	}
	p.items.Undo(q.Item, &from.items)
}

func (p *practice) save(saved []byte) []byte {
	return p.items.Append(p.skills.Append(state.Append(saved, p.practiceTotals)))
}

func (p *practice) load(r *state.Reader) {
	e := p.history.easiness
	state.Read(r, &p.practiceTotals)
	r.Require(p.Run.sound() && p.Session.sound() && p.Fresh.sound() && finite(p.Pace))
	p.skills.Read(r, datasets.None, int32(len(e.Skills)), func(s skillPractice) bool { return finite(s.Slow, s.Last, s.LastGap) && s.Traces.sound() })
	p.items.Read(r, 0, int32(len(e.Items)), func(i itemPractice) bool {
		return finite(i.Recent) && i.Lag >= 0 && !math.IsNaN(i.Time) && i.Traces.sound()
	})
}
