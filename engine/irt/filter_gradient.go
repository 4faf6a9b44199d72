package irt

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/optim"
)

// filtered is all that a filter reads. A gradient has the same shape.
type filtered struct {
	items []float64
	population
}

// tape runs the filter over one history and back again, for the gradient of the log-likelihood.
// Going back it undoes each update, so it keeps no covariance for each answer.
type tape struct {
	belief
	adjoint belief // the derivatives of the later log chances by the belief
	lessons []lesson
	gains   []float64 // [answer, dimension]
	pull    []float64 // the derivatives by a gain

	met   []int32 // the dimensions of the student's items; the others never matter
	place []int32 // by dimension: where it is in met
	axes  []int32
}

func (t *tape) meet(l *layout, items []int32) {
	if l.chosen == nil {
		t.met = l.all
		return
	}
	t.place, t.met = slices.Grow(t.place[:0], l.dims())[:l.dims()], t.met[:0]
	for _, i := range items {
		for _, axis := range l.chosen[i] {
			if at := int(t.place[axis]); at >= len(t.met) || t.met[at] != axis {
				t.place[axis], t.met = int32(len(t.met)), append(t.met, axis)
			}
		}
	}
}

func (t *tape) axesOf(l *layout, i int32) []int32 {
	if l.chosen == nil {
		return l.all
	}
	t.axes = t.axes[:0]
	for _, axis := range l.chosen[i] {
		t.axes = append(t.axes, t.place[axis])
	}
	return t.axes
}

// run returns the log-likelihood of a student's answers, and adds its gradient.
func (t *tape) run(l *layout, at, gradient *filtered, log *datasets.Log, student int) (logLikelihood float64) {
	first, end := log.History(student)
	items, correct := log.Item[first:end], log.Correct[first:end]
	t.meet(l, items)
	t.reset(&at.population, t.met)
	n, product := len(t.met), 1.0
	t.lessons, t.gains = t.lessons[:0], optim.Resize(t.gains, n*len(items))
	for step, i := range items {
		t.lessons = append(t.lessons, t.observe(t.axesOf(l, i), l.item(at.items, int(i)), correct[step], at.drift, t.gains[step*n:][:n]))
		if product *= t.lessons[step].chance; product < 1e-100 {
			logLikelihood, product = logLikelihood+math.Log(product), 1
		}
	}

	t.adjoint, t.pull = belief{optim.Resize(t.adjoint.mean, n), optim.Resize(t.adjoint.covariance, n*n)}, optim.Resize(t.pull, n)
	for step, i := range slices.Backward(items) {
		for j := range n {
			gradient.drift += 2 * at.drift * t.adjoint.covariance[j*n+j]
		}
		gain := t.gains[step*n:][:n]
		t.move(&t.lessons[step], gain, at.drift, -1)
		t.back(&t.lessons[step], gain, t.axesOf(l, i), l.item(at.items, int(i)), l.item(gradient.items, int(i)), correct[step])
	}
	for j := range n * bit(at.links != nil) {
		for k, other := range t.met {
			gradient.links[t.met[j]] += float64(2*bit(j != k)) * t.adjoint.covariance[j*n+k] * at.links[other]
		}
	}
	return logLikelihood + math.Log(product)
}

// back is the reverse of belief.observe, at the belief before the answer. It adds to the gradient of the item.
func (t *tape) back(l *lesson, gain []float64, axes []int32, x, gradient item, correct bool) {
	n, flat := len(gain), l.flattening
	first, second, third := l.derivatives()
	for j := range t.pull {
		t.pull[j] = dot(rowOf(t.adjoint.covariance, n, int32(j)), gain)
	}
	// The derivatives by the factors of the moves of the mean and of the covariance, and by what they come from.
	byShift, byShrink := dot(t.adjoint.mean, gain), dot(t.pull, gain)
	byLogit := first + byShift*flat*second + byShrink*flat*flat*third
	byFlat := byLogit*l.mean + byShift*first + 2*byShrink*flat*second
	byMean, byVariance := byLogit*flat, -byFlat*flat*flat*flat*math.Pi/16
	byKnew := byShift*flat + byShrink*flat*flat*(1-2*l.knew)

	for j := range t.pull {
		t.pull[j] = 2*flat*flat*second*t.pull[j] + flat*first*t.adjoint.mean[j]
	}
	for j, axis := range axes {
		t.pull[axis] += byVariance * x[j]
	}
	for j, axis := range axes {
		gradient[j] += byVariance*gain[axis] + byMean*t.mean[axis] + dot(rowOf(t.covariance, n, axis), t.pull)
		t.adjoint.mean[axis] += byMean * x[j]
		for k, pull := range t.pull {
			t.adjoint.covariance[int(axis)*n+k] += x[j] * pull / 2
			t.adjoint.covariance[k*n+int(axis)] += x[j] * pull / 2
		}
	}
	scale := float64(2*bit(correct)-1) / l.chance
	rest := gradient[len(axes):]
	rest[0] += byMean
	rest[1] += scale * l.lacks * (1 - byKnew*l.knew)
	rest[2] -= scale * l.knows * (1 + byKnew*(1-l.knew))
}
