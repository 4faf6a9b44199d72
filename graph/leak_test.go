package graph

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// sketch is a network with parameters two columns wide, for any equations.
type sketch struct {
	Layers
	skill, response, square, gates, output *ops.Parameter
	gru                                    ops.Linear
	norm                                   ops.LayerNorm
	forward                                func(sketched) Outputs
}

type sketched struct {
	*sketch
	*Inputs
}

func newSketch(forward func(sketched) Outputs) *sketch {
	n := &sketch{Layers: NewLayers(Sizes{Skills: 1, Side: features.Side{Before: 2, After: 2}}), forward: forward}
	n.skill, n.response = n.SkillTable("skill", 2), n.ResponseTable("response", 2)
	n.square, n.gates, n.output = n.New("square", 2, 2, 1), n.New("gates", 2, 8, 1), n.New("output", 2, 1, 1)
	n.gru, n.norm = n.Linear("gru", 2, 6), n.LayerNorm("norm", 2)
	return n
}

func (n *sketch) Forward(in *Inputs) Outputs { return n.forward(sketched{n, in}) }

func (s sketched) asked() *ops.Tensor {
	return ops.Lookup(s.skill, s.Questions().Bags).At(s.Questions().Row)
}
func (s sketched) answered() *ops.Tensor {
	return ops.Lookup(s.response, s.Responses().Bags).At(s.Responses().Row)
}
func (s sketched) outcome() *ops.Tensor             { return s.Use(s.square).At(s.Outcomes()) }
func (s sketched) column(x *ops.Tensor) *ops.Tensor { return ops.MatMul(x, s.output) }

// expectLeak compiles a network in every mode. An empty path means that it must be accepted.
func expectLeak(t *testing.T, n Network, path string) {
	t.Helper()
	for _, mode := range []ops.Mode{ops.Train, ops.Predict, ops.Observe, ops.Peek} {
		d := cpu.New(1)
		in, out := Build(n, ops.Config{Device: d, Weights: n.Describe().On(d), Mode: mode}, Capacity{Windows: 2, Answers: 4, Longest: 2, Questions: 2, Skills: 2})
		_, err := in.Compile(out.Logit)
		if path == "" && err != nil || path != "" && (!errors.Is(err, ops.ErrLeak) || !strings.Contains(err.Error(), path)) {
			t.Errorf("mode %d gives %v, want the path %q", mode, err, path)
		}
	}
}

