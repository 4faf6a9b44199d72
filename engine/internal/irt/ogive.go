package irt

import (
	"math"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// ogive is an item of one dimension without asymptotes. A log may have millions, with a few answers each,
// so this file has closed forms of what update.go does for any item.
type ogive struct{ slope, intercept float64 }

// hasOgives also vouches for a positive slope.
func (d *design) hasOgives() bool { return d.dims() == 1 && !d.guess && !d.signed }

func (x item) ogive() ogive { return ogive{x[0], x[1]} }

func (o ogive) logit(ability float64) float64 { return o.slope*ability + o.intercept }

// odds returns the odds on a right answer at the first of some evenly spaced abilities, and their ratio from one to the next.
func (o ogive) odds(abilities []float64) (first, ratio float64) {
	step := abilities[min(1, len(abilities)-1)] - abilities[0]
	return numeric.OddsAgainst(-o.logit(abilities[0])), numeric.OddsAgainst(-o.slope * step)
}

// bend is the derivatives of an ogive's expected log-likelihood.
type bend struct {
	bySlope, byIntercept     float64
	slopes, both, intercepts float64 // the information
}

func (o ogive) bend(e *evidence, abilities []float64) bend {
	b := bend{bySlope: e.moments[0], byIntercept: e.moments[1]}
	if len(abilities) == 0 {
		return b
	}
	odds, ratio := o.odds(abilities)
	for node, asked := range e.asked[:len(abilities)] {
		ability, wrong := abilities[node], 1/(1+odds)
		right := asked * odds * wrong
		weight := right * wrong
		b.bySlope, b.byIntercept = b.bySlope-right*ability, b.byIntercept-right
		b.slopes, b.both, b.intercepts = b.slopes+weight*ability*ability, b.both+weight*ability, b.intercepts+weight
		odds *= ratio
	}
	return b
}

// leastGain bounds from below what a step adds to the expected log-likelihood. Where a
// logit moves by d, its information grows at most by a factor of exp(d).
func (b bend) leastGain(step ogive, abilities []float64) float64 {
	const furthest = 1.79 // up to here, (exp(d) - 1 - d) / d² is below 0.5 + 0.28 d
	d := max(math.Abs(step.logit(abilities[0])), math.Abs(step.logit(abilities[len(abilities)-1])))
	if d > furthest {
		return math.Inf(-1)
	}
	squares := b.slopes*step.slope*step.slope + 2*b.both*step.slope*step.intercept + b.intercepts*step.intercept*step.intercept
	return b.bySlope*step.slope + b.byIntercept*step.intercept - (0.5+0.28*d)*squares
}

// updateOgive takes the step of updateItem if that stays off the limits and is sure to gain, and reports whether it did.
func (f *gridFit) updateOgive(i int, x item, e *evidence) bool {
	if len(e.asked) == 0 {
		return false
	}
	abilities := part(f.abilities[0], e.window)
	b, onSlope, onIntercept := x.ogive().bend(e, abilities), f.prior(i, x, 0), f.prior(i, x, 1)
	bySlope, byIntercept := b.bySlope+onSlope.slope, b.byIntercept+onIntercept.slope
	ofSlope, ofIntercept := b.slopes+onSlope.curvature, b.intercepts+onIntercept.curvature
	step := ogive{0, byIntercept / damped(ofIntercept)}
	if !f.oneSlope {
		inverse := 1 / (damped(ofSlope)*damped(ofIntercept) - b.both*b.both)
		step = ogive{(damped(ofIntercept)*bySlope - b.both*byIntercept) * inverse, (damped(ofSlope)*byIntercept - b.both*bySlope) * inverse}
	}
	longest, logPrior := max(math.Abs(step.slope), math.Abs(step.intercept)), onSlope.value+onIntercept.value
	moved := [curveWidth]float64{x[0] + step.slope, x[1] + step.intercept}
	if !(longest <= 1) || moved[0] != slopes.Clamp(moved[0]) || moved[1] != intercepts.Clamp(moved[1]) {
		return false
	}
	if longest > safeStep && b.leastGain(step, abilities)+f.prior(i, moved[:], 0).value+f.prior(i, moved[:], 1).value < logPrior {
		return false
	}
	x[0], x[1] = moved[0], moved[1]
	f.byItem[i] = itemResult{logPrior, bySlope - b.both*step.intercept, ofSlope}
	return true
}

// ogiveCovariance is ownCovariance for an item whose slope and intercept are both off their limits.
func (f *gridFit) ogiveCovariance(i int, x item, e *evidence) (c covariance) {
	b := x.ogive().bend(e, part(f.abilities[0], e.window))
	ofSlope, ofIntercept := b.slopes+f.prior(i, x, 0).curvature, b.intercepts+f.prior(i, x, 1).curvature
	if determinant := ofSlope*ofIntercept - b.both*b.both; determinant > 0 {
		c[0][0], c[0][1], c[1][0], c[1][1] = ofIntercept/determinant, -b.both/determinant, -b.both/determinant, ofSlope/determinant
	}
	return c
}
