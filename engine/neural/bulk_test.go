package neural_test

import (
	"reflect"
	"testing"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
)

// cardOnCPU makes a model take the paths that it takes on a card. Its devices have only the methods that a card's have.
type cardOnCPU struct{}

func (cardOnCPU) Name() string                 { return "the CPU" }
func (cardOnCPU) Open() (device.Device, error) { return struct{ device.Device }{cpu.New(1)}, nil }

func TestPredictionsDoNotDependOnTheBlocks(t *testing.T) {
	answers := enginetest.Classroom(2, 400, 350) // several blocks on either device
	for a := range answers[:2000] {
		answers[a].Bundle = string(rune('a' + a/3%2))
	}
	log := enginetest.Log(answers)
	for _, name := range []string{"lcirt-plus", "dkt-lcirt"} {
		settings, err := engine.Defaults(name)
		if err != nil {
			t.Fatal(err)
		}
		n := settings.Network
		n.Epochs, n.Hidden, n.KeyDim, n.ValueDim, n.Slots = 1, 8, 8, 8, 4
		m := enginetest.Fit(t, settings, enginetest.Classroom(1, 60, 100), 1)
		var whole engine.Predictions // in one block
		for i, on := range []model.Compute{{Threads: 1, Card: cardOnCPU{}}, {Threads: 1}, {Threads: 3}, {Threads: 5, Card: cardOnCPU{}}} {
			got, err := m.Predict(t.Context(), log, on)
			if err != nil {
				t.Fatal(err)
			}
			if i == 0 {
				whole = got
			} else if !reflect.DeepEqual(got, whole) {
				t.Errorf("%s predicts otherwise on %+v", name, on)
			}
		}
	}
}
