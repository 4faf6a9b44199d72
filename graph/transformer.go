package graph

import (
	"fmt"

	"github.com/knowtrace/knowtrace/graph/ops"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// block is a transformer layer (Vaswani et al. 2017), from which SAKT, simpleKT and AKT are made:
//
//	x = norm(x + attention(queries, keys, values) Output)
//	x = norm(x + feed-forward(x))
//
// The projections before the attention have no bias, so those of a gathered table are taken on the table.
type block struct {
	Query, Key, Value *ops.Parameter // without a Query, the keys serve as queries
	Attention         ops.Attention
	Output            ops.Linear
	Norm              ops.LayerNorm
	FeedForward       *feedForward // or nil
}

// blockForm says how a block differs from the plainest.
type blockForm struct {
	OwnQuery      bool // queries have a projection of their own
	Monotonic     bool // scores decay with AKT's distance
	Self          bool // an answer attends to itself too
	NoFeedForward bool
}

// newBlocks adds a stack of Layers blocks. A head is Hidden / Heads wide, rounded up.
func newBlocks(n *Layers, name string, form blockForm) (blocks []block) {
	for layer := range n.sizes.Layers {
		blocks = append(blocks, newBlock(n, fmt.Sprint(name, layer+1), form))
	}
	return blocks
}

func newBlock(n *Layers, name string, form blockForm) (b block) {
	const firstSlope, firstDecay = -0.8, -1 // recent answers weigh more from the start
	s := n.sizes
	wide := s.Heads * numeric.CeilDiv(s.Hidden, s.Heads)
	b.Key = n.Projection(name+".key", s.Hidden, wide, s.Hidden)
	if form.OwnQuery {
		b.Query = n.Projection(name+".query", s.Hidden, wide, s.Hidden)
	} else {
		b.Key.InitStd *= 0.4 // a key's product with itself is large, and would fix attention on the same concept from the start
	}
	b.Value = n.Projection(name+".value", s.Hidden, wide, s.Hidden)
	if form.Monotonic {
		b.Attention = n.MonotonicAttention(name, s.Heads, s.Span)
		b.Attention.Decay.InitMean = firstDecay
	} else {
		b.Attention = n.Attention(name, s.Heads, s.Span)
	}
	b.Attention.Self, b.Attention.Slopes.InitMean = form.Self, firstSlope
	b.Output = n.Linear(name+".output", wide, s.Hidden)
	b.Norm = n.LayerNorm(name+".norm", s.Hidden)
	if !form.NoFeedForward {
		b.FeedForward = newFeedForward(n, name+".feed_forward")
	}
	return b
}

// forward lets x attend to the earlier answers, and returns [answers, hidden].
func (b block) forward(in *Inputs, x, keys, values *ops.Tensor) *ops.Tensor {
	k, v := ops.MatMul(keys, b.Key), ops.MatMul(values, b.Value)
	q := k
	if b.Query != nil {
		q = ops.MatMul(x, b.Query)
	}
	x = b.Norm.Apply(ops.Add(x, in.drop(b.Output.Apply(b.Attention.Apply(q, k, v, in.Windows)))))
	if b.FeedForward == nil {
		return x
	}
	return b.FeedForward.forward(in, x)
}

// feedForward is the second half of a block.
type feedForward struct {
	Hidden, Output ops.Linear
	Norm           ops.LayerNorm
}

func newFeedForward(n *Layers, name string) *feedForward {
	hidden := n.sizes.Hidden
	return &feedForward{n.Linear(name+".hidden", hidden, hidden), n.Linear(name+".output", hidden, hidden), n.LayerNorm(name+".norm", hidden)}
}

func (l *feedForward) forward(in *Inputs, x *ops.Tensor) *ops.Tensor {
	return l.Norm.Apply(ops.Add(x, in.drop(l.Output.Apply(in.drop(ops.ReLU(l.Hidden.Apply(x)))))))
}

// predictionLayer is the two hidden layers with which simpleKT and AKT predict, from a knowledge state and the question.
type predictionLayer struct {
	FromState      ops.Linear
	FromQuestion   *ops.Parameter
	Second, Output ops.Linear
}

func newPredictionLayer(n *Layers) (l predictionLayer) {
	hidden := n.sizes.Hidden
	l.FromState = n.Linear("prediction.from_state", hidden, hidden)
	l.FromQuestion = n.Projection("prediction.from_question", hidden, hidden, hidden)
	l.Second = n.Linear("prediction.second", hidden, hidden)
	l.Output = n.Linear("prediction.output", hidden, 1)
	return l
}

func (l predictionLayer) forward(in *Inputs, state, question *ops.Tensor) *ops.Tensor {
	h := in.drop(ops.ReLU(ops.Add(l.FromState.Apply(state), ops.MatMul(question, l.FromQuestion))))
	return l.Output.Apply(in.drop(ops.ReLU(l.Second.Apply(h))))
}

// raschEmbedding holds what simpleKT and AKT embed questions and answers with. An item's
// embedding is that of its concept, moved along the concept's variation by the item's difficulty.
type raschEmbedding struct {
	Concept, Variation, Outcome, Difficulty *ops.Parameter
}

func newRaschEmbedding(n *Layers, difficultyWidth int, variationStd float64) (e raschEmbedding) {
	const conceptStd, outcomeStd, difficultyDecay = 1, 0.5, 30
	hidden := n.sizes.Hidden
	e.Concept = n.bySkill("concept", hidden, conceptStd)
	e.Variation = n.bySkill("variation", hidden, variationStd)
	e.Outcome = n.New("outcome", 2, hidden, outcomeStd)
	// Most items have few answers, so each starts as its concept and is pulled back to it.
	e.Difficulty = n.ItemTable("difficulty", difficultyWidth)
	e.Difficulty.InitStd, e.Difficulty.Decay = 0, difficultyDecay
	return e
}

// lookUp returns the concepts and their variations by question, and the difficulties by item.
func (e raschEmbedding) lookUp(in *Inputs) (c, d, mu *ops.Tensor) {
	questions := in.Questions().Bags
	return ops.Lookup(e.Concept, questions), ops.Lookup(e.Variation, questions), ops.Lookup(e.Difficulty, in.Items().Bags)
}

// withOutcome adds to a table by question a row of outcomes for wrong or right, and returns [answers, hidden].
func withOutcome(in *Inputs, byQuestion *ops.Tensor, outcomes *ops.Parameter) *ops.Tensor {
	parts := in.ResponseParts()
	return ops.Add(byQuestion.At(parts.Question), in.Use(outcomes).At(parts.Outcome)).At(in.Responses().Row)
}

func (in *Inputs) drop(x *ops.Tensor) *ops.Tensor { return ops.Dropout(x, in.sizes.Dropout) }
