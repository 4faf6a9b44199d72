package ops_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// register returns the default settings of a network, which it registers unless an earlier run of the test did.
func register(t *testing.T, name string, build func(graph.Sizes, model.Network) graph.Network) model.Settings {
	t.Helper()
	if settings, err := engine.Defaults(name); err == nil {
		return settings
	}
	defaults := model.Network{Hidden: 13, Optimizer: model.Adam, Rate: 0.02, Momentum: 0.9, Epochs: 4, Batch: 16, Window: 200}
	if err := engine.Register(neural.Kind(name, "a test", build, defaults)); err != nil {
		t.Fatal(err)
	}
	return register(t, name, build)
}

type unshifted struct{ *Elman }

func (n unshifted) Forward(in *graph.Inputs) graph.Outputs {
	x := ops.Lookup(n.Response, in.Responses().Bags).At(in.Responses().Row)
	return graph.Outputs{Logit: n.Output.Apply(ops.RNN(x, n.Recurrence, in.Windows))}
}

func TestFitRefusesANetworkWithoutShift(t *testing.T) {
	settings := register(t, "unshifted", func(s graph.Sizes, n model.Network) graph.Network { return unshifted{NewElman(s, n).(*Elman)} })
	answers, _ := datasets.Synthetic{Students: 40, Concepts: 1}.Simulate()
	_, _, err := engine.Fit(t.Context(), answers, settings, engine.Options{})
	if !errors.Is(err, ops.ErrLeak) || !strings.Contains(err.Error(), "Responses → Lookup(response) → RNN(recurrence) → MatMul(output.weights) → logit") {
		t.Errorf("got %v", err)
	}
}
