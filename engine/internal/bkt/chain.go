// Package bkt is Bayesian knowledge tracing, and its bridge to item response theory.
//
// Both follow two-state hidden Markov chains. BKT has a chain for each student and
// skill; the bridge has one for each student and item. Where students differ in their
// rate of learning, every chain is followed at each rate of a grid.
package bkt

import "github.com/knowtrace/knowtrace/engine/model"

// The places of the parameters of a chain, as in model.ChainNames.
const (
	prior = iota
	learn
	forget
	guess
	slip
	width
)

// states holds a number for each hidden state: without mastery, and with it.
type states struct{ no, yes float64 }

// tiny keeps probabilities from underflowing, so that no state is ever ruled out for good.
const tiny = 1e-200

// chain is how mastery starts and changes.
type chain struct{ prior, learn, forget float64 }

func (c chain) start() states { return states{1 - c.prior + tiny, c.prior + tiny} }

// advance returns the belief one step later.
func (c chain) advance(b states) states {
	return states{b.no*(1-c.learn) + b.yes*c.forget + tiny, b.no*c.learn + b.yes*(1-c.forget) + tiny}
}

// given returns the belief after an outcome that has these chances in the two states, and its chance overall.
func (b states) given(outcome states) (states, float64) {
	no, yes := b.no*outcome.no, b.yes*outcome.yes
	scale := 1 / (no + yes)
	return states{no * scale, yes * scale}, no + yes
}

// emission is the chances of a wrong answer in each state, and then of a right one.
type emission [2]states

func emissionOf(guess, slip float64) emission {
	guess, slip = model.Bound(guess), model.Bound(slip)
	return emission{{1 - guess, slip}, {guess, 1 - slip}}
}

// transitions is the expected counts of an E-step, by the state that they start from.
type transitions struct {
	first, stayed, moved states
}

func (t *transitions) add(other transitions) {
	t.first.add(other.first)
	t.stayed.add(other.stayed)
	t.moved.add(other.moved)
}

func (b *states) add(other states) { b.no, b.yes = b.no+other.no, b.yes+other.yes }

// share returns part / (part + rest), or the old value if there is no evidence.
func share(part, rest, old float64) float64 {
	if part+rest > 1e-100 {
		return part / (part + rest)
	}
	return old
}
