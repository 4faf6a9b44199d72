package ops

import (
	"math"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Attention is causal multi-head attention (Vaswani et al. 2017) without its projections. For each head:
//
//	y = softmax(q · keys / sqrt(head width) + bias(distance)) · values
//
// A query sees the Span answers before it, whatever window they lie in, and gives zeros if there are none.
// Positions are relative: the bias is a learned function of the distance in answers; see Slopes.
// It costs two multiply-adds for each column and answer seen, and its state is a ring of 2 Span rows.
type Attention struct {
	Heads, Span int
	// Self lets a query see its own answer too. Without it, Apply delays keys and values, which may then hold the outcome.
	Self bool
	// Slopes has a row for each head: what its bias gains from distance 0 to 1, from 1 to 2, from 2 to 4, and so on.
	// Between those distances the bias is linear in their logarithm, so equal slopes give a power law. Its shape does not depend on Span.
	Slopes *Parameter
	// Decay, if not nil, shrinks each score with AKT's context-aware distance; see device.Attention.
	Decay *Parameter
}

// slopeCount lets the bias change up to a distance of 2,048.
const slopeCount = 12

// Attention adds a layer whose bias starts at zero. Its parameters have no weight decay.
func (ps *Parameters) Attention(name string, heads, span int) Attention {
	slopes := ps.New(name+".slopes", heads, slopeCount, 0)
	slopes.Decay = 0
	return Attention{Heads: heads, Span: span, Slopes: slopes}
}

// MonotonicAttention adds the attention of AKT (Ghosh et al. 2020), which has a rate of decay for each head.
func (ps *Parameters) MonotonicAttention(name string, heads, span int) Attention {
	a := ps.Attention(name, heads, span)
	a.Decay = ps.Bias(name+".decay", heads)
	return a
}

// Apply returns y, with the heads side by side. The operands are of one width, and have a row for each answer.
func (a Attention) Apply(queries, keys, values *Tensor, windows *Windows) *Tensor {
	g, name := queries.graph, "Attention("+a.Slopes.Name+")"
	g.require(a.Heads > 0 && a.Heads == a.Slopes.Rows && queries.cols%a.Heads == 0, "%s: %d columns cannot be cut into %d heads", name, queries.cols, a.Heads)
	g.require(a.Span > 0, "%s: the span is %d, but must be at least 1", name, a.Span)
	commonShape(name, queries, keys, values)
	g.require(keys.rows.same(queries.rows) && values.rows.same(queries.rows), "%s: the operands have different rows", name)
	if g.err != nil {
		return queries
	}

	call := &attending{Attention: a, name: name, windows: windows, queries: queries.perRow()}
	first, asking := g.recall()
	if a.Self && (asking || g.Mode == Peek) {
		call.own = []term{keys.perRow(), values.perRow()}
	}
	switch {
	case asking:
		call.earlier, call.places = []term{first.operands[0].perRow(), first.operands[1].perRow()}, g.bundles.Start.ints
		return windows.add(call.op(queries.rows))
	case g.Mode == Peek:
		return g.add(call.op(queries.rows)).tensor()
	}
	call.earlier = []term{keys.perRow(), values.perRow()}
	return g.remember(windows.add(call.op(queries.rows)), keys, values)
}

// bias returns the bias by head and distance.
func (a Attention) bias(g *Graph) *op {
	distances := a.Span + 1
	ramps := make([]float32, a.Slopes.Cols*distances)
	for slope := range a.Slopes.Cols {
		if slope == 0 && !a.Self {
			continue // it would raise every score alike, and Adam would follow the rounding errors in its gradient
		}
		for distance := 1; distance < distances; distance++ {
			ramps[slope*distances+distance] = float32(min(max(1+math.Log2(float64(distance))-float64(slope), 0), 1))
		}
	}
	m := g.Device.NewMatrix(device.Fixed(a.Slopes.Cols), distances)
	g.Device.Write(m, ramps)
	return product(g.Use(a.Slopes), g.leaf("ramps", fixed(a.Slopes.Cols), m).dense()).dense()
}

// attending is one call of the kernel.
type attending struct {
	Attention
	name         string
	windows      *Windows
	queries      term
	earlier, own []term // keys and values, or nil; see device.Attention
	places       device.Ints
}

func (a *attending) op(rows *Count) *op {
	g, cols := a.queries.table.graph, a.queries.table.cols
	operands := append(append([]term{a.queries}, a.earlier...), a.own...)
	o := &op{name: a.name, rows: rows, cols: cols, reads: operands, delays: !a.Self}
	if o.delays {
		o.reads = operands[:1]
	}
	for _, operand := range operands {
		o.inputs = append(o.inputs, operand.table)
	}
	bias, state := a.bias(g), g.nextRing(a.Span, cols)
	o.inputs = append(o.inputs, bias)
	var decay *op
	if a.Decay != nil {
		decay = g.Use(a.Decay).dense()
		o.inputs = append(o.inputs, decay)
	}

	var backward func(device.AttentionGradients) device.Kernel
	o.bind = func(out device.Matrix) (forward device.Kernel) {
		args := device.Attention{
			Windows: a.windows.Windows, Heads: a.Heads, Span: a.Span, Self: a.Self, Out: out, Queries: a.queries.rows(),
			Places: a.places, Bias: bias.output(), Decay: decay.outputIfAny(), State: state,
			Unread: g.Mode == Observe && g.buffers.readers[o] == 1, // the one reader is the program, which wants the state
		}
		if a.earlier != nil {
			args.Keys, args.Values = a.earlier[0].rows(), a.earlier[1].rows()
		}
		if a.own != nil {
			args.OwnKeys, args.OwnValues = a.own[0].rows(), a.own[1].rows()
		}
		forward, backward = g.Device.Attention(args)
		return forward
	}
	o.diff = func(y, dy *op) []*Tensor {
		var dOperands [5]*op // queries, keys, values, own keys, own values
		var dBias, dDecay *op
		dOperands[0] = y.like("attention gradient", func(out device.Matrix) device.Kernel {
			return backward(device.AttentionGradients{
				Out: dy.output(), Queries: out, Keys: dOperands[1].output(), Values: dOperands[2].output(),
				OwnKeys: dOperands[3].outputIfAny(), OwnValues: dOperands[4].outputIfAny(), Bias: dBias.output(), Decay: dDecay.outputIfAny(),
			})
		}, append([]*op{y, dy}, y.inputs...)...)
		var gradients []*Tensor
		for i, operand := range operands {
			if i > 0 {
				dOperands[i] = dOperands[0].also(rows, cols)
			}
			gradients = append(gradients, operand.back(dOperands[i]))
		}
		dBias = dOperands[0].also(bias.rows, bias.cols)
		if gradients = append(gradients, dBias.tensor()); decay != nil {
			dDecay = dOperands[0].also(decay.rows, decay.cols)
			gradients = append(gradients, dDecay.tensor())
		}
		return gradients
	}
	return o
}
