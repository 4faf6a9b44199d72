package mastery

import (
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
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
	edges  []edge
	gates  []gateUse
	inputs [][inputCount]float32 // of the gates
	nodes  int32
}

type edge struct {
	to, from int32
	slope    float32
}

// gateUse stands for the edges from a gate to its weights, which would be most of a tape.
type gateUse struct {
	node, firstWeight, inputs int32
	slope                     float32
}

func (t *tape) reset(weights int) { *t = tape{t.edges[:0], t.gates[:0], t.inputs[:0], int32(weights)} }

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
	p := 1 / (1 + numeric.OddsAgainst(scale*a.x))
	return t.result(p, a, scale*p*(1-p), value{}, 0)
}

// situate notes the inputs of the gates that follow.
func (t *tape) situate(in *inputs) {
	if t != nil {
		var numbers [inputCount]float32
		for i, x := range &in.x {
			numbers[i] = float32(x)
		}
		t.inputs = append(t.inputs, numbers)
	}
}

// gate returns σ(bias + w·x), where w is the weights from first on.
func (t *tape) gate(bias value, weights []float64, first int, in *inputs) value {
	w, x, even, odd := (*[inputCount]float64)(weights[first:]), &in.x, bias.x, 0.0
	for i := 0; i < inputCount; i += 2 { // two sums, so that each addition need not wait for the last
		if even += w[i] * x[i]; i+1 < inputCount {
			odd += w[i+1] * x[i+1]
		}
	}
	p := 1 / (1 + numeric.OddsAgainst(even+odd))
	if t == nil {
		return constant(p)
	}
	slope := p * (1 - p)
	result := t.result(p, in.level, slope*w[ofLevel], in.ability, slope*w[ofAbility])
	t.edges = append(t.edges, edge{result.node, bias.node, float32(slope)})
	t.gates = append(t.gates, gateUse{result.node, int32(first), int32(len(t.inputs) - 1), float32(slope)})
	return result
}

// backward carries the gradient, which has an entry for each node, back to the weights.
func (t *tape) backward(gradient []float64) {
	for _, e := range slices.Backward(t.edges) {
		gradient[e.from] += float64(e.slope) * gradient[e.to]
	}
	for _, g := range t.gates {
		scale, byWeight := float64(g.slope)*gradient[g.node], (*[inputCount]float64)(gradient[g.firstWeight+1:])
		for i, x := range &t.inputs[g.inputs] {
			byWeight[i] += scale * float64(x)
		}
	}
}
