package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// population is what is known of abilities before any answer, and how they move.
type population struct {
	// links is each dimension's correlation with one general ability, so that two
	// dimensions correlate by the product of theirs. It is nil if they are independent.
	links []float64
	drift float64 // the standard deviation of the change in ability after each answer
	group group
}

// belief is a normal distribution of abilities. After each answer it is replaced by
// the normal with the posterior's mean and covariance (assumed density filtering).
type belief struct {
	mean, covariance []float64
}

// reset starts the belief over these dimensions of a population.
func (b *belief) reset(p *population, dims []int32) {
	n := len(dims)
	b.mean, b.covariance = optim.Resize(b.mean, n), optim.Resize(b.covariance, n*n)
	for j, axis := range dims {
		for k := range len(dims) * numeric.Bit(p.links != nil) {
			b.covariance[j*n+k] = p.links[axis] * p.links[dims[k]]
		}
		b.covariance[j*n+j] = 1
	}
	for j := range n * numeric.Bit(p.group != nil) {
		mean, spread := p.group.of(int(dims[j]))
		b.mean[j] = mean
		for k := range n {
			b.covariance[j*n+k] *= spread
			b.covariance[k*n+j] *= spread
		}
	}
}

func rowOf(matrix []float64, n int, row int32) []float64 { return matrix[int(row)*n:][:n] }

// outlook is an item's logit under a belief.
type outlook struct {
	mean, flattening float64
	knows, lacks     float64 // the logistic of their product, and 1 minus it
}

func (b *belief) outlook(axes []int32, x item) outlook {
	mean, variance := x.intercept(), 0.0
	for j, axis := range axes {
		if x[j] == 0 {
			continue
		}
		mean += x[j] * b.mean[axis]
		row := rowOf(b.covariance, len(b.mean), axis)
		for k, other := range axes {
			variance += x[j] * x[k] * row[other]
		}
	}
	o := outlook{mean: mean, flattening: flattening(math.Abs(variance))} // only rounding makes it negative
	odds := math.Exp(max(-300, min(300, -o.flattening*mean)))
	o.knows = 1 / (1 + odds)
	o.lacks = odds * o.knows
	return o
}

// lesson is what one answer teaches.
type lesson struct {
	outlook
	chance float64 // of the outcome
	knew   float64 // the chance of knowing, given the outcome
}

// derivatives returns the first three of the log chance, by the flattened logit.
func (l *lesson) derivatives() (first, second, third float64) {
	after, before := l.knew*(1-l.knew), l.knows*l.lacks
	return l.knew - l.knows, after - before, after*(1-2*l.knew) - before*(1-2*l.knows)
}

// observe updates the belief. It sets gain to the covariance of the abilities with the logit.
func (b *belief) observe(axes []int32, x item, correct bool, drift float64, gain []float64) {
	l := b.lesson(axes, x, correct, gain)
	b.move(&l, gain, drift, 1)
}

// lesson is observe without the update.
func (b *belief) lesson(axes []int32, x item, correct bool, gain []float64) lesson {
	l := lesson{outlook: b.outlook(axes, x)}
	low, high := x.chances(correct)
	l.chance = low*l.lacks + high*l.knows
	l.knew = high * l.knows / l.chance
	clear(gain)
	for j, axis := range axes {
		addScaled(gain, x[j], rowOf(b.covariance, len(gain), axis))
	}
	return l
}

// move applies a lesson if the sign is 1, and takes it back if it is -1.
func (b *belief) move(l *lesson, gain []float64, drift, sign float64) {
	first, second, _ := l.derivatives()
	addScaled(b.mean, sign*l.flattening*first, gain)
	for j, g := range gain {
		row := rowOf(b.covariance, len(gain), int32(j))
		addScaled(row, sign*l.flattening*l.flattening*second*g, gain)
		row[j] += sign * drift * drift
	}
}

// shortRow is the length up to which a plain loop beats a call of a vector routine.
const shortRow = 4

func addScaled(to []float64, scale float64, from []float64) {
	if len(to) > shortRow {
		floats.AddScaled(to, scale, from)
		return
	}
	for i := range to {
		to[i] += scale * from[i]
	}
}

func dot(a, b []float64) (sum float64) {
	if len(a) > shortRow {
		return floats.Dot(a, b)
	}
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
