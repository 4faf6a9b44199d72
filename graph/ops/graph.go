// Package ops builds networks from whole-sequence Gorgonia ops.
//
// Gorgonia holds the symbolic graph, derives the backward graph and runs both.
// Each op covers a whole batch of windows and calls one kernel of a device, so a
// network is a few dozen ops and never names its device.
//
// Building needs no error checks: the first mistake sticks, and Compile reports it.
// One such mistake is to let an answer's outcome reach its own prediction; see Graph.RequireCausal.
package ops

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Mode says what a graph is for. The same network code builds all four.
type Mode int

const (
	// Predict runs windows forward.
	Predict Mode = iota
	// Train is Predict with dropout.
	Train
	// Observe is Predict for one student's next answers, where latency counts.
	Observe
	// Peek scores candidates, each a window of one, against state slot 0 without changing it.
	Peek
)

// Config is what a graph is built on.
type Config struct {
	Device  device.Device
	Weights *Weights
	Mode    Mode
	States  *States // nil if no window is continued
	Seed    uint32  // of dropout
	// Overlap says that the device runs independent kernels side by side, which shared buffers would prevent.
	Overlap bool
}

// Graph is a network under construction, and afterwards the place to set its inputs.
type Graph struct {
	Config
	inputs     writer
	expression *gorgonia.ExprGraph
	ops        map[*gorgonia.Node]*op
	hashes     map[uint32]bool
	parameters map[*Parameter]*Tensor
	sparse     map[*Parameter]*Bags
	stateful   []*op
	states     int
	twins      []twin
	bundles    *Bundles // nil unless the graph is asking
	lookups    map[*Parameter]*Tensor
	step       *Count
	dropouts   uint32
	buffers    *buffers
	kernels    []device.Kernel
	ran        int // of them, by the tape in this pass
	err        error
}

// NewGraph starts an empty graph.
func NewGraph(config Config) *Graph {
	g := &Graph{
		Config: config, inputs: config.Device, expression: gorgonia.NewGraph(), ops: map[*gorgonia.Node]*op{}, hashes: map[uint32]bool{},
		parameters: map[*Parameter]*Tensor{}, sparse: map[*Parameter]*Bags{}, lookups: map[*Parameter]*Tensor{},
	}
	if g.States == nil {
		g.States = NewStates(g.Device, 1)
	}
	g.step = g.Count(1)
	return g
}

// SetStep sets the number of the training step, from 1. Dropout and the optimiser read it.
func (g *Graph) SetStep(step int) { g.step.write(step) }

// Err returns the first mistake in building the graph so far.
func (g *Graph) Err() error { return g.err }

// chains reports whether the device takes rows through many ops at once. Then a cheap op costs less than a matrix that is kept.
func (g *Graph) chains() bool {
	_, chains := g.Device.(device.Chainer)
	return chains
}

func (g *Graph) require(holds bool, format string, args ...any) {
	if !holds && g.err == nil {
		g.err = fmt.Errorf(format, args...)
	}
}

// add puts o into the symbolic graph.
func (g *Graph) add(o *op) *op {
	o.graph = g
	o.link()
	children := make(gorgonia.Nodes, len(o.inputs))
	for i, input := range o.inputs {
		children[i] = input.node
	}
	// Gorgonia merges nodes whose 32-bit hashes are equal, so try labels until the hash is new.
	for o.node == nil || g.hashes[o.node.Hashcode()] {
		o.serial = len(g.ops)
		symbol := &symbol{o, fmt.Sprintf("%s#%d", o.name, o.serial)}
		if len(children) == 0 {
			o.node = gorgonia.NewMatrix(g.expression, gorgonia.Float32,
				gorgonia.WithName(symbol.label), gorgonia.WithShape(o.Shape()...), gorgonia.WithValue(o))
		} else {
			// It fails only on a type or arity that differs from the op's own.
			o.node = gorgonia.Must(gorgonia.ApplyOp(symbol, children...))
		}
		g.ops[o.node] = o
	}
	g.hashes[o.node.Hashcode()] = true
	return o
}

// constant adds a matrix that is filled with one value.
func (g *Graph) constant(rows, cols int, value float32) *op {
	m := g.Device.NewMatrix(device.Fixed(rows), cols)
	g.Device.Write(m, slices.Repeat([]float32{value}, rows*cols))
	return g.leaf("constant", fixed(rows), m).dense()
}

// leaf adds a matrix that no op computes.
func (g *Graph) leaf(name string, rows *Count, m device.Matrix) *Tensor {
	return g.add(&op{name: name, rows: rows, cols: m.Cols, matrix: m}).tensor()
}
