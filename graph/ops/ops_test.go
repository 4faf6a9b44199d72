package ops

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
)

func graphOf(ps *Parameters, mode Mode, values Values) *Graph {
	d := cpu.New(1)
	weights := ps.On(d)
	weights.Write(values)
	return NewGraph(Config{Device: d, Weights: weights, Mode: mode})
}

// slope returns the logit that build makes of one weight w, and its derivative.
func slope(t *testing.T, w float32, build func(w *Tensor) *Tensor) (value, derivative float64) {
	t.Helper()
	var ps Parameters
	p := ps.New("w", 1, 1, 0)
	g := graphOf(&ps, Train, Values{{w}})
	training, err := g.CompileTraining(&ps, 1, build(g.Use(p)))
	if err != nil {
		t.Fatal(err)
	}
	training.SetLabels([]int32{0})
	training.Run()
	var got [2]float32
	for i, m := range []device.Matrix{training.Outputs[0], training.Gradients[0].Gradient} {
		if err := g.Device.Read(m, got[i:i+1]); err != nil {
			t.Fatal(err)
		}
	}
	return float64(got[0]), float64(got[1]) * (1 + math.Exp(-float64(got[0])))
}

func TestGradientsOfSeveralReadersAreSummed(t *testing.T) {
	const w = 0.25
	for name, c := range map[string]struct {
		build             func(*Tensor) *Tensor
		value, derivative float64
	}{
		"w + w":        {func(w *Tensor) *Tensor { return Add(w, w) }, 2 * w, 2},
		"9 times w":    {func(w *Tensor) *Tensor { return Add(slices.Repeat([]*Tensor{w}, 9)...) }, 9 * w, 9},
		"w w - 2 w":    {func(w *Tensor) *Tensor { return Add(Multiply(w, w), w.Scale(-2)) }, w*w - 2*w, 2*w - 2},
		"w tanh(w)":    {func(w *Tensor) *Tensor { return Multiply(w, Tanh(w)) }, w * math.Tanh(w), math.Tanh(w) + w/math.Pow(math.Cosh(w), 2)},
		"relu(w) + -w": {func(w *Tensor) *Tensor { return Add(ReLU(w), ReLU(w.Scale(-1))) }, w, 1},
	} {
		if value, derivative := slope(t, w, c.build); !(math.Abs(value-c.value)+math.Abs(derivative-c.derivative) < 1e-5) {
			t.Errorf("%s is %v with slope %v, want %v and %v", name, value, derivative, c.value, c.derivative)
		}
	}
}

func TestDropoutUsesOneMaskBothWaysAndANewOneEachStep(t *testing.T) {
	var ps Parameters
	p := ps.New("w", 200, 1, 0)
	g := graphOf(&ps, Train, Values{slices.Repeat([]float32{1}, p.Rows)})
	training, err := g.CompileTraining(&ps, 1, Dropout(g.Use(p), 0.5))
	if err != nil {
		t.Fatal(err)
	}
	var last []float32
	for step := 1; step <= 2; step++ {
		g.SetStep(step)
		training.Run()
		out, gradient := make([]float32, p.Rows), make([]float32, p.Rows)
		if g.Device.Read(training.Outputs[0], out) != nil || g.Device.Read(training.Gradients[0].Gradient, gradient) != nil {
			t.Fatal(training.Err())
		}
		sameMask := slices.EqualFunc(out, gradient, func(y, dy float32) bool { return (y == 0) == (dy == 0) })
		if !sameMask || slices.Equal(out, last) || slices.Min(out) != 0 || slices.Max(out) != 2 {
			t.Fatalf("step %d gives %v with gradient %v", step, out, gradient)
		}
		last = out
	}
}

func TestCompileReportsTheFirstMistake(t *testing.T) {
	var ps Parameters
	a, b := ps.New("a", 2, 3, 1), ps.New("b", 4, 5, 1)
	for want, build := range map[string]func(*Graph) *Tensor{
		"3 columns meet the 4 rows of b":           func(g *Graph) *Tensor { return Tanh(Add(MatMul(g.Use(a), b), g.Use(a))) },
		"widths 3 and 5 differ":                    func(g *Graph) *Tensor { return Add(g.Use(a), g.Use(b)) },
		"points into another table":                func(g *Graph) *Tensor { return g.Use(a).At(g.OneHot(g.Count(4), 7)) },
		"no 2 columns from column 2 on":            func(g *Graph) *Tensor { return g.Use(a).Columns(2, 2) },
		"Concat: the operands have different rows": func(g *Graph) *Tensor { return Concat(g.Use(a), g.Use(b)) },
		"LayerNorm: 3 columns do not fit b":        func(g *Graph) *Tensor { return LayerNorm{b, b}.Apply(g.Use(a)) },
		"GRU: a needs a bias":                      func(g *Graph) *Tensor { return GRU(g.Use(a), Linear{Weights: a}, g.Windows(1, 2, 2)) },
		"a is already in use": func(g *Graph) *Tensor {
			bags := g.Bags(g.Count(2), 2, 2)
			return Add(Lookup(a, bags), Lookup(a, bags))
		},
	} {
		g := graphOf(&ps, Predict, ps.Draw(1))
		if _, err := g.Compile(build(g)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
