package graph

import "github.com/knowtrace/knowtrace/graph/ops"

// DKT is Deep Knowledge Tracing (Piech et al. 2015): an LSTM over embeddings of
// (skill, answer), with an output unit for each skill.
type DKT struct {
	Layers
	Response           *ops.Parameter
	Gates              ops.Linear
	Recurrence         *ops.Parameter
	Output, OutputBias *ops.Parameter
}

// NewDKT reads Skills, Hidden and Dropout.
func NewDKT(s Sizes) *DKT {
	n := &DKT{Layers: Layers{sizes: s}}
	n.Response = n.ResponseTable("response", s.Hidden)
	n.Gates = n.Linear("gates", s.Hidden, 4*s.Hidden)
	n.Recurrence = n.Projection("recurrence", s.Hidden, 4*s.Hidden, s.Hidden)
	n.Output = n.bySkill("output.weights", s.Hidden, embeddingStd/2)
	n.OutputBias = n.bySkill("output.bias", 1, 0)
	n.OutputBias.Decay = 0
	return n
}

// Forward implements Network.
func (n *DKT) Forward(in *Inputs) Outputs {
	questions, responses := in.Questions(), in.Responses()
	x := ops.Lookup(n.Response, responses.Bags)                                 // [responses, hidden]
	h := ops.LSTM(n.Gates.Apply(x).At(responses.Row), n.Recurrence, in.Windows) // [answers, hidden]
	h = ops.Dropout(ops.Shift(h, in.Windows), n.sizes.Dropout)                  // the state before each answer
	unit := ops.Lookup(n.Output, questions.Bags).At(questions.Row)              // only the unit that is asked
	return Outputs{Logit: ops.Add(ops.Dot(h, unit), ops.Lookup(n.OutputBias, questions.Bags).At(questions.Row))}
}
