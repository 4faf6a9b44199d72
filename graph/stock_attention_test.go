package graph

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/knowtrace/knowtrace/graph/ops"
)

func relu(x *G.Node) *G.Node { return G.Must(G.Rectify(x)) }
func exp(x *G.Node) *G.Node  { return G.Must(G.Exp(x)) }

// stockReach gives AKT's distances for one query to a graph as inputs, since no gradient flows through them.
type stockReach struct {
	scores    []G.Value // by key, nearest first
	distances []float64
	values    []float64 // behind the input
}

// measureReaches sets each reach from the scores of the last run. Those of a layer are right once the layers below were.
func (s *stock) measureReaches() {
	for _, r := range s.reaches {
		var total, between float64
		for _, score := range r.scores {
			total += math.Exp(floats(score)[0])
		}
		for j, score := range r.scores {
			r.values[j] = math.Sqrt(r.distances[j] * between / total)
			between += math.Exp(floats(score)[0])
		}
	}
}

// pick returns a vector of n that is 1 from first to end-1.
func (s *stock) pick(n, first, end int) *G.Node {
	values := make([]float64, n)
	copy(values[first:], slices.Repeat([]float64{1}, end-first))
	return s.vector(values)
}

// attend takes keys and values nearest first.
func (s *stock) attend(a ops.Attention, q *G.Node, keys, values G.Nodes) *G.Node {
	cols := q.Shape()[0]
	width, out := cols/a.Heads, G.Nodes{s.zeros(cols)}
	for head := 0; head < a.Heads && len(keys) > 0; head++ {
		own, slopes := s.pick(cols, head*width, (head+1)*width), s.mean(a.Slopes, int32(head))
		reach := &stockReach{scores: make([]G.Value, len(keys)), values: make([]float64, len(keys)+1)}
		reaches := s.vector(reach.values)
		var powers G.Nodes
		for j, key := range keys {
			distance := float64(j + 1)
			if a.Self {
				distance--
			}
			ramp := make([]float64, a.Slopes.Cols)
			for k := range ramp {
				ramp[k] = min(max(1+math.Log2(distance)-float64(k), 0), 1)
			}
			score, bias := times(dot(times(q, own), key), G.NewConstant(1/math.Sqrt(float64(width)))), dot(slopes, s.vector(ramp))
			if a.Decay != nil {
				G.Read(sum(score, bias), &reach.scores[j])
				reach.distances = append(reach.distances, distance)
				rate := G.Must(G.Log1p(exp(dot(s.nodes[a.Decay], s.pick(a.Heads, head, head+1)))))
				score = times(score, exp(G.Must(G.Neg(times(rate, dot(reaches, s.pick(len(keys)+1, j, j+1)))))))
			}
			powers = append(powers, exp(sum(score, bias)))
		}
		if a.Decay != nil {
			s.reaches = append(s.reaches, reach)
		}
		for j, power := range powers {
			out = append(out, times(times(values[j], own), G.Must(G.HadamardDiv(power, sum(powers...)))))
		}
	}
	return sum(out...)
}

func (s *stock) layerNorm(x *G.Node, l ops.LayerNorm) *G.Node {
	n := l.Gain.Cols
	mean := func(x *G.Node) *G.Node { return dot(x, s.vector(slices.Repeat([]float64{1 / float64(n)}, n))) }
	x = minus(x, times(mean(x), s.pick(n, 0, n)))
	scale := exp(times(G.NewConstant(-0.5), G.Must(G.Log(sum(mean(times(x, x)), G.NewConstant(1e-5))))))
	return sum(times(times(x, scale), s.nodes[l.Gain]), s.nodes[l.Bias])
}

// block returns a block's output for each answer of a window.
func (s *stock) block(b block, xs, keys, values G.Nodes) (out G.Nodes) {
	for t, x := range xs {
		q := s.through(keys[t], b.Key)
		if b.Query != nil {
			q = s.through(x, b.Query)
		}
		var k, v G.Nodes
		for j := t; j >= max(t-b.Attention.Span, 0); j-- {
			if j < t || b.Attention.Self {
				k, v = append(k, s.through(keys[j], b.Key)), append(v, s.through(values[j], b.Value))
			}
		}
		x = s.layerNorm(sum(x, s.linear(s.attend(b.Attention, q, k, v), b.Output)), b.Norm)
		if f := b.FeedForward; f != nil {
			x = s.layerNorm(sum(x, s.linear(relu(s.linear(x, f.Hidden)), f.Output)), f.Norm)
		}
		out = append(out, x)
	}
	return out
}

func (s *stock) predictions(l predictionLayer, states, questions G.Nodes) (logits G.Nodes) {
	for t, h := range states {
		h = relu(sum(s.linear(h, l.FromState), s.through(questions[t], l.FromQuestion)))
		logits = append(logits, s.linear(relu(s.linear(h, l.Second)), l.Output))
	}
	return logits
}

func (s *stock) sakt(n *SAKT, window []answer) (logits G.Nodes) {
	var x, m G.Nodes
	for _, a := range window {
		x, m = append(x, s.question(n.Exercise, a)), append(m, s.response(n.Interaction, a))
	}
	for _, b := range n.blocks {
		x = s.block(b, x, m, m)
	}
	for _, h := range x {
		logits = append(logits, s.linear(h, n.Output))
	}
	return logits
}

// rasch returns an answer's concept, its variation, and its item's difficulty.
func (s *stock) rasch(e raschEmbedding, a answer) (c, d, mu *G.Node) {
	return s.question(e.Concept, a), s.question(e.Variation, a), s.mean(e.Difficulty, a.item+1)
}

func (s *stock) simpleKT(n *SimpleKT, window []answer) G.Nodes {
	var x, y G.Nodes
	for _, a := range window {
		z, v, m := s.rasch(n.embedding, a)
		x, y = append(x, sum(z, times(m, v))), append(y, sum(z, s.mean(n.embedding.Outcome, a.correct)))
	}
	h := x
	for _, b := range n.blocks {
		h = s.block(b, h, h, y)
	}
	return s.predictions(n.prediction, h, x)
}

func (s *stock) akt(n *AKT, window []answer) G.Nodes {
	var x, y G.Nodes
	for _, a := range window {
		c, d, mu := s.rasch(n.embedding, a)
		e, f := sum(c, s.mean(n.embedding.Outcome, a.correct)), sum(d, s.mean(n.OutcomeVariation, a.correct))
		x, y = append(x, sum(c, times(mu, d))), append(y, sum(e, times(mu, f)))
	}
	h := x
	for layer := range n.sizes.Layers {
		h, y = s.block(n.questionEncoder[layer], h, h, h), s.block(n.knowledgeEncoder[layer], y, y, y)
	}
	for _, b := range n.retriever {
		h = s.block(b, h, h, y)
	}
	return s.predictions(n.prediction, h, x)
}
