// Package irt is item response theory: Rasch, 2PL, 3PL and 4PL, their
// multidimensional form, and Rasch with an ability that drifts.
//
// Abilities are standard normal, unless the model was continued, and the chance of a right answer is
//
//	guess + (1 - guess - slip) logistic(loadings · ability + intercept).
//
// Ability is integrated out in one of two ways: on a grid, which is exact but grows
// with the power of the dimensions, or by a filter that keeps a normal belief.
package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/model"
)

// item is an item's loadings, then its intercept, guess and slip.
type item []float64

const afterLoadings = 3

func (x item) loadings() []float64 { return x[:len(x)-afterLoadings] }
func (x item) intercept() float64  { return x[len(x)-3] }
func (x item) guess() float64      { return x[len(x)-2] }
func (x item) slip() float64       { return x[len(x)-1] }

// chances returns the chance of an outcome at the lowest ability, and at the highest.
func (x item) chances(correct bool) (low, high float64) {
	if correct {
		return x.guess(), 1 - x.slip()
	}
	return 1 - x.guess(), x.slip()
}

// curve returns the item's curve along the direction of its loadings.
func (x item) curve() model.ItemCurve {
	var squares float64
	for _, loading := range x.loadings() {
		squares += loading * loading
	}
	length := max(math.Sqrt(squares), slopes.Least)
	return model.ItemCurve{Discrimination: length, Difficulty: -x.intercept() / length, Guess: x.guess(), Slip: x.slip()}
}

// layout places the parameters of all items in one vector.
type layout struct {
	all    []int32   // 0 to dims-1
	chosen [][]int32 // by item, the dimensions that it loads on; nil if every item loads on all
	starts []int     // by item
}

func newLayout(items, dims int, chosen [][]int32) *layout {
	l := &layout{all: make([]int32, dims), chosen: chosen, starts: make([]int, items+1)}
	for axis := range l.all {
		l.all[axis] = int32(axis)
	}
	for i := range items {
		l.starts[i+1] = l.starts[i] + len(l.axes(i)) + afterLoadings
	}
	return l
}

func (l *layout) dims() int  { return len(l.all) }
func (l *layout) count() int { return len(l.starts) - 1 }
func (l *layout) size() int  { return l.starts[l.count()] }

func (l *layout) item(x []float64, i int) item { return x[l.starts[i]:l.starts[i+1]] }

func (l *layout) axes(i int) []int32 {
	if l.chosen != nil {
		return l.chosen[i]
	}
	return l.all
}

// bank is the fitted items, and stand-ins for the items that training never saw.
type bank struct {
	*layout
	values   []float64
	typical  []float64 // an item on all dimensions for each skill, and a last one for no skill
	reversed []int32   // the items that findReversed marked, ascending
}

func (b *bank) skills() int { return len(b.typical)/(b.dims()+afterLoadings) - 1 }

func (b *bank) typicalOf(skill int) item {
	width := b.dims() + afterLoadings
	return b.typical[skill*width:][:width]
}

// find returns the item of a question. Without one it is the mean of the skills' typical items, in scratch.
func (b *bank) find(q model.Question, scratch item) ([]int32, item) {
	if q.Item >= 0 {
		return b.axes(int(q.Item)), b.item(b.values, int(q.Item))
	}
	if len(q.Skills) == 0 {
		return b.all, b.typicalOf(b.skills())
	}
	clear(scratch)
	for _, skill := range q.Skills {
		floats.AddScaled(scratch, 1/float64(len(q.Skills)), b.typicalOf(int(skill)))
	}
	return b.all, scratch
}

// newBank averages the items of each skill. The mean curve is flatter than the
// curve of the mean, by as much as the intercepts differ.
func newBank(l *layout, values []float64, itemSkills [][]int32, skills int) *bank {
	b := &bank{layout: l, values: values, typical: make([]float64, (skills+1)*(l.dims()+afterLoadings))}
	counts, squares := make([]float64, skills+1), make([]float64, skills+1)
	add := func(skill, i int) {
		x, sum := l.item(values, i), b.typicalOf(skill)
		for j, axis := range l.axes(i) {
			if l.chosen != nil && skill < skills {
				axis = int32(skill)
			}
			sum[axis] += x[j]
		}
		floats.Add(sum[l.dims():], x[len(x)-afterLoadings:])
		counts[skill]++
		squares[skill] += x.intercept() * x.intercept()
	}
	for i, own := range itemSkills {
		add(skills, i)
		for _, skill := range own {
			add(int(skill), i)
		}
	}
	for skill, count := range slices.Backward(counts) {
		mean := b.typicalOf(skill)
		if count == 0 {
			copy(mean, b.typicalOf(skills))
			continue
		}
		floats.Scale(1/count, mean)
		floats.Scale(flattening(squares[skill]/count-mean.intercept()*mean.intercept()), mean[:l.dims()+1])
	}
	return b
}

// flattening is MacKay's factor: the mean of logistic(z) over a normal z is near logistic(factor × mean).
func flattening(variance float64) float64 { return 1 / math.Sqrt(1+math.Pi/8*variance) }
