// Package testnetwork holds a network of the ops that no stock network uses, for the tests of each device.
package testnetwork

import (
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Gated gives layer norm, concatenation and slices each kind of operand: gathered, repeated, a lazy sum, and one used twice.
type Gated struct {
	graph.Layers
	Question, Response, Constant      *ops.Parameter
	Gates, Recurrence, Output         ops.Linear
	ResponseNorm, StateNorm, JoinNorm ops.LayerNorm
}

// NewGated reads Skills and Hidden, which must be at least 3.
func NewGated(s graph.Sizes) *Gated {
	n, joined := &Gated{Layers: graph.NewLayers(s)}, 4*s.Hidden+5
	n.Question, n.Response, n.Constant = n.SkillTable("question", s.Hidden), n.ResponseTable("response", s.Hidden), n.New("constant", 1, 3, 1)
	n.Gates, n.Recurrence, n.Output = n.Linear("gates", s.Hidden, 3*s.Hidden), n.Linear("recurrence", s.Hidden, 3*s.Hidden), n.Linear("output", joined-1, 1)
	n.ResponseNorm, n.StateNorm, n.JoinNorm = n.LayerNorm("response_norm", s.Hidden), n.LayerNorm("state_norm", s.Hidden), n.LayerNorm("join_norm", joined)
	return n
}

// Forward implements graph.Network.
func (n *Gated) Forward(in *graph.Inputs) graph.Outputs {
	q := ops.Lookup(n.Question, in.Questions().Bags).At(in.Questions().Row)
	x := n.ResponseNorm.Apply(ops.Lookup(n.Response, in.Responses().Bags).At(in.Responses().Row))
	h := ops.Shift(ops.GRU(n.Gates.Apply(x), n.Recurrence, in.Windows), in.Windows)
	joined := n.JoinNorm.Apply(ops.Concat(in.Use(n.Constant), h, q, h, ops.Multiply(n.StateNorm.Apply(ops.Add(h, q)), q), q.Columns(1, 2)))
	return graph.Outputs{Logit: n.Output.Apply(joined.Columns(1, joined.Cols()-1))}
}
