package bkt

import (
	"math"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// limits is the values that the parameters of a chain may take.
type limits struct {
	ranges  chainRanges
	ordered bool // guess + slip < 1
}

const mostErrors = 1 - margin // of guess + slip

func (l *limits) project(x []float64) {
	for i := range guess {
		x[i] = l.ranges[i].Clamp(x[i])
	}
	x[guess], x[slip] = l.errors(x[guess], x[slip], (x[guess]+1-x[slip])/2)
}

// errors returns a guess and a slip within the limits. If they would add up to too
// much, both states answer alike, and as near to the share right as they can.
func (l *limits) errors(g, s, right float64) (float64, float64) {
	g, s = l.ranges[guess].Clamp(g), l.ranges[slip].Clamp(s)
	if !l.ordered || g+s <= mostErrors {
		return g, s
	}
	g = l.ranges[guess].Clamp(mostErrors - l.ranges[slip].Clamp(mostErrors-right))
	return g, l.ranges[slip].Clamp(mostErrors - g)
}

// fitErrors is the M-step for a guess and a slip, from the expected counts of wrong and right answers.
func (l *limits) fitErrors(seen emission, oldGuess, oldSlip float64) (float64, float64) {
	wrong, right := seen[0], seen[1]
	return l.errors(share(right.no, wrong.no, oldGuess), share(wrong.yes, right.yes, oldSlip), share(right.no+right.yes, wrong.no+wrong.yes, oldGuess))
}

// fitChain is the M-step for prior, learn and forget.
func (l *limits) fitChain(t transitions, x, next []float64) {
	next[prior] = l.ranges[prior].Clamp(share(t.first.yes, t.first.no, x[prior]))
	next[learn] = l.ranges[learn].Clamp(share(t.moved.no, t.stayed.no, x[learn]))
	next[forget] = l.ranges[forget].Clamp(share(t.moved.yes, t.stayed.yes, x[forget]))
}

// touched reports whether a free parameter lies on a limit.
func (l *limits) touched(x []float64) bool {
	const near = margin
	for i, r := range l.ranges {
		if r.Free() && math.Min(x[i]-r.Least, r.Most-x[i]) < near {
			return true
		}
	}
	return l.ordered && x[guess]+x[slip] > mostErrors-near
}

// free counts the parameters among these that are not fixed.
func (l *limits) free(parameters ...int) (count int) {
	for _, i := range parameters {
		count += int(int32(numeric.Bit(l.ranges[i].Free())))
	}
	return count
}
