package graph_test

import (
	"fmt"
	"log"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// oneUnit is a recurrent network small enough to follow by hand.
type oneUnit struct {
	graph.Layers
	question, response, recurrence *ops.Parameter
}

func (n *oneUnit) Forward(in *graph.Inputs) graph.Outputs {
	questions, responses := in.Questions(), in.Responses()
	q := ops.Lookup(n.question, questions.Bags).At(questions.Row)
	x := ops.Lookup(n.response, responses.Bags).At(responses.Row)
	return graph.Outputs{Logit: ops.Add(ops.Shift(ops.RNN(x, n.recurrence, in.Windows), in.Windows), q)}
}

// The batch that docs/architecture.md works through: five answers, and one step of SGD.
func Example_oneBatch() {
	var class datasets.Builder
	for _, a := range []struct {
		student, skill string
		correct        bool
	}{{"ann", "add", false}, {"ann", "add", true}, {"ann", "divide", true}, {"bob", "divide", false}, {"bob", "add", true}} {
		class.Add(datasets.Answer{Student: a.student, Skills: []string{a.skill}, Correct: a.correct})
	}
	answers := class.Log()
	var batch graph.Batch
	batch.Reset(answers.Sets)
	for student := range answers.Students {
		first, end := answers.History(student)
		batch.Add(answers, features.Columns{}, first, end, device.NoSlot, device.NoSlot)
	}

	n := &oneUnit{Layers: graph.NewLayers(graph.Sizes{Skills: 2})}
	n.question, n.response, n.recurrence = n.SkillTable("question", 1), n.ResponseTable("response", 1), n.Projection("recurrence", 1, 1, 1)
	d := cpu.New(1)
	weights := n.On(d)
	weights.Write(ops.Values{{0, 0.5, -0.5}, {0, 0, -1, 1, -0.5, 0.5}, {0.5}})
	in, outputs := graph.Build(n, ops.Config{Device: d, Weights: weights, Mode: ops.Train}, graph.Capacity{Windows: 2, Answers: 5, Longest: 3}.For(answers))
	training, err := in.CompileTraining(&n.Parameters, 1.0/5, outputs.Trained()...)
	if err != nil {
		log.Fatal(err)
	}
	update := training.Update(ops.Optimizer{Rule: device.SGD, Rate: 1, Mean: n.On(d)})

	in.SetStep(1)
	in.Set(&batch)
	training.SetLabels(batch.Correct)
	training.Run()
	logits := make([]float32, 5)
	if err := d.Fetch(device.Read{From: training.Outputs[0], To: logits})(); err != nil {
		log.Fatal(err)
	}
	update()
	after, err := weights.Read()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("offsets %v\nlogits %.2f\nweights %.2f\n", batch.Offsets, logits, after)
	// Output:
	// offsets [0 3 5]
	// logits [0.50 -0.26 0.05 -0.50 0.04]
	// weights [[0.00 0.59 -0.48] [0.00 0.00 -0.94 1.07 -0.42 0.50] [0.45]]
}
