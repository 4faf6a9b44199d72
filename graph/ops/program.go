package ops

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Program is a compiled graph.
type Program struct {
	// Outputs holds the tensors given to Compile, after each run.
	Outputs []device.Matrix
	graph   *Graph
	run     device.Kernel
	err     error
}

// Run queues one pass over the inputs as they were last set. It does not wait.
func (p *Program) Run() { p.run() }

// Err returns the first error of any run so far.
func (p *Program) Err() error { return cmp.Or(p.graph.Device.Err(), p.err) }

// Compile returns the program that computes the outputs and, unless it only peeks, moves every state on.
// A graph is compiled once, before its inputs are first set.
func (g *Graph) Compile(outputs ...*Tensor) (*Program, error) { return g.compile(outputs, nil) }

func (g *Graph) compile(outputs []*Tensor, others []*op) (*Program, error) {
	var ends []*op
	for _, output := range outputs {
		ends = append(ends, output.dense())
	}
	// No other graph shares the states of one that asks, so there a state matters only if the outputs need its op.
	if ends = append(ends, others...); g.Mode != Peek && g.bundles == nil {
		ends = append(ends, g.stateful...)
	}
	if g.err != nil {
		return nil, g.err
	}
	var roots gorgonia.Nodes
	for _, end := range ends {
		roots = roots.Add(end.node)
	}
	needed := g.expression.ExactSubgraphRoots(roots...)
	if err := g.bind(needed, ends); err != nil {
		return nil, err
	}
	p := &Program{graph: g, run: device.Sequence(g.kernels...)}
	for _, end := range ends[:len(outputs)] {
		p.Outputs = append(p.Outputs, end.output())
	}
	// The tape costs as much as the arithmetic of one answer, so live graphs walk the sorted ops themselves.
	if g.Mode == Train || g.Mode == Predict {
		tape := gorgonia.NewTapeMachine(needed)
		runtime.SetFinalizer(tape, nil) // it does nothing, and on a cycle it would keep every buffer alive
		p.run = func() {
			p.err = cmp.Or(p.err, tape.RunAll())
			tape.Reset()
			g.ran = 0
		}
	}
	return p, p.Err()
}

// bind makes the kernels of a graph, inputs first.
func (g *Graph) bind(needed *gorgonia.ExprGraph, ends []*op) error {
	if g.buffers != nil {
		return errors.New("the graph is already compiled")
	}
	sorted, err := gorgonia.Sort(needed)
	if err != nil {
		return err
	}
	var all []*op
	for _, node := range slices.Backward(sorted) {
		if g.ops[node] == nil {
			return fmt.Errorf("the stock op %v is left in the graph", node.Op())
		}
		all = append(all, g.ops[node])
	}
	g.buffers = newBuffers(all, ends)
	steps := singly(all)
	if g.chains() {
		steps = inChains(all, ends)
	}
	for _, s := range steps {
		if kernel := g.bindStep(s); kernel != nil {
			g.kernels = append(g.kernels, kernel)
		}
		for _, o := range s.ops {
			o.needs = len(g.kernels)
		}
	}
	return nil
}

func (g *Graph) bindStep(s step) device.Kernel {
	if s.over == nil {
		return g.bindOp(s.ops[0])
	}
	return g.Device.(device.Chainer).Chain(s.over.extent, func(passing func(cols int) device.Matrix) {
		g.buffers.openChain(s.ops, passing)
		for _, o := range s.ops {
			g.bindOp(o)
		}
		g.buffers.closeChain()
	})
}

func (g *Graph) bindOp(o *op) (kernel device.Kernel) {
	if o.bind != nil {
		kernel = o.bind(o.output())
	}
	g.buffers.done(o)
	return kernel
}
