package graph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/internal/testnetwork"
	"github.com/knowtrace/knowtrace/graph/ops"
)

var smallSizes = graph.Sizes{Skills: 3, Items: 4, Slots: 3, Key: 4, Value: 5, Hidden: 6, Heads: 2, Layers: 2, Span: 4, Side: features.Side{Before: 2, Facts: 1, After: 1}}

// bundledBatch has random answers, with other features as of the start of each bundle.
func bundledBatch() *graph.Batch {
	random, none := rand.New(rand.NewPCG(1, 2)), slices.Repeat([]int32{device.NoSlot}, 3)
	b := &graph.Batch{Sets: &datasets.SkillSets{}, Offsets: []int32{0, 8, 12, 13}, From: none, To: none, Start: []int32{0, 0, 2, 3, 3, 3, 6, 6, 8, 9, 9, 9, 12}}
	for range b.Start {
		b.Set, b.Item = append(b.Set, b.Sets.Add([]int32{random.Int32N(3)})), append(b.Item, random.Int32N(5)-1)
		b.Correct, b.Level = append(b.Correct, random.Int32N(2)), append(b.Level, random.Int32N(3))
		for _, f := range []*graph.StudentFeatures{&b.InTurn, &b.Asked} {
			f.Group = append(f.Group, random.Int32N(3))
			for range smallSizes.Side.RowWidth() {
				f.History = append(f.History, int16(random.IntN(1000)-500))
			}
		}
	}
	return b
}

// unbundled gives each answer a window of its own, after the answers of earlier bundles. Only those last rows have labels.
func unbundled(b *graph.Batch) (plain *graph.Batch, labels []int32, rows []int) {
	plain, rows = &graph.Batch{Sets: b.Sets, Offsets: []int32{0}}, make([]int, len(b.Set))
	add := func(a int32, from graph.StudentFeatures, label int32) {
		width := int32(smallSizes.Side.RowWidth())
		plain.Set, plain.Item, plain.Level = append(plain.Set, b.Set[a]), append(plain.Item, b.Item[a]), append(plain.Level, b.Level[a])
		plain.InTurn.Group, plain.InTurn.History = append(plain.InTurn.Group, from.Group[a]), append(plain.InTurn.History, from.History[a*width:][:width]...)
		plain.Correct, labels = append(plain.Correct, b.Correct[a]), append(labels, label)
	}
	for earlier := b.Offsets[1]; earlier >= 0; earlier-- { // the longest window first
		for w, first := range b.Offsets[:len(b.From)] {
			for a := first; a < b.Offsets[w+1]; a++ {
				if b.Start[a]-first != earlier {
					continue
				}
				for before := first; before < b.Start[a]; before++ {
					add(before, b.InTurn, device.Masked)
				}
				rows[a] = len(labels)
				add(a, b.Asked, b.Correct[a])
				plain.Offsets, plain.From, plain.To = append(plain.Offsets, int32(len(labels))), append(plain.From, device.NoSlot), append(plain.To, device.NoSlot)
			}
		}
	}
	return plain, labels, rows
}

// step returns the logits and the gradients, which one step of SGD at a rate of 1 reveals.
func step(t *testing.T, n graph.Network, b *graph.Batch, labels []int32) ([]float32, ops.Values) {
	d, layers := cpu.New(1), n.Describe()
	weights, gradients := layers.On(d), layers.On(d)
	weights.Write(layers.Draw(1))
	capacity := graph.Capacity{Windows: len(b.From) + 1, Answers: len(b.Set) + 3, Longest: 8, Bundles: b.Start != nil}.ForSets(b.Sets)
	in, out := graph.Build(n, ops.Config{Device: d, Weights: weights, Mode: ops.Train}, capacity)
	training, err := in.CompileTraining(&layers.Parameters, 1, out.Trained()...)
	if err != nil {
		t.Fatal(err)
	}
	in.Set(b)
	training.SetLabels(labels)
	training.Run()
	training.Update(ops.Optimizer{Rule: device.SGD, Rate: 1, Mean: gradients})()
	logits := make([]float32, len(labels))
	_ = d.Read(training.Outputs[0], logits) // an error sticks
	values, err := gradients.Read()
	if err != nil {
		t.Fatal(err)
	}
	return logits, values
}

func TestABundledAnswerIsTrainedAsIfItWereTheFirstOfItsBundle(t *testing.T) {
	for name, n := range map[string]graph.Network{
		"dkt":        graph.NewDKT(smallSizes),
		"dkvmn":      graph.NewMemory(smallSizes, graph.Switches{}),
		"dkt-lcirt":  graph.NewMemory(smallSizes, graph.Switches{Group: true, Difficulty: true, Recurrent: true, IRT: true}),
		"lcirt-plus": graph.NewPlus(smallSizes, true),
		"sakt":       graph.NewSAKT(smallSizes),
		"simplekt":   graph.NewSimpleKT(smallSizes),
		"akt":        graph.NewAKT(smallSizes),
		"ensemble":   graph.NewEnsemble(2, func() graph.Network { return testnetwork.NewMixed(smallSizes) }),
		"gated":      testnetwork.NewGated(smallSizes),
	} {
		t.Run(name, func(t *testing.T) {
			for _, p := range n.Describe().List {
				p.InitStd = 0.4 // no zeros, which would hide a term
			}
			expect := func(what string, got, want float32) {
				if !(math.Abs(float64(got-want)) < 5e-5*(1+math.Abs(float64(want)))) {
					t.Fatalf("%s is %v, want %v", what, got, want)
				}
			}
			b := bundledBatch()
			plain, labels, rows := unbundled(b)
			logits, gradients := step(t, n, b, b.Correct)
			wantLogits, wantGradients := step(t, n, plain, labels)
			for a, logit := range logits {
				expect(fmt.Sprint("logit ", a), logit, wantLogits[rows[a]])
			}
			for i, p := range n.Describe().List {
				for j, gradient := range gradients[i] {
					expect(fmt.Sprintf("the gradient of %s[%d]", p.Name, j), gradient, wantGradients[i][j])
				}
			}
		})
	}
}

func TestTraitsFollowFromForward(t *testing.T) {
	for _, c := range []struct {
		network graph.Network
		want    graph.Traits
	}{
		{graph.NewDKT(smallSizes), graph.Traits{}},
		{graph.NewMemory(smallSizes, graph.Switches{Group: true}), graph.Traits{Reads: graph.Reads{Group: true}}},
		{graph.NewMemory(smallSizes, graph.Switches{Difficulty: true, IRT: true}), graph.Traits{Reads: graph.Reads{Level: true}, IRT: true}},
		{graph.NewEnsemble(2, func() graph.Network { return graph.NewPlus(smallSizes, true) }), graph.Traits{Reads: graph.Reads{History: true, Practice: true, Side: true}, IRT: true}},
	} {
		if got, err := graph.Inspect(c.network); err != nil || got != c.want {
			t.Errorf("%T has %+v and the error %v, want %+v", c.network, got, err, c.want)
		}
	}
}
