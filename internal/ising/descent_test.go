package ising

import (
	"errors"
	"math"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

// At the top, an edge's slope equals its penalty, and no other pair's exceeds it. The slopes are written out plainly.
func TestTheFitIsOptimalForEveryPair(t *testing.T) {
	const n, penalty = 70, 1.5
	for _, answers := range []int{n, 20} {
		log := simulate.IRT{Students: 400, Items: n, Answers: answers, Parameters: 2, Dims: 1, Seed: 1}.Simulate().Log
		o, err := observe(log, model.PerItem, n)
		fittest.Check(t, err)
		p := newProblem(t.Context(), o, Options{Penalty: penalty})
		if !p.solve() {
			t.Fatal("the fit did not converge")
		}
		var slopes, together [n][n]float64
		for s := range log.Students {
			nodes, on := o.nodes[o.starts[s]:o.starts[s+1]], o.on[o.starts[s]:]
			centred := func(k int) float64 { return float64(numeric.Bit(on[k])) - p.means[nodes[k]] }
			for k, i := range nodes {
				logit := p.weights[i*n+i]
				for l, j := range nodes {
					logit += float64(numeric.Bit(i != j)) * p.weights[i*n+j] * centred(l)
				}
				for l, j := range nodes {
					slopes[i][j] += (float64(numeric.Bit(on[k])) - model.Logistic(logit)) * centred(l)
					together[i][j]++
				}
			}
		}
		for i, a := range p.means {
			for j, b := range p.means[:i] {
				weight, limit := p.weights[i*n+j], penalty*math.Sqrt(together[i][j]*a*(1-a)*b*(1-b))
				slope := (slopes[i][j]+slopes[j][i])/2 - ridge*weight
				if weight != 0 {
					fittest.Near(t, "an edge's slope", slope, math.Copysign(limit, weight), 0.01)
				} else {
					fittest.Near(t, "the slope without an edge", slope, 0, limit+0.01)
				}
			}
		}
	}
}

func TestTooManyEdgesAreRefusedUpFront(t *testing.T) {
	log := simulate.IRT{Students: 30, Items: 700, Answers: 700, Parameters: 1, Dims: 1, Seed: 1}.Simulate().Log
	_, err := Fit(t.Context(), log, Options{Nodes: 700})
	if setting, is := errors.AsType[*model.SettingError](err); !is || setting.Name != "penalty" {
		t.Errorf("got %v", err)
	}
}
