// Package optim maximises likelihoods: by accelerated EM, or by L-BFGS from a gradient.
package optim

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/model"
)

// Result tells how an optimisation ended.
type Result struct {
	Objective  float64
	Iterations int
	Converged  bool
}

// Stepper is an EM algorithm.
type Stepper interface {
	// Step returns the objective at x, and sets next to the EM update of x.
	Step(x, next []float64) float64
	// Project moves x to a nearby point that the model allows.
	Project(x []float64)
}

// depth is the number of earlier steps that Anderson's method mixes.
const depth = 5

// EM runs a Stepper with Anderson's acceleration. A leap that lowers the objective
// gives way to a stretched EM step, and that to a plain one, so the objective
// never falls. The zero value is ready, and keeps its memory between runs.
type EM struct {
	Progress func(model.Progress) // may be nil

	next, trial, trialNext, residual []float64
	moves, changes                   [depth][]float64 // differences of successive updates, and of their residuals
	products                         [depth][depth]float64
	remembered                       int
}

// Maximise moves x to a local maximum. The last call of Step is at the final x.
func (e *EM) Maximise(ctx context.Context, s Stepper, x []float64, stop model.Stopping) (Result, error) {
	e.prepare(len(x))
	result, stretch, calm := Result{Objective: s.Step(x, e.next)}, 2.0, 0
	floats.SubTo(e.residual, e.next, x)
	for !result.Converged && result.Iterations < stop.Iterations && ctx.Err() == nil {
		var objective float64
		rises := func() bool {
			s.Project(e.trial)
			objective = s.Step(e.trial, e.trialNext)
			return objective >= result.Objective
		}
		switch {
		case e.leap() && rises():
		case e.remembered > 0 && e.stretch(x, stretch) && rises():
			stretch = min(2*stretch, 1024)
		default:
			stretch = max(2, stretch/4)
			e.stretch(x, 1)
			rises()
		}
		if calm++; objective-result.Objective >= stop.Tolerance {
			calm = 0
		}
		e.accept(x)
		result = Result{objective, result.Iterations + 1, calm == 2}
		if e.Progress != nil {
			e.Progress(progressOf(result.Iterations, stop))
		}
	}
	return result, ctx.Err()
}

func progressOf(iteration int, stop model.Stopping) model.Progress {
	return model.Progress{Round: iteration, Rounds: stop.Iterations, Share: float64(iteration) / float64(stop.Iterations)}
}

func (e *EM) prepare(n int) {
	for _, v := range []*[]float64{&e.next, &e.trial, &e.trialNext, &e.residual} {
		*v = Resize(*v, n)
	}
	for i := range depth {
		e.moves[i], e.changes[i] = Resize(e.moves[i], n), Resize(e.changes[i], n)
	}
	e.remembered = 0
}

// Resize returns n zeros, in the memory of v if that is large enough.
func Resize[T any](v []T, n int) []T {
	if n > cap(v) {
		return make([]T, n, max(n, 2*cap(v)))
	}
	clear(v[:n])
	return v[:n]
}

// stretch sets the trial to a multiple of the EM step.
func (e *EM) stretch(x []float64, times float64) bool {
	floats.AddScaledTo(e.trial, x, times, e.residual)
	return true
}

// leap sets the trial to the mixture of recent updates whose residual is least.
func (e *EM) leap() bool {
	n := min(e.remembered, depth)
	var matrix [depth * depth]float64
	var mixture [depth]float64
	for i := range n {
		copy(matrix[i*n:], e.products[i][:n])
		matrix[i*n+i] *= 1 + 1e-9
		mixture[i] = floats.Dot(e.changes[i], e.residual)
	}
	if n == 0 || !Solve(matrix[:n*n], mixture[:n]) {
		return false
	}
	copy(e.trial, e.next)
	for i, share := range mixture[:n] {
		floats.AddScaled(e.trial, -share, e.moves[i])
	}
	return model.Finite(e.trial)
}

// accept moves x to the trial.
func (e *EM) accept(x []float64) {
	slot := e.remembered % depth
	move, change := e.moves[slot], e.changes[slot]
	for i, value := range e.trial {
		residual := e.trialNext[i] - value
		move[i], change[i] = e.trialNext[i]-e.next[i], residual-e.residual[i]
		x[i], e.next[i], e.residual[i] = value, e.trialNext[i], residual
	}
	e.remembered++
	for i := range min(e.remembered, depth) {
		product := floats.Dot(change, e.changes[i])
		e.products[slot][i], e.products[i][slot] = product, product
	}
}
