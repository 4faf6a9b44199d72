package commands

import (
	"log"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/ops"
)

var depth = model.Option[int]{Name: "depth", Help: "recurrent layers", Default: 1, Least: 1, Most: 8, Architecture: true, Search: &model.Search{Low: 1, High: 4}}

type stacked struct {
	graph.Layers
	question, response *ops.Parameter
	recurrences        []*ops.Parameter
	output             ops.Linear
}

func newStacked(s graph.Sizes, settings model.Network) graph.Network {
	n := &stacked{Layers: graph.NewLayers(s)}
	n.question, n.response = n.SkillTable("question", s.Hidden), n.ResponseTable("response", s.Hidden)
	for layer := range depth.Of(settings) {
		n.recurrences = append(n.recurrences, n.Projection("recurrence"+strings.Repeat("'", layer), s.Hidden, s.Hidden, s.Hidden))
	}
	n.output = n.Linear("output", s.Hidden, 1)
	return n
}

func (n *stacked) Forward(in *graph.Inputs) graph.Outputs {
	questions, responses := in.Questions(), in.Responses()
	h := ops.Lookup(n.response, responses.Bags).At(responses.Row)
	for _, recurrence := range n.recurrences {
		h = ops.RNN(h, recurrence, in.Windows)
	}
	return graph.Outputs{Logit: n.output.Apply(ops.Add(ops.Shift(h, in.Windows), ops.Lookup(n.question, questions.Bags).At(questions.Row)))}
}

// ownProgram is the main function of a program with a network of its own, for own_program.txtar.
func ownProgram() {
	defaults := model.DefaultNetwork()
	defaults.Hidden, defaults.Epochs = 8, 2
	if err := engine.Register(neural.Kind("stacked", "plain recurrent layers", newStacked, defaults, depth)); err != nil {
		log.Fatal(err)
	}
	Main()
}

func TestASettingCannotBeNamedLikeAFlag(t *testing.T) {
	for _, name := range []string{"out", "data", "seed", "model", "trials", "shard", "ablate", "strict", "help", "h"} {
		kind := neural.Kind("clash", "", newStacked, model.Network{Hidden: 4}, depth, model.Option[int]{Name: name})
		if err := engine.Register(kind); err == nil || !strings.Contains(err.Error(), "has a flag of that name") {
			t.Fatalf("a setting named %s gives %v", name, err)
		}
	}
	// Only commands without settings have this one.
	if err := refuseFlagNames(neural.Kind("fine", "", newStacked, model.Network{Hidden: 4}, depth, model.Option[int]{Name: "students"})); err != nil {
		t.Error(err)
	}
}
