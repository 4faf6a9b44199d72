package logistic

import (
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/optim"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func TestTradesReachTheSameTopSooner(t *testing.T) {
	job, _ := fittest.Job(t, simulate.IRT{Students: 500, Items: 40, Answers: 40, Parameters: 1, Dims: 5, Seed: 1}.Simulate().Log, Defaults)
	for _, features := range []Features{AFM, PFA, BestLR} {
		l, stop := newLayout(features, job.Shape), model.Stopping{Iterations: 5000, Tolerance: 1e-10}
		plain, traded := &Model{layout: l, weights: make([]float64, l.size())}, make([]float64, l.size())
		r, err := newRegression(t.Context(), job, plain)
		fittest.Check(t, err)
		objective := optim.LBFGS{Evaluate: r.evaluate, Curvature: r.curvature(), Progress: job.Progress}
		slow, err := objective.Maximise(t.Context(), plain.weights, stop)
		fittest.Check(t, err)
		objective, x := newTrades(job.Train, l).added(objective, r, traded)
		quick, err := objective.Maximise(t.Context(), x, stop)
		fittest.Check(t, err)
		fittest.AllNear(t, "weight", traded, plain.weights, 1e-3)
		if quick.Iterations >= slow.Iterations {
			t.Errorf("%d terms: %d iterations with trades, %d without", len(features), quick.Iterations, slow.Iterations)
		}
	}
}
