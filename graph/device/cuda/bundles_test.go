//go:build gpu

package cuda_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/internal/testnetwork"
)

var registerMixed = sync.OnceValue(func() error {
	return engine.Register(neural.Kind("mixed", "a test", func(s graph.Sizes, _ model.Network) graph.Network { return testnetwork.NewMixed(s) },
		model.Network{Hidden: 7, Optimizer: model.SGD, Rate: 0.1, Momentum: 0.9, Clip: 0.1, Epochs: 2, Batch: 4, Window: 20}))
})

// bundledAnswers has side columns and short bundles. A long history also has one bundle that is longer than a piece of bulk prediction.
func bundledAnswers(seed uint64, students, longest int) *datasets.Log {
	answers, random := enginetest.Classroom(seed, students, longest), rand.New(rand.NewPCG(seed, 1))
	for i := range answers {
		a := &answers[i]
		if a.Bundle = fmt.Sprint(i / 3); longest > 140 && i >= 5 && i < 140 {
			a.Bundle = "exam"
		}
		a.Before = []datasets.Value{datasets.Category("mode", fmt.Sprint(random.IntN(3)))}
		a.After = []datasets.Value{datasets.Number("seconds", random.ExpFloat64())}
	}
	return enginetest.Log(answers)
}

func TestBundlesAndSideColumns(t *testing.T) {
	if err := registerMixed(); err != nil {
		t.Fatal(err)
	}
	onCPU, onCard := model.Compute{}, model.Compute{Card: workingCards(t)[0]}
	for _, name := range []string{"dkt-lcirt", "lcirt-plus", "mixed"} {
		t.Run(name, func(t *testing.T) {
			settings := defaults(t, name)
			n := settings.Network
			n.Epochs, n.Patience, n.Batch, n.Window = 1, 0, 4, 16
			fit := func(on model.Compute) (*engine.Model, trained) {
				options := engine.Options{Valid: engine.Usable(settings, bundledAnswers(2, 3, 20)), Compute: on}
				m, _, err := engine.Fit(t.Context(), engine.Usable(settings, bundledAnswers(1, 14, 20)), settings, options)
				if err != nil {
					t.Fatal(err)
				}
				return m, trained{file: enginetest.Encode(t, m)}
			}
			m, want := fit(onCPU)
			_, got := fit(onCard)
			gotWeights := got.weights(t)
			for name, weights := range want.weights(t) {
				if off := relativeError(gotWeights[name], weights); !(off <= tolerance) {
					t.Errorf("%s is off by %.2g of its norm", name, off)
				}
			}
			if _, again := fit(onCard); !bytes.Equal(again.file, got.file) {
				t.Error("the same seed gave another model")
			}
			predict := func(on model.Compute) []float64 {
				p, err := m.Predict(t.Context(), bundledAnswers(3, 2, 150), on)
				if err != nil {
					t.Fatal(err)
				}
				return p.Probability
			}
			expectEach(t, "probability", predict(onCard), predict(onCPU))
		})
	}
}
