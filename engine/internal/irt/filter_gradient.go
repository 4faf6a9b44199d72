package irt

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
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
	steps   []step
	lessons []lesson  // by step
	gains   []float64 // [step, dimension]
	pull    []float64 // the derivatives by a gain

	met   []int32 // the dimensions of the student's items; the others never matter
	place []int32 // by dimension: where it is in met
	axes  []int32
}

// step is what the filter does with an answer. Within a bundle, all answers are scored before any is learnt from.
type step struct {
	answer         int32 // within the history
	scored, learnt bool
}

// plan sets the steps for so many answers. bundled is as in datasets.Log.
func (t *tape) plan(answers int32, bundled []bool) {
	t.steps = t.steps[:0]
	for first, end := int32(0), int32(0); first < answers; first = end {
		for end = first + 1; end < answers && bundled != nil && bundled[end]; end++ {
			t.steps = append(t.steps, step{answer: end, scored: true})
		}
		for a := first; a < end; a++ {
			t.steps = append(t.steps, step{answer: a, scored: a == first, learnt: true})
		}
	}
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
	var bundled []bool
	if log.Bundled != nil {
		bundled = log.Bundled[first:end]
	}
	t.plan(int32(len(items)), bundled)
	n, product := len(t.met), 1.0
	t.lessons, t.gains = t.lessons[:0], optim.Resize(t.gains, n*len(t.steps))
	for k, s := range t.steps {
		i, gain := items[s.answer], t.gains[k*n:][:n]
		if t.lessons = append(t.lessons, t.lesson(t.axesOf(l, i), l.item(at.items, int(i)), correct[s.answer], gain)); s.learnt {
			t.move(&t.lessons[k], gain, at.drift, 1)
		}
		if s.scored {
			product *= t.lessons[k].chance
		}
		if product < 1e-100 {
			logLikelihood, product = logLikelihood+math.Log(product), 1
		}
	}

	t.adjoint, t.pull = belief{optim.Resize(t.adjoint.mean, n), optim.Resize(t.adjoint.covariance, n*n)}, optim.Resize(t.pull, n)
	for k, s := range slices.Backward(t.steps) {
		i, gain := items[s.answer], t.gains[k*n:][:n]
		if s.learnt {
			for j := range n {
				gradient.drift += 2 * at.drift * t.adjoint.covariance[j*n+j]
			}
			t.move(&t.lessons[k], gain, at.drift, -1)
		}
		t.back(s, &t.lessons[k], gain, t.axesOf(l, i), l.item(at.items, int(i)), l.item(gradient.items, int(i)), correct[s.answer])
	}
	t.backToPopulation(&at.population, &gradient.population)
	return logLikelihood + math.Log(product)
}

// backToPopulation is the reverse of reset.
func (t *tape) backToPopulation(at, gradient *population) {
	n := len(t.met)
	for j, axis := range t.met {
		_, spread := at.group.of(int(axis))
		bySpread := t.adjoint.covariance[j*n+j] * spread
		for k := range n * numeric.Bit(at.links != nil) {
			_, otherSpread := at.group.of(int(t.met[k]))
			pull := float64(numeric.Bit(j != k)) * t.adjoint.covariance[j*n+k] * at.links[t.met[k]] * otherSpread
			gradient.links[axis] += 2 * pull * spread
			bySpread += pull * at.links[axis]
		}
		if at.group != nil {
			gradient.group[2*axis] += t.adjoint.mean[j]
			gradient.group[2*axis+1] += 2 * bySpread
		}
	}
}

// back is the reverse of a step, at the belief before it. It adds to the gradient of the item.
func (t *tape) back(s step, l *lesson, gain []float64, axes []int32, x, gradient item, correct bool) {
	n, flat, scored, learnt := len(gain), l.flattening, float64(numeric.Bit(s.scored)), float64(numeric.Bit(s.learnt))
	first, second, third := l.derivatives()
	for j := range t.pull {
		t.pull[j] = dot(rowOf(t.adjoint.covariance, n, int32(j)), gain)
	}
	// The derivatives by the factors of the moves of the mean and of the covariance, and by what they come from.
	byShift, byShrink := learnt*dot(t.adjoint.mean, gain), learnt*dot(t.pull, gain)
	byLogit := scored*first + byShift*flat*second + byShrink*flat*flat*third
	byFlat := byLogit*l.mean + byShift*first + 2*byShrink*flat*second
	byMean, byVariance := byLogit*flat, -byFlat*flat*flat*flat*math.Pi/16
	byKnew := byShift*flat + byShrink*flat*flat*(1-2*l.knew)

	for j := range t.pull {
		t.pull[j] = learnt * (2*flat*flat*second*t.pull[j] + flat*first*t.adjoint.mean[j])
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
	scale := float64(2*numeric.Bit(correct)-1) / l.chance
	rest := gradient[len(axes):]
	rest[0] += byMean
	rest[1] += scale * l.lacks * (scored - byKnew*l.knew)
	rest[2] -= scale * l.knows * (scored + byKnew*(1-l.knew))
}
