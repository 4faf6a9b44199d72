package ops

import (
	"gorgonia.org/gorgonia"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Training is a program that also derives the gradient of the loss for every parameter in use.
type Training struct {
	*Program
	// Gradients has an entry for each such parameter, with its weights, gradient and decay.
	Gradients []device.Parameter
	labels    device.Ints
	described []*Parameter // of the Gradients
}

// CompileTraining derives the backward graph for the loss scale * sum of cross-entropy(sigmoid(logit),
// label), over every answer of each of logits. The program's one output is the first of them.
func (g *Graph) CompileTraining(parameters *Parameters, scale float32, logits ...*Tensor) (*Training, error) {
	t := &Training{labels: g.Device.NewInts(logits[0].rows.extent.Max)}
	var ends, slopes gorgonia.Nodes
	for _, logit := range logits {
		z := logit.dense()
		dz := z.like("loss gradient", func(out device.Matrix) device.Kernel {
			return g.Device.LossGradient(device.LossGradient{Out: out, Logits: z.output(), Labels: t.labels, Scale: scale})
		}, z).byRows()
		ends, slopes = append(ends, z.node), append(slopes, dz.node)
		g.require(z.cols == 1, "the logits have %d columns", z.cols)
	}
	if g.err != nil {
		return nil, g.err
	}

	var leaves gorgonia.Nodes
	for _, p := range parameters.List {
		if used := g.parameters[p]; used != nil {
			leaves, t.described = append(leaves, used.dense().node), append(t.described, p)
		}
	}
	nodes, err := gorgonia.Backpropagate(ends, slopes, leaves)
	if err != nil {
		return nil, err
	}
	gradients := make([]*op, len(nodes))
	for i, node := range nodes {
		gradients[i] = g.adopt(node)
	}
	if t.Program, err = g.compile(logits[:1], gradients); err != nil {
		return nil, err
	}
	for i, p := range t.described {
		t.Gradients = append(t.Gradients, device.Parameter{Weights: g.Weights.Matrices[p.place], Gradient: gradients[i].output(), Decay: p.Decay})
		if bags := g.sparse[p]; bags != nil {
			t.Gradients[i].Rows = bags.ids.ints
		}
	}
	return t, t.Err()
}

// SetLabels sets each answer's label: 1, 0 or device.Masked.
func (t *Training) SetLabels(labels []int32) { t.graph.inputs.WriteInts(t.labels, labels) }