func TestAnOutcomeCannotReachItsOwnLogit(t *testing.T) {
	for i, c := range []struct {
		path   string
		hidden func(s sketched) *ops.Tensor
	}{
		{"by Responses → Lookup(response) → MatMul(output) → logit.", func(s sketched) *ops.Tensor {
			return ops.Lookup(s.response, s.Responses().Bags)
		}},
		{"by Responses → Lookup(response) → MatMul(output) → logit.", sketched.answered},
		{"by Outcomes → logit.", sketched.outcome},
		{"Responses → Lookup(response) → RNN(square) → MatMul(output)", func(s sketched) *ops.Tensor { return ops.RNN(s.answered(), s.square, s.Windows) }},
		{"Outcomes → LSTM(gates)", func(s sketched) *ops.Tensor { return ops.LSTM(ops.MatMul(s.outcome(), s.gates), s.gates, s.Windows) }},
		{"Outcomes → Concat → GRU(gru.weights)", func(s sketched) *ops.Tensor {
			q := s.asked()
			return ops.GRU(ops.Concat(q, s.outcome(), q), s.gru, s.Windows)
		}},
		{"Outcomes → Columns", func(s sketched) *ops.Tensor { return s.outcome().Columns(0, 2) }},
		{"by Outcomes → logit.", func(s sketched) *ops.Tensor { return s.norm.Apply(s.outcome()) }},
		{"Tanh → LayerNorm", func(s sketched) *ops.Tensor { return s.norm.Apply(ops.Tanh(s.outcome())) }},
		{"Outcomes → Multiply", func(s sketched) *ops.Tensor { return ops.Multiply(s.asked(), s.outcome()) }},
		{"Outcomes → Softmax", func(s sketched) *ops.Tensor { return ops.Softmax(s.outcome().Scale(2)) }},
		{"Outcomes → Tanh", func(s sketched) *ops.Tensor { return ops.Dropout(ops.Tanh(s.outcome()), 0.5) }},
		{"Outcomes → Add", func(s sketched) *ops.Tensor { return ops.Add(ops.Shift(s.answered(), s.Windows), s.outcome()) }},
		{"by Outcomes →", func(s sketched) *ops.Tensor {
			q := s.asked()
			return ops.MemoryScan(s.outcome(), q, q, s.square, s.Windows)
		}},
		{"by Responses → At →", func(s sketched) *ops.Tensor { // only which answers share a row
			return s.Use(s.square).At(s.OneHot(s.Responses().count, 2)).At(s.Responses().Row)
		}},
		{"an Index that can pick a later answer", func(s sketched) *ops.Tensor {
			return ops.Shift(s.answered(), s.Windows).At(s.Index(s.Windows.Answers, s.Windows.Answers))
		}},
		{"by seconds → MatMul", func(s sketched) *ops.Tensor {
			seconds := s.Dense(s.Windows.Answers, 2)
			seconds.MarkOutcome("seconds")
			return seconds.Tensor
		}},
		{"by hints → Columns", func(s sketched) *ops.Tensor {
			hints := s.Records(s.Windows.Answers, 3, 1)
			defer hints.MarkOutcome("hints") // a mark may come after a use
			return hints.Columns(1, 2)
		}},
		{"by KnownAfter → MatMul", func(s sketched) *ops.Tensor { return s.Side(features.KnownAfter) }},
		{"by errors → Lookup(skill)", func(s sketched) *ops.Tensor {
			bags := s.Bags(s.Windows.Answers, 4, 2)
			bags.MarkOutcome("errors")
			return ops.Lookup(s.skill, bags)
		}},

		{"", func(s sketched) *ops.Tensor {
			return ops.Add(ops.Shift(s.Side(features.KnownAfter), s.Windows), s.Side(features.KnownBefore))
		}},
		{"", func(s sketched) *ops.Tensor { return ops.RNN(s.asked(), s.square, s.Windows) }},
		{"", func(s sketched) *ops.Tensor { return ops.Shift(ops.RNN(s.answered(), s.square, s.Windows), s.Windows) }},
		{"", func(s sketched) *ops.Tensor { return ops.RNN(ops.Shift(s.outcome(), s.Windows), s.square, s.Windows) }},
		{"", func(s sketched) *ops.Tensor {
			return ops.MemoryScan(s.asked(), s.answered(), s.outcome(), s.square, s.Windows)
		}},
		{"", func(s sketched) *ops.Tensor {
			x := s.answered()
			return ops.Shift(ops.MemoryScan(x, x, x, s.square, s.Windows), s.Windows)
		}},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			expectLeak(t, newSketch(func(s sketched) Outputs { return Outputs{Logit: s.column(c.hidden(s))} }), c.path)
		})
	}
}

func TestEveryOutputAndMemberIsChecked(t *testing.T) {
	for path, field := range map[string]func(*Outputs) **ops.Tensor{
		"Outcomes → ability":    func(o *Outputs) **ops.Tensor { return &o.Ability },
		"Outcomes → difficulty": func(o *Outputs) **ops.Tensor { return &o.Difficulty },
		"Outcomes → attention":  func(o *Outputs) **ops.Tensor { return &o.Attention },
	} {
		expectLeak(t, newSketch(func(s sketched) Outputs {
			out := Outputs{Logit: s.column(s.asked())}
			*field(&out) = s.column(s.outcome())
			return out
		}), path)
	}
	inputs := []func(sketched) *ops.Tensor{sketched.asked, sketched.outcome}
	expectLeak(t, NewEnsemble(2, func() Network {
		input := inputs[0]
		inputs = inputs[1:]
		return newSketch(func(s sketched) Outputs { return Outputs{Logit: s.column(input(s))} })
	}), "Outcomes → logit")
}
