package mastery

import (
	"math"
	"slices"
)

// value is a number, with its node on a tape. Node 0 stands for every constant.
type value struct {
	x    float64
	node int32
}

func constant(x float64) value { return value{x: x} }

// tape records arithmetic for reverse-mode differentiation. A nil tape only computes, so a fit and a live student share one formula.
// Nodes 1 to len(weights) are the weights.
type tape struct {
	edges []edge
	nodes int32
}

type edge struct {
	to, from int32
	slope    float32
}

// weight returns one of the model's weights.
func weight(weights []float64, i int) value { return value{weights[i], int32(i + 1)} }

// result returns x as a function of a and b, with those partial derivatives.
func (t *tape) result(x float64, a value, byA float64, b value, byB float64) value {
	if t == nil {
		return constant(x)
	}
	t.nodes++
	t.edges = append(t.edges, edge{t.nodes, a.node, float32(byA)}, edge{t.nodes, b.node, float32(byB)})
	return value{x, t.nodes}
}

// add returns a + scale·b.
func (t *tape) add(a value, scale float64, b value) value {
	return t.result(a.x+scale*b.x, a, 1, b, scale)
}

// multiply returns scale·a·b.
func (t *tape) multiply(scale float64, a, b value) value {
	return t.result(scale*a.x*b.x, a, scale*b.x, b, scale*a.x)
}

// logistic returns σ(scale·a).
func (t *tape) logistic(scale float64, a value) value {
	p := 1 / (1 + math.Exp(-scale*a.x))
	return t.result(p, a, scale*p*(1-p), value{}, 0)
}

// gate returns σ(bias + w·x), where w is the weights from first on.
func (t *tape) gate(bias value, weights []float64, first int, x *inputs) value {
	w, sum := weights[first:first+inputCount], bias.x
	for i := range x {
		sum += w[i] * x[i].x
	}
	p := 1 / (1 + math.Exp(-sum))
	if t == nil {
		return constant(p)
	}
	t.nodes++
	slope := p * (1 - p)
	t.edges = append(t.edges, edge{t.nodes, bias.node, float32(slope)})
	for i, input := range x {
		if input.x != 0 {
			t.edges = append(t.edges, edge{t.nodes, int32(first + i + 1), float32(slope * input.x)})
		}
		if input.node != 0 {
			t.edges = append(t.edges, edge{t.nodes, input.node, float32(slope * w[i])})
		}
	}
	return value{p, t.nodes}
}

// backward carries the gradient, which has an entry for each node, back to the weights.
func (t *tape) backward(gradient []float64) {
	for _, e := range slices.Backward(t.edges) {
		gradient[e.from] += float64(e.slope) * gradient[e.to]
	}
}
