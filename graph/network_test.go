package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
)

var testNetworks = map[string]func(Sizes) Network{
	"dkt":        func(s Sizes) Network { return NewDKT(s) },
	"dkvmn":      func(s Sizes) Network { return NewMemory(s, Switches{}) },
	"dkt-irt":    func(s Sizes) Network { return NewMemory(s, Switches{IRT: true}) },
	"dkt-lc":     func(s Sizes) Network { return NewMemory(s, Switches{Group: true, Difficulty: true, Recurrent: true}) },
	"dkt-lcirt":  func(s Sizes) Network { return NewMemory(s, Switches{true, true, true, true}) },
	"lcirt-plus": func(s Sizes) Network { return NewPlus(s, true) },
}

// testBatch has answers with no skill and with several, repeated questions, and one masked label.
func testBatch(random *rand.Rand, side features.Side) (b *Batch, windows [][]answer, labels []int32) {
	b = &Batch{}
	b.Reset(&datasets.SkillSets{})
	for _, skills := range [][][]int32{{{0}, {1, 3}, {0}, nil}, {{3}, {0}}, {{0, 1, 3}}} {
		var window []answer
		for _, set := range skills {
			a := answer{skills: set, correct: random.Int32N(2), group: 6 + random.Int32N(3), level: random.Int32N(3)}
			a.item = int32(len(b.Item)%4) - 1
			b.Item, b.Frequent = append(b.Item, a.item), append(b.Frequent, max(a.item, 0))
			for range side.RowWidth() {
				a.history = append(a.history, int16(random.IntN(1000)-500))
			}
			b.Set, b.Correct = append(b.Set, b.Sets.Add(set)), append(b.Correct, a.correct)
			b.Level, b.InTurn = append(b.Level, a.level), StudentFeatures{append(b.InTurn.Group, a.group), append(b.InTurn.History, a.history...)}
			window = append(window, a)
		}
		b.end(device.NoSlot, device.NoSlot)
		windows = append(windows, window)
	}
	labels = slices.Clone(b.Correct)
	labels[1] = device.Masked
	return b, windows, labels
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectClose(t *testing.T, what string, got float32, want float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) < 2e-5*(1+math.Abs(want))) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// ours returns the logits and gradients of the product's graph. One step of SGD at a rate of 1 reveals the gradients, sparse or not.
func ours(t *testing.T, set *cpu.InstructionSet, n Network, values ops.Values, b *Batch, labels []int32) ([]float32, ops.Values) {
	d, layers := set.Open(1), n.Describe()
	weights, gradients := layers.On(d), layers.On(d)
	weights.Write(values)
	in, out := Build(n, ops.Config{Device: d, Weights: weights, Mode: ops.Train}, Capacity{Windows: 5, Answers: 11, Longest: 4}.ForSets(b.Sets))
	training, err := in.CompileTraining(&layers.Parameters, 1, out.Trained()...)
	check(t, err)
	in.Set(b)
	training.SetLabels(labels)
	training.Run()
	training.Update(ops.Optimizer{Rule: device.SGD, Rate: 1, Mean: gradients})()

	logits := make([]float32, len(labels))
	check(t, d.Read(training.Outputs[0], logits))
	read, err := gradients.Read()
	check(t, err)
	return logits, read
}

// reference is the stock graph's loss, ready to be run again with other values.
type reference struct {
	*stock
	machine   G.VM
	loss      G.Value
	logits    []G.Value
	gradients []G.Value
}

func newReference(t *testing.T, n Network, values ops.Values, windows [][]answer, labels []int32) *reference {
	layers := n.Describe()
	r := &reference{stock: newStock(layers, values), logits: make([]G.Value, len(labels)), gradients: make([]G.Value, len(layers.List))}
	var logits, losses, parameters G.Nodes
	for _, window := range windows {
		logits = append(logits, r.stock.logits(n, window)...)
	}
	for a, logit := range logits {
		G.Read(logit, &r.logits[a])
		if labels[a] != device.Masked {
			losses = append(losses, G.Must(G.Log1p(G.Must(G.Exp(times(G.NewConstant(1-2*float64(labels[a])), logit))))))
		}
	}
	for _, p := range layers.List {
		parameters = append(parameters, r.nodes[p])
	}
	loss := sum(losses...)
	G.Read(loss, &r.loss)
	gradients, err := G.Grad(loss, parameters...)
	check(t, err)
	for i, gradient := range gradients {
		G.Read(gradient, &r.gradients[i])
	}
	r.machine = G.NewTapeMachine(r.graph)
	return r
}

