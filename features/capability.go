package features

import (
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/state"
)

// Interval is the number of answers after which a student's group is decided anew.
const Interval = 20

// tally counts a student's answers on one skill.
type tally struct {
	Right, Wrong int32
}

// value is the element of the capability vector: the share right minus the share wrong (equations 1 to 3).
func (t tally) value() float64 {
	return float64(t.Right-t.Wrong) / float64(max(t.Right+t.Wrong, 1))
}

func (t tally) sound() bool { return t.Right >= 0 && t.Wrong >= 0 }

func (t tally) with(correct bool) tally {
	right := int32(numeric.Bit(correct)) // a branch on an outcome is often mispredicted
	return tally{t.Right + right, t.Wrong + 1 - right}
}

// capability is a student's sparse capability vector. Its products with the centroids
// are kept up to date, so an answer costs the same however many skills there are.
type capability struct {
	groups  *Groups
	tallies state.Map[tally]
	standing
}

type standing struct {
	Products [clusters]float64
	Answers  int32 // in the current interval
	Group    uint8
}

func (c *capability) reset() {
	c.tallies.Reset()
	c.standing = standing{Group: FirstGroup}
}

func (c *capability) observe(q *posed, outcome Outcome) {
	for _, skill := range q.Skills {
		t := c.tallies.Edit(skill)
		before := t.value()
		*t = t.with(outcome.Correct)
		c.groups.addProducts(&c.Products, skill, t.value()-before)
	}
	if c.Answers++; c.Answers == Interval {
		c.Answers = 0
		c.Group = c.groups.nearest(&c.Products)
	}
}

func (c *capability) undo(q Question, original tracker) {
	from := original.(*capability)
	c.standing = from.standing
	for _, skill := range q.Skills {
		c.tallies.Undo(skill, &from.tallies)
	}
}

func (c *capability) save(saved []byte) []byte {
	return c.tallies.Append(state.Append(saved, c.standing))
}

func (c *capability) load(r *state.Reader) {
	state.Read(r, &c.standing)
	r.Require(c.Group < GroupCount && c.Answers >= 0 && c.Answers < Interval)
	for _, product := range c.Products {
		r.Require(finite(float32(product)))
	}
	c.tallies.Read(r, 0, int32(len(c.groups.values)/clusters), tally.sound)
}

// leak is Set.LeakGroups, for the honest groups of the whole history that c has observed.
func (c *capability) leak(byAnswer []uint8) {
	last := c.groups.nearest(&c.Products)
	for a := range byAnswer {
		if byAnswer[a] = last; a-a%Interval+Interval < len(byAnswer) {
			byAnswer[a] = byAnswer[a-a%Interval+Interval]
		}
	}
}
