package ops

import (
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/knowtrace/knowtrace/graph/device"
)

// op is one node. It owns its output, and is also the opaque gorgonia.Value that stands for it on the tape.
type op struct {
	name   string
	rows   *Count
	cols   int
	inputs []*op // every op whose output the kernel reads
	// reads lists the operands that the kernel may read through an index. If the op delays, a row of
	// its output depends on these for the same answer, and on its other inputs for earlier answers only.
	reads  []term
	delays bool
	// bind makes the kernel. It is nil for a leaf, and for an output that another op fills.
	bind func(out device.Matrix) device.Kernel
	// diff returns the gradient of each input, given that of the output.
	diff func(out, gradient *op) []*Tensor

	// What lets an op join a chain; see byRows and summing.
	over  *Count
	whole []*op
	sums  bool

	activation device.Activation // of a sum of terms
	sparse     bool              // most of the output is likely to be zero

	// again, if not nil, adds an op that computes the same. In a chain that is cheaper than keeping the output for the gradient.
	again   func() *op
	repeats bool // it is such an op

	dependence dependence
	graph      *Graph
	node       *gorgonia.Node
	serial     int
	matrix     device.Matrix
	needs      int // how many of the program's kernels must have run for the output to be there
}

// output allocates on first use, so that ops which are not compiled cost nothing.
func (o *op) output() device.Matrix {
	if !o.matrix.Present() {
		o.matrix = o.graph.buffers.take(o)
	}
	return o.matrix
}

func (o *op) outputIfAny() device.Matrix {
	if o == nil {
		return device.Matrix{}
	}
	return o.output()
}

var matrixType = gorgonia.TensorType{Dims: 2, Of: tensor.Float32}

func (o *op) Shape() tensor.Shape        { return tensor.Shape{o.rows.extent.Max, o.cols} }
func (o *op) Size() int                  { return o.rows.extent.Max * o.cols }
func (o *op) Data() any                  { return nil }
func (o *op) Dtype() tensor.Dtype        { return tensor.Float32 }
func (o *op) Type() hm.Type              { return matrixType }
func (o *op) Uintptr() uintptr           { return 0 }
func (o *op) MemSize() uintptr           { return 0 }
func (o *op) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, o.name) }

// symbol is an op as a gorgonia.SDOp.
type symbol struct {
	op    *op
	label string
}

func (s *symbol) Arity() int            { return len(s.op.inputs) }
func (s *symbol) ReturnsPtr() bool      { return false }
func (s *symbol) CallsExtern() bool     { return false }
func (s *symbol) OverwritesInput() int  { return -1 }
func (s *symbol) String() string        { return s.label }
func (s *symbol) WriteHash(h hash.Hash) { h.Write([]byte(s.label)) }

func (s *symbol) Hashcode() uint32 {
	h := fnv.New32a()
	s.WriteHash(h)
	return h.Sum32()
}

func (s *symbol) Type() hm.Type {
	return hm.NewFnType(slices.Repeat([]hm.Type{matrixType}, s.Arity()+1)...)
}

func (s *symbol) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return s.op.Shape(), nil }

// Do runs the kernels in the order that their buffers were planned for, as far as the op's own. So one in a chain may find its work done.
func (s *symbol) Do(...gorgonia.Value) (gorgonia.Value, error) {
	for g := s.op.graph; g.ran < s.op.needs; g.ran++ {
		g.kernels[g.ran]()
	}
	return s.op, nil
}

func (s *symbol) DiffWRT(inputs int) []bool { return slices.Repeat([]bool{s.op.diff != nil}, inputs) }

func (s *symbol) SymDiff(_ gorgonia.Nodes, _, gradient *gorgonia.Node) (gorgonia.Nodes, error) {
	var nodes gorgonia.Nodes
	for _, t := range s.op.diff(s.op, s.op.graph.adopt(gradient)) {
		nodes = append(nodes, t.dense().node)
	}
	return nodes, nil
}

// adopt returns the op for a gradient. Where a node has several readers, Gorgonia
// sums their gradients with its stock Add, which cannot run on a device. It is
// replaced here by a sum of our own, and so is never compiled.
func (g *Graph) adopt(node *gorgonia.Node) *op {
	if own, isOwn := g.ops[node]; isOwn {
		return own
	}
	addends := g.addends(node)
	slices.SortFunc(addends, func(a, b *op) int { return a.serial - b.serial })
	terms := make([]*Tensor, len(addends))
	for i, addend := range addends {
		terms[i] = addend.tensor()
	}
	return Add(terms...).dense()
}

func (g *Graph) addends(node *gorgonia.Node) (addends []*op) {
	if own, isOwn := g.ops[node]; isOwn {
		return []*op{own}
	}
	for children := g.expression.From(node.ID()); children.Next(); {
		addends = append(addends, g.addends(children.Node().(*gorgonia.Node))...)
	}
	return addends
}