func (r *reference) run(t *testing.T) (loss float64) {
	r.machine.Reset()
	check(t, r.machine.RunAll())
	return r.loss.Data().(float64)
}

// slope is the central difference of the loss along a direction of one parameter.
func (r *reference) slope(t *testing.T, p *ops.Parameter, direction []float64) (slope float64) {
	const step = 1e-6
	values, original := r.values[p], slices.Clone(r.values[p])
	for _, sign := range []float64{1, -1} {
		for i := range values {
			values[i] = original[i] + sign*step*direction[i]
		}
		slope += sign * r.run(t) / (2 * step)
	}
	copy(values, original)
	return slope
}

func floats(v G.Value) []float64 {
	if x, isScalar := v.Data().(float64); isScalar {
		return []float64{x}
	}
	return slices.Clone(v.Data().([]float64))
}

func TestNetworksMatchStockGorgoniaAndFiniteDifferences(t *testing.T) {
	for name, build := range testNetworks {
		for _, sizes := range []Sizes{
			{Skills: 5, Slots: 3, Key: 2, Value: 5, Hidden: 3},
			{Skills: 4, Frequent: 2, Slots: 7, Key: 9, Value: 33, Hidden: 17, Side: features.Side{Before: 3, Facts: 1, After: 2}},
		} {
			t.Run(fmt.Sprint(name, sizes), func(t *testing.T) { compareWithReference(t, build(sizes)) })
		}
	}
}

// The stock graph of an attention is large, so each has one size. The span is less than the longest window.
func TestAttentionNetworksMatchStockGorgoniaAndFiniteDifferences(t *testing.T) {
	sizes := func(layers int) Sizes {
		return Sizes{Skills: 4, Items: 3, Hidden: 5, Heads: 2, Layers: layers, Span: 2}
	}
	for name, n := range map[string]Network{"sakt": NewSAKT(sizes(2)), "simplekt": NewSimpleKT(sizes(2)), "akt": NewAKT(sizes(1))} {
		t.Run(name, func(t *testing.T) { compareWithReference(t, n) })
	}
}

func compareWithReference(t *testing.T, n Network) {
	random, layers := rand.New(rand.NewPCG(3, 4)), n.Describe()
	for _, p := range layers.List {
		p.InitStd = 0.4 // no zeros, which would hide a term
	}
	values := layers.Draw(1)
	batch, windows, labels := testBatch(random, layers.sizes.Side)
	r := newReference(t, n, values, windows, labels)
	r.run(t)
	for range 2 * layers.sizes.Layers { // the depth of AKT
		r.measureReaches()
		r.run(t)
	}

	var gradients ops.Values
	for _, set := range cpu.Supported() {
		var logits []float32
		logits, gradients = ours(t, set, n, values, batch, labels)
		for a, logit := range logits {
			expectClose(t, fmt.Sprintf("%s: logit %d", set.Name, a), logit, floats(r.logits[a])[0])
		}
		for i, p := range layers.List {
			for j, want := range floats(r.gradients[i]) {
				expectClose(t, fmt.Sprintf("%s: the gradient of %s[%d]", set.Name, p.Name, j), gradients[i][j], want)
			}
		}
	}
	for _, p := range layers.List {
		direction, along := make([]float64, p.Rows*p.Cols), 0.0
		for j, gradient := range gradients.Of(p) {
			direction[j] = 2*random.Float64() - 1
			along += direction[j] * float64(gradient)
		}
		expectClose(t, "the slope along "+p.Name, float32(along), r.slope(t, p, direction))
	}
}

func TestScaleMultipliesTheLogit(t *testing.T) {
	const factor = 0.75
	random := rand.New(rand.NewPCG(1, 1))
	n := NewPlus(Sizes{Skills: 4, Side: features.Side{Before: 2, After: 1}, Slots: 3, Key: 4, Value: 5, Hidden: 6}, true)
	values := n.Draw(1)
	for _, matrix := range values {
		for i := range matrix {
			matrix[i] = 0.1 * float32(random.NormFloat64()) // also those that start at zero
		}
	}
	b, _, labels := testBatch(random, n.sizes.Side)
	before, _ := ours(t, cpu.Portable(), n, values, b, labels)
	n.Scale(values, factor)
	after, _ := ours(t, cpu.Portable(), n, values, b, labels)
	for a := range before {
		expectClose(t, "a logit", after[a], factor*float64(before[a]))
	}
}
