package tutor

import (
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

func TestProgressRisesToOne(t *testing.T) {
	log, _ := datasets.Synthetic{Students: 4 * blockStudents, Items: 6, Concepts: 2, Seed: 1}.Simulate()
	settings, _ := engine.Defaults("rasch")
	m, _, err := engine.Fit(t.Context(), log, settings, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	adviser, err := NewAdviser(m, DefaultRules())
	if err != nil {
		t.Fatal(err)
	}
	var shares []float64
	adviser.Progress = func(share float64) { shares = append(shares, share) }
	if err := adviser.Each(t.Context(), log, model.Compute{}, func(Recommendation) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if err := (Trace{Model: m, Progress: adviser.Progress}).Each(t.Context(), log, func(Reading) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if want := slices.Repeat([]float64{0.25, 0.5, 0.75, 1}, 2); !slices.Equal(shares, want) {
		t.Errorf("heard %v, want %v", shares, want)
	}
}
