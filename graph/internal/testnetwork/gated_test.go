package testnetwork

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectClose(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 5e-5*(1+math.Abs(want))) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// formula is Gated in float64, one answer at a time.
type formula map[*ops.Parameter][]float64

func (f formula) row(p *ops.Parameter, row int32) []float64 { return f[p][int(row)*p.Cols:][:p.Cols] }

func (f formula) linear(l ops.Linear, x []float64) []float64 {
	y := slices.Clone(f[l.Bias])
	for i := range x {
		for j, w := range f.row(l.Weights, int32(i)) {
			y[j] += x[i] * w
		}
	}
	return y
}

func (f formula) norm(l ops.LayerNorm, x []float64) (y []float64) {
	var mean, variance float64
	for _, value := range x {
		mean += value / float64(len(x))
	}
	for _, value := range x {
		variance += (value - mean) * (value - mean) / float64(len(x))
	}
	for j, value := range x {
		y = append(y, f[l.Gain][j]*(value-mean)/math.Sqrt(variance+1e-5)+f[l.Bias][j])
	}
	return y
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func (f formula) run(n *Gated, b *graph.Batch) (logits []float64, loss float64) {
	hidden := n.Question.Cols
	for w := range b.From {
		h := make([]float64, hidden)
		for a := b.Offsets[w]; a < b.Offsets[w+1]; a++ {
			skill := b.Sets.Skills(b.Set[a])[0] + 1
			q, sum := f.row(n.Question, skill), slices.Clone(h)
			for j := range sum {
				sum[j] += q[j]
			}
			gated := f.norm(n.StateNorm, sum)
			for j := range gated {
				gated[j] *= q[j]
			}
			logit := f.linear(n.Output, f.norm(n.JoinNorm, slices.Concat(f[n.Constant], h, q, h, gated, q[1:3]))[1:])[0]
			logits, loss = append(logits, logit), loss+math.Log1p(math.Exp(float64(1-2*b.Correct[a])*logit))

			x, y := f.linear(n.Gates, f.norm(n.ResponseNorm, f.row(n.Response, 2*skill+b.Correct[a]))), f.linear(n.Recurrence, h)
			for j := range h {
				r, u := sigmoid(x[j]+y[j]), sigmoid(x[hidden+j]+y[hidden+j])
				h[j] = (1-u)*math.Tanh(x[2*hidden+j]+r*y[2*hidden+j]) + u*h[j]
			}
		}
	}
	return logits, loss
}

func TestValuesAndGradientsMatchTheFormula(t *testing.T) {
	random, n := rand.New(rand.NewPCG(1, 2)), NewGated(graph.Sizes{Skills: 3, Hidden: 19})
	for _, p := range n.List {
		p.InitStd = 0.3 // no zeros, which would hide a term
	}
	values, f := n.Draw(1), formula{}
	for _, p := range n.List {
		for _, x := range values.Of(p) {
			f[p] = append(f[p], float64(x))
		}
	}
	none := slices.Repeat([]int32{device.NoSlot}, 3)
	b := &graph.Batch{Sets: &datasets.SkillSets{}, Offsets: []int32{0, 5, 7, 8}, From: none, To: none}
	for range 8 {
		b.Set, b.Correct = append(b.Set, b.Sets.Add([]int32{random.Int32N(3)})), append(b.Correct, random.Int32N(2))
	}
	want, _ := f.run(n, b)

	for _, set := range cpu.Supported() {
		d := set.Open(1)
		weights, moments := n.On(d), n.On(d)
		weights.Write(values)
		in, out := graph.Build(n, ops.Config{Device: d, Weights: weights, Mode: ops.Train}, graph.Capacity{Windows: 4, Answers: 11, Longest: 5}.ForSets(b.Sets))
		training, err := in.CompileTraining(&n.Parameters, 1, out.Logit)
		check(t, err)
		in.Set(b)
		training.SetLabels(b.Correct)
		training.Run()
		training.Update(ops.Optimizer{Rule: device.SGD, Rate: 1, Mean: moments})() // which leaves the gradients in the moments
		logits := make([]float32, len(want))
		check(t, d.Read(training.Outputs[0], logits))
		for a := range want {
			expectClose(t, set.Name+": a logit", float64(logits[a]), want[a])
		}
		gradients, err := moments.Read()
		check(t, err)
		for _, p := range n.List {
			for range 30 {
				const step = 1e-6
				j := random.IntN(len(f[p]))
				original, slope := f[p][j], 0.0
				for _, sign := range []float64{1, -1} {
					f[p][j] = original + sign*step
					_, loss := f.run(n, b)
					slope += sign * loss / (2 * step)
				}
				f[p][j] = original
				expectClose(t, set.Name+": a gradient of "+p.Name, float64(gradients.Of(p)[j]), slope)
			}
		}
	}
}

func TestALayerNormStartsAsPlainNormalisation(t *testing.T) {
	n := NewGated(graph.Sizes{Skills: 1, Hidden: 3})
	values := n.Draw(1)
	if gain, bias := values.Of(n.StateNorm.Gain), values.Of(n.StateNorm.Bias); !slices.Equal(gain, []float32{1, 1, 1}) || !slices.Equal(bias, []float32{0, 0, 0}) {
		t.Errorf("the gain is %v and the bias %v", gain, bias)
	}
}

var registered = engine.Register(neural.Kind("gated", "a test", func(s graph.Sizes, _ model.Network) graph.Network { return NewGated(s) },
	model.Network{Hidden: 21, Optimizer: model.Adam, Rate: 0.01, Momentum: 0.9, Epochs: 2, Batch: 16, Window: 200}))

func TestFitBulkAndLiveAgreeAtAnyThreadCount(t *testing.T) {
	check(t, registered)
	settings, err := engine.Defaults("gated")
	check(t, err)
	answers, _ := datasets.Synthetic{Students: 100, Concepts: 1}.Simulate()
	var files [2]bytes.Buffer
	for i := range files {
		m, _, err := engine.Fit(t.Context(), answers, settings, engine.Options{Compute: model.Compute{Threads: 1 + 2*i}})
		check(t, err)
		check(t, m.Encode(&files[i]))
	}
	if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Error("three threads gave another model than one")
	}
	m, err := engine.Decode(files[0].Bytes())
	check(t, err)

	// The history takes several pieces of a bulk prediction.
	random, student := rand.New(rand.NewPCG(1, 2)), m.NewTracer()
	var history datasets.Builder
	var live []float64
	for range 300 {
		q, correct := engine.Question{Item: string(rune('1' + random.IntN(9)))}, random.IntN(2) == 1
		history.Add(datasets.Answer{Student: "a", Item: q.Item, Correct: correct})
		live = append(live, student.Predict(q).Probability)
		student.Observe(q, correct)
	}
	bulk, err := m.Predict(t.Context(), history.Log(), model.Compute{})
	check(t, err)
	for a := range live {
		expectClose(t, "a live probability", live[a], bulk.Probability[a])
	}
	if slices.Max(live)-slices.Min(live) < 0.2 {
		t.Errorf("the predictions stay between %v and %v", slices.Min(live), slices.Max(live))
	}
}
