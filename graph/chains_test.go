package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// unchained hides that a device is a device.Chainer, so that each op is a kernel with a whole matrix.
type unchained struct{ device.Device }

// longBatch has enough answers for a chain to cut them into many blocks.
func longBatch(s Sizes, bundles bool) *Batch {
	random, b := rand.New(rand.NewPCG(5, 6)), &Batch{}
	b.Reset(&datasets.SkillSets{})
	for _, length := range []int{101, 90, 77, 40, 3} {
		for at := range length {
			row := int32(len(b.Set))
			b.Set, b.Item = append(b.Set, b.Sets.Add([]int32{random.Int32N(int32(s.Skills))})), append(b.Item, random.Int32N(int32(s.Items)))
			b.Correct, b.Level = append(b.Correct, random.Int32N(2)), append(b.Level, random.Int32N(features.LevelCount))
			b.InTurn.Group = append(b.InTurn.Group, random.Int32N(features.GroupCount))
			for range s.Side.RowWidth() {
				b.InTurn.History = append(b.InTurn.History, int16(random.IntN(1000)-500))
			}
			if bundles {
				b.Start = append(b.Start, row-int32(at%3))
			}
		}
		b.end(device.NoSlot, device.NoSlot)
	}
	b.Asked = b.InTurn
	return b
}

// stepOn returns the logits of a batch with dropout, and then the gradient of each parameter.
func stepOn(t *testing.T, d device.Device, n Network, b *Batch) ops.Values {
	layers := n.Describe()
	weights, gradients := layers.On(d), layers.On(d)
	weights.Write(layers.Draw(1))
	capacity := Capacity{Windows: 6, Answers: len(b.Set) + 9, Longest: 101, Bundles: b.Start != nil}.ForSets(b.Sets)
	in, out := Build(n, ops.Config{Device: d, Weights: weights, Mode: ops.Train}, capacity)
	training, err := in.CompileTraining(&layers.Parameters, 1, out.Trained()...)
	check(t, err)
	in.Set(b)
	training.SetLabels(b.Correct)
	step := d.Record(training.Run)
	step()
	step() // finds whatever the first left behind
	training.Update(ops.Optimizer{Rule: device.SGD, Rate: 1, Mean: gradients})()

	logits := make([]float32, len(b.Set))
	check(t, d.Read(training.Outputs[0], logits))
	read, err := gradients.Read()
	check(t, err)
	check(t, d.Close())
	return append(ops.Values{logits}, read...)
}

// There are too many skills for AKT to take products on its tables, which would round the logits differently too.
func TestChainsChangeOnlyTheRoundingOfGradients(t *testing.T) {
	networks := map[string]func(Sizes) Network{
		"sakt": func(s Sizes) Network { return NewSAKT(s) }, "simplekt": func(s Sizes) Network { return NewSimpleKT(s) },
		"akt": func(s Sizes) Network { return NewAKT(s) },
	}
	for _, name := range []string{"dkt", "dkvmn", "dkt-lcirt", "lcirt-plus"} {
		networks[name] = testNetworks[name]
	}
	for name, build := range networks {
		for hidden, bundles := range map[int]bool{21: true, 70: false, 130: false} {
			t.Run(fmt.Sprint(name, hidden), func(t *testing.T) {
				s := Sizes{Skills: 120, Items: 90, Slots: 13, Key: 21, Value: hidden, Hidden: hidden, Heads: 2, Layers: 1, Span: 30, Dropout: 0.2}
				n, b := build(s), longBatch(s, bundles)
				got, want := stepOn(t, cpu.New(1), n, b), stepOn(t, unchained{cpu.New(1)}, n, b)
				if !slices.Equal(got[0], want[0]) {
					t.Error("the logits differ")
				}
				expectAlike(t, got, want)
				if !slices.EqualFunc(got, stepOn(t, cpu.New(3), n, b), slices.Equal) {
					t.Error("three threads give other bits than one")
				}
			})
		}
	}
}

func TestAKTTrainsAlikeOnItsTables(t *testing.T) {
	s := Sizes{Skills: 20, Items: 90, Hidden: 8, Heads: 2, Layers: 1, Span: 30}
	n, b := NewAKT(s), longBatch(s, false)
	n.embedding.Difficulty.InitStd = 0.5
	got, want := stepOn(t, cpu.New(1), n, b), stepOn(t, unchained{cpu.New(1)}, n, b)
	if expectAlike(t, got, want); slices.Equal(got[0], want[0]) {
		t.Error("the logits have the same bits, so the products were not taken on the tables")
	}
}

func expectAlike(t *testing.T, got, want ops.Values) {
	t.Helper()
	for i := range want {
		largest := max(slices.Max(want[i]), -slices.Min(want[i]), 1)
		for j, x := range got[i] {
			if !(math.Abs(float64(x-want[i][j])) < 1e-5*float64(largest)) {
				t.Fatalf("number %d of result %d is %v, want %v", j, i, x, want[i][j])
			}
		}
	}
}
