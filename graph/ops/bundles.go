package ops

import "github.com/knowtrace/knowtrace/graph/device"

// Bundles is an input that says which answers were given together, before any of their outcomes was known.
//
// On such data a network is built twice in one graph. The first pass takes the answers one at a time, and so
// makes the states. The second asks: each sequence op pairs with its twin of the first pass, and gives a row what
// that op would give if the row were the first of its bundle. Whatever the second pass does not need is never run.
//
// So every sequence op begins with recall, which returns its twin while the graph asks, and ends with remember.
// An op that reads earlier rows directly, as attention does, takes its keys from the twin, and ends them before Start.
type Bundles struct {
	// Start is, for each answer, the first row of its bundle. A window begins a bundle.
	Start *Index

	// The doubled windows hold each bundle twice: first to read a memory, and then to write to it.
	doubled       *Windows
	reads, writes *Index // by answer, into the doubled windows
	twins         []twin // those that the second pass has yet to meet

	hostOffsets, hostReads, hostWrites []int32
}

// twin is a sequence op of the first pass.
type twin struct {
	out      *Tensor
	operands []*Tensor
}

// Ask ends the first pass of a Train or Predict graph. The network must then be built again, with the same sequence ops.
func (g *Graph) Ask(w *Windows) *Bundles {
	b := &Bundles{Start: g.Index(w.Answers, w.Answers), twins: g.twins}
	b.doubled = g.Windows(w.Count.Max, 2*w.Answers.extent.Max, 2*w.Longest)
	b.reads, b.writes = g.Index(w.Answers, b.doubled.Answers), g.Index(w.Answers, b.doubled.Answers)
	g.bundles = b
	return b
}

// Set takes what Windows.Set was just given, and the first row of each answer's bundle.
func (b *Bundles) Set(offsets, from, to, start []int32) {
	b.hostOffsets, b.hostReads, b.hostWrites = resized(b.hostOffsets, len(offsets)), resized(b.hostReads, len(start)), resized(b.hostWrites, len(start))
	for w, offset := range offsets {
		b.hostOffsets[w] = 2 * offset
	}
	end := int32(len(start)) // of the row's bundle
	for row := end - 1; row >= 0; row-- {
		b.hostReads[row], b.hostWrites[row] = start[row]+row, end+row
		if start[row] == row {
			end = row
		}
	}
	b.doubled.Set(b.hostOffsets, from, to)
	b.Start.Set(start)
	b.reads.Set(b.hostReads)
	b.writes.Set(b.hostWrites)
}

// remember notes the result of a sequence op, and the operands that make its state.
func (g *Graph) remember(out *Tensor, operands ...*Tensor) *Tensor {
	g.twins = append(g.twins, twin{out, operands})
	return out
}

// recall returns the twin of the next sequence op, if the graph is asking.
func (g *Graph) recall() (first twin, asking bool) {
	b := g.bundles
	if b == nil || g.err != nil {
		return first, false
	}
	if len(b.twins) == 0 {
		g.require(false, "Forward must build the same sequence ops each time that it is called")
		return first, false
	}
	first, b.twins = b.twins[0], b.twins[1:]
	return first, true
}

// askScan reads the twin's memory by rows that erase and add nothing.
func (b *Bundles) askScan(first twin, weights *Tensor, initial *Parameter) *Tensor {
	g := weights.graph
	written := func(operand int) *Tensor { return scatter(first.operands[operand], b.writes) }
	state := g.nextState(initial.Rows, initial.Cols, initial)
	return scan(Add(scatter(weights, b.reads), written(0)), written(1), written(2), g.Use(initial).dense(), state, b.doubled).At(b.reads)
}

// askRecurrent takes one step with x, from the state that the twin had at the start of the bundle.
func (b *Bundles) askRecurrent(first twin, cell device.Cell, x *Tensor, weights, bias *Parameter, windows *Windows) *Tensor {
	g, hidden := x.graph, weights.Rows
	gate := func(z *Tensor, n int) *Tensor { return z.Columns(n*hidden, hidden) }
	h := shift(first.out, windows)
	y := MatMul(h, weights)
	switch cell {
	case device.GRUCell:
		y = Add(y, g.Use(bias)).At(b.Start)
		r, u := Sigmoid(Add(gate(x, 0), gate(y, 0))), Sigmoid(Add(gate(x, 1), gate(y, 1)))
		n := Tanh(Add(gate(x, 2), Multiply(r, gate(y, 2))))
		return Add(n, Multiply(u, Add(h.At(b.Start), n.Scale(-1))))
	case device.LSTMCell:
		// The kernel does not give c. That is a memory of one slot, from which each answer erases 1 - f.
		added := func(z *Tensor) *Tensor { return Multiply(Sigmoid(gate(z, 0)), Tanh(gate(z, 2))) }
		z := Add(first.operands[0], y)
		one, zeros := g.constant(1, 1, 1).at(nil, x.rows), g.constant(1, hidden, 0)
		c := scan(one, Sigmoid(gate(z, 1).Scale(-1)), added(z), zeros, g.nextState(1, hidden, nil), windows)
		z = Add(x, y.At(b.Start))
		return Multiply(Sigmoid(gate(z, 3)), Tanh(Add(Multiply(Sigmoid(gate(z, 1)), c.At(b.Start)), added(z))))
	}
	return Tanh(Add(x, y.At(b.Start)))
}

// scatter is the transpose of At: row index[i] of the result is row i of x, and the other rows are zero.
func scatter(x *Tensor, index *Index) *Tensor {
	y := sumRows(x.dense(), index.into, index)
	y.diff = func(_, dy *op) []*Tensor { return []*Tensor{dy.at(index, index.rows)} }
	return y.tensor()
}
