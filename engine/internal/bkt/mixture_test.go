package bkt

import (
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func TestFollowingFewerRatesFindsTheSamePosteriors(t *testing.T) {
	job, _ := fittest.Job(t, simulate.IRT{Students: 1, Items: 100, Answers: 5000, Parameters: 2, Dims: 1, Seed: 1}.Simulate().Log, BridgeDefaults)
	b := &Bridge{shares: slices.Repeat([]float64{1.0 / bridgeRates}, bridgeRates)}
	start := func() *mixture { return newMixture(t.Context(), job.Compute, b, 1, sortAnswers(job.Train, b, 0)) }
	var m *mixture
	for _, difficulty := range []float64{-2, -2.01, -5} { // the last moves the student far
		b.items = slices.Repeat([]float64{difficulty, usualGuess, usualSlip}, job.Shape.Items+1)
		b.setForgets()
		fresh := start()
		if m == nil {
			m = start()
		}
		m.findPosteriors()
		fresh.findPosteriors()
		fittest.Near(t, "the log-likelihood", m.logLikelihood, fresh.logLikelihood, 1e-8)
		fittest.AllNear(t, "rate", m.posteriors, fresh.posteriors, 1e-9)
		if m.live.End-m.live.First == bridgeRates {
			t.Errorf("at a difficulty of %v, all rates are followed", difficulty)
		}
	}
}
