package engine_test

import (
	"testing"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
	"github.com/knowtrace/knowtrace/engine/model"
)

var (
	classroom, logOf, questionOf = enginetest.Classroom, enginetest.Log, enginetest.Question
	fit, predict, encode         = enginetest.Fit, enginetest.Predict, enginetest.Encode
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// quickSettings shrinks a network to odd sizes and a short run.
func quickSettings(t testing.TB, name string) model.Settings {
	settings := must(engine.Defaults(name))(t)
	if n := settings.Network; n != nil {
		n.Slots, n.KeyDim, n.ValueDim, n.Hidden = min(n.Slots, 5), min(n.KeyDim, 9), min(n.ValueDim, 19), 17
		n.Heads = min(n.Heads, 2)
		n.Epochs, n.Batch, n.Window, n.Rate = 6, 8, 30, 0.02
	}
	return settings
}

// TestConformance holds every row of the table of models to the same contract.
func TestConformance(t *testing.T) {
	for _, kind := range engine.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			enginetest.Conform(t, quickSettings(t, kind.Name))
		})
	}
}
