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
	nodes []node
	gates []gateUse
}

// node is a function of two earlier ones, with its partial derivatives.
type node struct {
	a, b     int32
	byA, byB float64
}

// gateUse stands for the edges from the gates of one skill and answer to their weights, which would be most of a tape.
type gateUse struct {
	inputs                                   [inputCount]float64
	slopes                                   [gateCount]float64
	firstNode, firstWeight, firstBias, count int
}

func newTape(weights int) *tape { return &tape{nodes: make([]node, 1+weights)} }

func (t *tape) reset(weights int) { *t = tape{t.nodes[:1+weights], t.gates[:0]} }

// weight returns one of the model's weights.
func weight(weights []float64, i int) value { return value{weights[i], int32(i + 1)} }

// result returns x as a function of a and b, with those partial derivatives.
func (t *tape) result(x float64, a int32, byA float64, b int32, byB float64) value {
	if t == nil {
		return value{x: x}
	}
	t.nodes = append(t.nodes, node{a, b, byA, byB})
	return value{x, int32(len(t.nodes) - 1)}
}

// add returns a + scale·b.
func (t *tape) add(a value, scale float64, b value) value {
	return t.result(a.x+scale*b.x, a.node, 1, b.node, scale)
}

// multiply returns scale·a·b.
func (t *tape) multiply(scale float64, a, b value) value {
	return t.result(scale*a.x*b.x, a.node, scale*b.x, b.node, scale*a.x)
}

// logistic returns σ(sign·(a + scale·b)).
func (t *tape) logistic(sign float64, a value, scale float64, b value) value {
	p := 1 / (1 + numeric.OddsAgainst(sign*(a.x+scale*b.x)))
	slope := sign * p * (1 - p)
	return t.result(p, a.node, slope, b.node, slope*scale)
}

// open fills gates[g] with σ(bias + w·x). The weights of gate 0 begin at first and its bias is weights[firstBias]; those of the next follow.
func (t *tape) open(gates []value, weights []float64, first, firstBias int, in *inputs) {
	// One loop for each kind of work, so that the processor does that of several gates at once.
	for g := range gates {
		gates[g].x = weights[firstBias+g] + dot((*[inputCount]float64)(weights[first+g*inputCount:]), &in.x)
	}
	for g := range gates {
		gates[g] = constant(1 / (1 + numeric.OddsAgainst(gates[g].x)))
	}
	if t == nil {
		return
	}
	t.gates = slices.Grow(t.gates, 1)[:len(t.gates)+1]
	use := &t.gates[len(t.gates)-1]
	use.inputs, use.firstNode, use.firstWeight, use.firstBias, use.count = in.x, len(t.nodes), first, firstBias, len(gates)
	for g, p := range gates {
		w, slope := weights[first+g*inputCount:], p.x*(1-p.x)
		gates[g], use.slopes[g] = t.result(p.x, in.level.node, slope*w[ofLevel], in.ability.node, slope*w[ofAbility]), slope
	}
}

// backward carries the gradient, which has an entry for each node, back to the weights.
func (t *tape) backward(gradient []float64, weights int) {
	nodes := t.nodes
	for i := len(nodes) - 1; i > weights; i-- {
		n, g := nodes[i], gradient[i]
		gradient[n.a] += n.byA * g
		gradient[n.b] += n.byB * g
	}
	byWeight := gradient[1:]
	for i := range t.gates {
		use := &t.gates[i]
		for g, slope := range use.slopes[:use.count] {
			if slope *= gradient[use.firstNode+g]; slope != 0 {
				byWeight[use.firstBias+g] += slope
				addScaled((*[inputCount]float64)(byWeight[use.firstWeight+g*inputCount:]), slope, &use.inputs)
			}
		}
	}
}

// These two are written out, since the compiler unrolls no loop.

func dot(w, x *[17]float64) float64 {
	return w[0]*x[0] + (w[1]*x[1] + w[2]*x[2] + w[3]*x[3] + w[4]*x[4]) + (w[5]*x[5] + w[6]*x[6] + w[7]*x[7] + w[8]*x[8]) +
		(w[9]*x[9] + w[10]*x[10] + w[11]*x[11] + w[12]*x[12]) + (w[13]*x[13] + w[14]*x[14] + w[15]*x[15] + w[16]*x[16])
}

func addScaled(sum *[17]float64, scale float64, x *[17]float64) {
	sum[0] += scale * x[0]
	for i := 1; i < len(x)-3; i += 4 {
		sum[i] += scale * x[i]
		sum[i+1] += scale * x[i+1]
		sum[i+2] += scale * x[i+2]
		sum[i+3] += scale * x[i+3]
	}
}
