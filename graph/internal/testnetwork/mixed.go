package testnetwork

import (
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Mixed reads every kind of input. Its recurrent layers come after the delay, so that in a bundle each must take a step of its own.
type Mixed struct {
	graph.Layers
	Item, Response, First        *ops.Parameter
	Scores, Gates, Reset, Output ops.Linear
	Plain, Long                  *ops.Parameter
	Gated                        ops.Linear
	Before, Earlier, After       graph.SideLayer
}

var mixedFeatures = append([]features.Feature{features.QuestionEasiness, features.SkillStrength, features.SkillRecent, features.Strength}, features.Gaps...)

// NewMixed reads Skills, Items, Side and Hidden.
func NewMixed(s graph.Sizes) *Mixed {
	n, width := &Mixed{Layers: graph.NewLayers(s)}, s.Hidden
	n.Item, n.Response, n.First = n.ItemTable("item", width), n.ResponseTable("response", width), n.New("first", width, width, 0.1)
	n.Scores, n.Output = n.Linear("scores", len(mixedFeatures), width), n.Linear("output", 2*width, 1)
	n.Plain = n.Projection("plain", width, width, width)
	n.Gates, n.Long = n.Linear("gates", width, 4*width), n.Projection("long", width, 4*width, width)
	n.Reset, n.Gated = n.Linear("reset", width, 3*width), n.Linear("gated", width, 3*width)
	n.Before = n.SideLayer("before", features.KnownBefore, width)
	n.Earlier = n.SideLayer("earlier", features.KnownEarlier, width)
	n.After = n.SideLayer("after", features.KnownAfter, width)
	return n
}

// Forward implements graph.Network.
func (n *Mixed) Forward(in *graph.Inputs) graph.Outputs {
	q := ops.Add(ops.Lookup(n.Item, in.Items().Bags).At(in.Items().Row), n.Scores.Apply(in.Features(mixedFeatures...)))
	q = n.Earlier.AddTo(n.Before.AddTo(q, in), in)
	x := n.After.AddTo(ops.Lookup(n.Response, in.Responses().Bags).At(in.Responses().Row), in)
	h := ops.RNN(ops.Add(q, ops.Shift(x, in.Windows)), n.Plain, in.Windows)
	h = ops.Add(h, ops.MemoryScan(ops.Softmax(h), ops.Sigmoid(x), ops.Tanh(x), n.First, in.Windows))
	h = ops.Add(h, ops.LSTM(n.Gates.Apply(h), n.Long, in.Windows))
	h = ops.Add(h, ops.GRU(n.Reset.Apply(h), n.Gated, in.Windows))
	return graph.Outputs{Logit: n.Output.Apply(ops.Concat(h, q))}
}
