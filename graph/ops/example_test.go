package ops_test

import (
	"context"
	"fmt"
	"log"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Elman sums up the history with a plain recurrent layer, and lets each question gate that summary.
type Elman struct {
	graph.Layers
	Question, Response, Recurrence *ops.Parameter
	Output                         ops.Linear
}

func NewElman(s graph.Sizes, _ model.Network) graph.Network {
	n := &Elman{Layers: graph.NewLayers(s)}
	n.Question, n.Response = n.SkillTable("question", s.Hidden), n.ResponseTable("response", s.Hidden)
	n.Recurrence = n.Projection("recurrence", s.Hidden, s.Hidden, s.Hidden)
	n.Output = n.Linear("output", s.Hidden, 1)
	return n
}

func (n *Elman) Forward(in *graph.Inputs) graph.Outputs {
	questions, responses := in.Questions(), in.Responses()
	q := ops.Lookup(n.Question, questions.Bags).At(questions.Row) // [answers, hidden]
	x := ops.Lookup(n.Response, responses.Bags).At(responses.Row) // [answers, hidden]
	h := ops.RNN(x, n.Recurrence, in.Windows)
	before := ops.Shift(h, in.Windows) // without this, each answer would see its own outcome, and Fit would refuse
	return graph.Outputs{Logit: n.Output.Apply(ops.Add(ops.Multiply(before, ops.Sigmoid(q)), q))}
}

// A network is its parameters and one Forward function. Gradients, training,
// the model file and the live tracer all follow from those.
func Example_customNetwork() {
	defaults := model.Network{Hidden: 16, Optimizer: model.Adam, Rate: 0.02, Momentum: 0.9, Epochs: 5, Batch: 16, Window: 200}
	if err := engine.Register(neural.Kind("elman", "a gated plain recurrent network", NewElman, defaults)); err != nil {
		log.Fatal(err)
	}

	settings, _ := engine.Defaults("elman")
	answers, _ := datasets.Synthetic{Students: 400, Concepts: 1}.Simulate()
	m, report, err := engine.Fit(context.Background(), answers, settings, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("validation AUC above 0.8:", report.Epochs[report.BestEpoch-1].ValidAUC > 0.8)

	student, next := m.NewTracer(), engine.Question{Item: "4"}
	before := student.Predict(next).Probability
	for _, item := range []string{"1", "2", "3"} {
		student.Observe(engine.Question{Item: item}, true)
	}
	fmt.Println("right answers raise the chance:", student.Predict(next).Probability > before)
	// Output:
	// validation AUC above 0.8: true
	// right answers raise the chance: true
}
