package graph

import "github.com/knowtrace/knowtrace/graph/ops"

// SAKT is Self-Attentive Knowledge Tracing (Pandey and Karypis 2019): the exercise that is asked
// attends to the earlier interactions. docs/attention.md lists the departures from the paper.
type SAKT struct {
	Layers
	Exercise, Interaction *ops.Parameter
	blocks                []block
	Output                ops.Linear
}

// NewSAKT reads Skills, Hidden, Heads, Layers, Span and Dropout.
func NewSAKT(s Sizes) *SAKT {
	n := &SAKT{Layers: NewLayers(s)}
	n.Exercise = n.SkillTable("exercise", s.Hidden)
	n.Interaction = n.ResponseTable("interaction", s.Hidden)
	n.blocks = newBlocks(&n.Layers, "block", blockForm{OwnQuery: true})
	n.Output = n.Linear("output", s.Hidden, 1)
	return n
}

// Forward implements Network.
func (n *SAKT) Forward(in *Inputs) Outputs {
	questions, responses := in.Questions(), in.Responses()
	x := ops.Lookup(n.Exercise, questions.Bags).At(questions.Row)
	m := ops.Lookup(n.Interaction, responses.Bags).At(responses.Row)
	for _, b := range n.blocks {
		x = b.forward(in, x, m, m)
	}
	return Outputs{Logit: n.Output.Apply(in.drop(x))}
}
