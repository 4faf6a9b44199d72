package optim

import (
	"math"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
)

func TestSolve(t *testing.T) {
	unread := math.NaN()
	b := []float64{14, 21, 26} // the matrix times 1, 2, 3
	if !Solve([]float64{4, unread, unread, 2, 5, unread, 2, 3, 6}, b) {
		t.Fatal("a positive definite matrix was refused")
	}
	fittest.AllNear(t, "unknown", b, []float64{1, 2, 3}, 1e-12)
	if Solve([]float64{1, 2, 2, 1}, []float64{1, 1}) {
		t.Error("an indefinite matrix was accepted")
	}
}

// crawl nears 1 in each unknown as slowly as EM does with most of the information missing.
type crawl struct{ last []float64 }

var rates = []float64{0.999, 0.99, 0.5}

func (c *crawl) Step(x, next []float64) (objective float64) {
	c.last = append(c.last[:0], x...)
	for i, rate := range rates {
		next[i], objective = 1+rate*(x[i]-1), objective-(1-rate)*(x[i]-1)*(x[i]-1)
	}
	return objective
}

func (*crawl) Project(x []float64) { x[2] = min(x[2], 1) }

func TestEMIsAccelerated(t *testing.T) {
	x, c := make([]float64, 3), &crawl{}
	result, err := new(EM).Maximise(t.Context(), c, x, model.Stopping{Iterations: 30, Tolerance: 1e-12})
	if err != nil || !result.Converged {
		t.Fatalf("got %+v, %v", result, err)
	}
	fittest.AllNear(t, "unknown", x, []float64{1, 1, 1}, 1e-4)
	fittest.AllNear(t, "the last step's unknown", c.last, x, 0)

	if result, _ := new(EM).Maximise(t.Context(), c, make([]float64, 3), model.Stopping{Iterations: 2, Tolerance: 1e-12}); result.Converged {
		t.Error("two iterations are said to converge")
	}
}

func TestSmoothFindsTheTop(t *testing.T) {
	smooth := LBFGS{Curvature: []float64{1e6, 1}, Progress: func(model.Progress) {}, Evaluate: func(x, gradient []float64) float64 {
		gradient[0], gradient[1] = -2e6*(x[0]-3), -math.Sinh(x[1]+2)
		return -1e6*(x[0]-3)*(x[0]-3) - math.Cosh(x[1]+2)
	}}
	x := []float64{0, 0}
	result, err := smooth.Maximise(t.Context(), x, model.Stopping{Iterations: 100, Tolerance: 1e-10})
	fittest.Check(t, err)
	fittest.AllNear(t, "value", append(x, result.Objective), []float64{3, -2, -1}, 1e-5)
}
