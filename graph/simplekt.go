package graph

import "github.com/knowtrace/knowtrace/graph/ops"

// SimpleKT is simpleKT (Liu et al. 2023): Rasch embeddings, with a vector for each item's difficulty,
// and ordinary dot-product attention. docs/attention.md lists the departures from the paper.
type SimpleKT struct {
	Layers
	embedding  raschEmbedding
	blocks     []block
	prediction predictionLayer
}

// NewSimpleKT reads Skills, Items, Hidden, Heads, Layers, Span and Dropout.
func NewSimpleKT(s Sizes) *SimpleKT {
	n := &SimpleKT{Layers: NewLayers(s)}
	n.embedding = newRaschEmbedding(&n.Layers, s.Hidden, 0.3)
	n.blocks = newBlocks(&n.Layers, "block", blockForm{})
	n.prediction = newPredictionLayer(&n.Layers)
	return n
}

// Forward implements Network.
func (n *SimpleKT) Forward(in *Inputs) Outputs {
	question, item := in.Questions().Row, in.Items().Row
	z, v, m := n.embedding.lookUp(in)
	x := ops.Add(z.At(question), ops.Multiply(m.At(item), v.At(question))) // x = z + m ⊙ v
	y := withOutcome(in, z, n.embedding.Outcome)                           // y = z + r
	h := x
	for _, b := range n.blocks {
		h = b.forward(in, h, h, y)
	}
	return Outputs{Logit: n.prediction.forward(in, h, x)}
}
