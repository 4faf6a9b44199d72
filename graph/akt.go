package graph

import "github.com/knowtrace/knowtrace/graph/ops"

// AKT is context-aware Attentive Knowledge Tracing (Ghosh et al. 2020): Rasch embeddings, an encoder of questions, one of
// knowledge, and a retriever, all with monotonic attention. docs/attention.md lists the departures from the paper.
type AKT struct {
	Layers
	embedding                                    raschEmbedding
	OutcomeVariation                             *ops.Parameter
	questionEncoder, knowledgeEncoder, retriever []block
	prediction                                   predictionLayer
}

// NewAKT reads Skills, Items, Hidden, Heads, Layers, Span and Dropout.
func NewAKT(s Sizes) *AKT {
	n := &AKT{Layers: NewLayers(s)}
	n.embedding = newRaschEmbedding(&n.Layers, 1, 1)
	n.OutcomeVariation = n.New("outcome_variation", 2, s.Hidden, embeddingStd)
	n.questionEncoder = newBlocks(&n.Layers, "question_encoder", blockForm{Monotonic: true, Self: true, NoFeedForward: true})
	n.knowledgeEncoder = newBlocks(&n.Layers, "knowledge_encoder", blockForm{Monotonic: true, Self: true})
	n.retriever = newBlocks(&n.Layers, "retriever", blockForm{Monotonic: true})
	n.prediction = newPredictionLayer(&n.Layers)
	return n
}

// Forward implements Network.
func (n *AKT) Forward(in *Inputs) Outputs {
	question := in.Questions().Row
	c, d, difficulties := n.embedding.lookUp(in)
	mu := difficulties.At(in.Items().Row)
	e, f := withOutcome(in, c, n.embedding.Outcome), withOutcome(in, d, n.OutcomeVariation)
	x := ops.AddScaled(c.At(question), mu, d.At(question)) // x = c + μ d
	y := ops.AddScaled(e, mu, f)                           // y = e + μ f

	h := x
	for _, b := range n.questionEncoder {
		h = b.forward(in, h, h, h)
	}
	for _, b := range n.knowledgeEncoder {
		y = b.forward(in, y, y, y)
	}
	for _, b := range n.retriever { // sees the knowledge of earlier answers only
		h = b.forward(in, h, h, y)
	}
	return Outputs{Logit: n.prediction.forward(in, h, x)}
}
