package ops

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// buffers hands the matrix of an op that nothing will read again to the next op of
// the same shape. A step then needs less memory, and more of it stays in cache.
type buffers struct {
	readers map[*op]int // that have not been bound yet
	spare   map[shape][]device.Matrix
	chain   chainBuffers
}

// chainBuffers is about the chain that is being bound, if there is one.
type chainBuffers struct {
	passes  map[*op]bool // only the chain reads it
	passing func(cols int) device.Matrix
	whole   []*op // later blocks still read any of their rows, so their matrices are not spare before the chain ends
	held    []*op // those of them that are otherwise done with
}

type shape struct {
	rows    *Count
	cols    int
	passing bool
}

// newBuffers takes the ops of a program, and those of them that must outlast a run.
func newBuffers(all, ends []*op) *buffers {
	b := &buffers{readers: map[*op]int{}, spare: map[shape][]device.Matrix{}}
	for _, o := range all {
		for _, input := range o.inputs {
			b.readers[input]++
		}
	}
	for _, end := range ends {
		b.readers[end]++
	}
	return b
}

func (b *buffers) shapeOf(o *op) shape { return shape{o.rows, o.cols, b.chain.passes[o]} }

func (b *buffers) take(o *op) device.Matrix {
	key := b.shapeOf(o)
	switch spare := b.spare[key]; {
	case len(spare) > 0:
		b.spare[key] = spare[:len(spare)-1]
		return spare[len(spare)-1]
	case key.passing:
		return b.chain.passing(o.cols)
	}
	return o.graph.Device.NewMatrix(o.rows.extent, o.cols)
}

// done notes that o has been bound, after every op that runs before it.
func (b *buffers) done(o *op) {
	for _, input := range o.inputs {
		isLeaf := len(input.inputs) == 0
		switch b.readers[input]--; {
		case b.readers[input] > 0 || isLeaf || o.graph.Overlap:
		case slices.Contains(b.chain.whole, input):
			b.chain.held = append(b.chain.held, input)
		default:
			b.release(input)
		}
	}
}

func (b *buffers) release(o *op) {
	b.spare[b.shapeOf(o)] = append(b.spare[b.shapeOf(o)], o.matrix)
}

// openChain is called before the ops of a chain are bound, and closeChain after.
func (b *buffers) openChain(ops []*op, passing func(cols int) device.Matrix) {
	b.chain = chainBuffers{passes: map[*op]bool{}, passing: passing}
	within := newBuffers(ops, nil).readers
	for _, o := range ops {
		b.chain.passes[o], b.chain.whole = within[o] == b.readers[o], append(b.chain.whole, o.whole...)
	}
}

func (b *buffers) closeChain() {
	for _, o := range b.chain.held {
		b.release(o)
	}
	for key := range b.spare {
		if key.passing {
			delete(b.spare, key)
		}
	}
	b.chain = chainBuffers{}
}
