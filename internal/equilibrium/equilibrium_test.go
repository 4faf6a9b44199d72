package equilibrium

import (
	"math"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
)

func TestMatchesTheFiniteStepFormula(t *testing.T) {
	d := Paper()
	d.People, d.Items = 100, 30
	r, err := d.Run(t.Context(), model.Compute{Threads: 1})
	fittest.Check(t, err)
	for i, distance := range r.Distances {
		var gaps, surprises float64
		for pair, share := range r.shares[i] {
			learn, forget := r.learn[pair/d.Items], r.forget[pair%d.Items]
			gap := 0.8 * learn / (learn + forget) * math.Pow(1-learn-forget, float64(distance.Steps))
			right := 0.1 + 0.8*learn/(learn+forget) - gap
			gaps += gap * gap / 3000
			surprises += math.Pow(float64(share)-right, 2) / (right * (1 - right) / 1000) / 3000
		}
		fittest.Near(t, "the exact distance", distance.Exact, math.Sqrt(gaps), 1e-9)
		fittest.Near(t, "the simulated distance", distance.Simulated, math.Hypot(distance.Exact, distance.Noise), 0.001)
		fittest.Near(t, "the mean squared z-score", surprises, 1, 0.09)
	}
	threaded, err := d.Run(t.Context(), model.Compute{Threads: 3})
	fittest.Check(t, err)
	if !slices.Equal(threaded.Distances, r.Distances) || len(r.Figure().Panels) != 3 {
		t.Errorf("three threads give %v, one %v", threaded.Distances, r.Distances)
	}
}
