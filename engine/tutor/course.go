package tutor

import (
	"cmp"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

// course is a student's way through the skills: all that advice needs of the order of a history. It grows with the skills met, not with the answers.
type course struct {
	counts
	skills state.Map[practice]
}

type counts struct {
	Answers uint32
	Waiting uint32 // answers since the student last met a skill
}

// practice is a skill that the student has met.
type practice struct {
	First, Last   uint32  // of its answers, by their places in the history
	Time, Mastery float64 // right after the last; without a clock, NaN and 0
}

// add notes the skills of the next answer.
func (c *course) add(skills []int32) {
	c.Waiting++
	for _, skill := range skills {
		p, met := c.skills.Find(skill)
		if !met {
			p.First, c.Waiting = c.Answers, 0
		}
		c.skills.Set(skill, practice{First: p.First, Last: c.Answers, Time: math.NaN()})
	}
	c.Answers++
}

// read notes where skills stand right after their last answer, so that advice can tell how far they have faded.
func (c *course) read(tracer model.Student, skills ...int32) {
	now := tracer.LastTime()
	if math.IsNaN(now) {
		return
	}
	mastery := make([]float64, len(skills))
	tracer.Mastery(skills, mastery)
	for i, skill := range skills {
		p := c.skills.Get(skill)
		p.Time, p.Mastery = now, mastery[i]
		c.skills.Set(skill, p)
	}
}

// met returns the skills that were met, the latest first.
func (c *course) met() []int32 {
	met := c.skills.IDs()
	slices.SortFunc(met, func(a, b int32) int {
		x, y := c.skills.Get(a), c.skills.Get(b)
		return cmp.Or(cmp.Compare(y.Last, x.Last), cmp.Compare(x.First, y.First), cmp.Compare(a, b))
	})
	return met
}

// replay has a blank tracer observe a history of a translated log. Where that has times, it stops at the last answer of each skill to read it.
func replay(tracer model.Student, log *datasets.Log, first, end int) *course {
	c, next := &course{}, first
	for a := first; a < end; a++ {
		c.add(log.SkillsOf(a))
	}
	if log.Time != nil {
		for _, skill := range slices.Backward(c.met()) {
			if after := first + int(c.skills.Get(skill).Last) + 1; next < after {
				tracer.Replay(log, next, after)
				next = after
			}
			c.read(tracer, skill)
		}
	}
	if next < end {
		tracer.Replay(log, next, end)
	}
	return c
}

func (c *course) save(saved []byte) []byte {
	return c.skills.Append(state.Append(saved, c.counts))
}

// load is the inverse of save, for a model with so many skills.
func (c *course) load(r *state.Reader, skills int) {
	state.Read(r, &c.counts)
	r.Require(c.Answers <= math.MaxInt32 && c.Waiting <= c.Answers)
	c.skills.Read(r, 0, int32(skills), func(p practice) bool {
		return !(math.Abs(p.Time) > state.MostSeconds) && p.Mastery >= 0 && p.Mastery <= 1
	})
}
