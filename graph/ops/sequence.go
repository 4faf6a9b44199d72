package ops

import "github.com/knowtrace/knowtrace/graph/device"

// Shift gives each answer the row of the answer before it, and zeros to a student's first.
// It delays x, which may therefore hold the outcome.
func Shift(x *Tensor, windows *Windows) *Tensor {
	g := x.graph
	if first, asking := g.recall(); asking {
		return first.out.At(g.bundles.Start)
	}
	return g.remember(shift(x, windows))
}

func shift(x *Tensor, windows *Windows) *Tensor {
	g, in := x.graph, x.perRow()
	state := g.nextState(1, x.cols, nil)
	if g.Mode == Peek {
		return g.leaf("state", fixed(1), state).dense().at(nil, x.rows)
	}
	var backward func(device.ShiftGradients) device.Kernel
	return windows.add(&op{
		name: "Shift", rows: x.rows, cols: x.cols, inputs: []*op{in.table}, delays: true,
		bind: func(out device.Matrix) (forward device.Kernel) {
			forward, backward = g.Device.Shift(device.Shift{Windows: windows.Windows, Out: out, In: in.rows(), State: state})
			return forward
		},
		diff: func(y, dy *op) []*Tensor {
			return []*Tensor{in.back(y.like("shift gradient", func(out device.Matrix) device.Kernel {
				return backward(device.ShiftGradients{Out: dy.output(), In: out})
			}, y, dy))}
		},
	})
}

// MemoryScan reads a key/value memory before each answer, then erases from it and
// adds to it; see device.Scan. It costs three multiply-adds per answer and cell of memory.
// It delays erase and add, which may therefore hold the outcome, but not weights, which also choose what is read.
func MemoryScan(weights, erase, add *Tensor, first *Parameter, windows *Windows) *Tensor {
	g := weights.graph
	g.require(weights.cols == first.Rows && erase.cols == first.Cols && add.cols == first.Cols, "MemoryScan: the widths do not fit %s", first.Name)
	g.require(erase.rows.same(weights.rows) && add.rows.same(weights.rows), "MemoryScan: the operands have different rows")
	if twin, asking := g.recall(); asking {
		return g.bundles.askScan(twin, weights, first)
	}
	state := g.nextState(first.Rows, first.Cols, first)
	if g.Mode == Peek {
		return product(weights, g.leaf("state", fixed(first.Rows), state).dense())
	}
	return g.remember(scan(weights, erase, add, g.Use(first).dense(), state, windows), weights, erase, add)
}

func scan(weights, erase, add *Tensor, initial *op, state device.Matrix, windows *Windows) *Tensor {
	g, w, e, a := weights.graph, weights.perRow(), erase.perRow(), add.perRow()
	var backward func(device.ScanGradients) device.Kernel
	return windows.add(&op{
		name: "MemoryScan(" + initial.name + ")", rows: weights.rows, cols: initial.cols,
		inputs: []*op{w.table, e.table, a.table, initial}, reads: []term{w}, delays: true,
		bind: func(out device.Matrix) (forward device.Kernel) {
			forward, backward = g.Device.Scan(device.Scan{
				Windows: windows.Windows, Out: out, Weights: w.rows(), Erase: e.rows(), Add: a.rows(), First: initial.output(), State: state,
			})
			return forward
		},
		diff: func(y, dy *op) []*Tensor {
			var dw, da, dFirst *op
			de := y.like("scan gradient", func(out device.Matrix) device.Kernel {
				return backward(device.ScanGradients{Out: dy.output(), Weights: dw.output(), Erase: out, Add: da.output(), First: dFirst.output()})
			}, y, dy, w.table, e.table, a.table, initial)
			dw, da, dFirst = de.also(y.rows, weights.cols), de.also(y.rows, y.cols), de.also(initial.rows, y.cols)
			return []*Tensor{w.back(dw), e.back(de), a.back(da), dFirst.tensor()}
		},
	})
}

// also adds a further output that the kernel of o fills.
func (o *op) also(rows *Count, cols int) *op {
	return o.graph.add(&op{name: o.name, rows: rows, cols: cols, inputs: []*op{o}})
}

// RNN is h(t) = tanh(x(t) + h(t-1) weights). Like every recurrent layer, it does not delay: h(t) holds x(t).
func RNN(x *Tensor, weights *Parameter, windows *Windows) *Tensor {
	return recurrent("RNN", device.TanhCell, x, weights, nil, windows)
}

// LSTM returns h(t), where x(t) + h(t-1) weights holds the four gates; see device.LSTMCell.
func LSTM(x *Tensor, weights *Parameter, windows *Windows) *Tensor {
	return recurrent("LSTM", device.LSTMCell, x, weights, nil, windows)
}

// GRU returns h(t) of a gated recurrent unit, in PyTorch's form. x(t) and y = recurrence.Apply(h(t-1))
// are each three times as wide as h, and hold the parts for r, u and n in that order:
//
//	r = sigmoid(xr + yr)
//	u = sigmoid(xu + yu)
//	n = tanh(xn + r yn)
//	h(t) = (1 - u) n + u h(t-1)
//
// It has three quarters of an LSTM's weights and half of its state.
func GRU(x *Tensor, recurrence Linear, windows *Windows) *Tensor {
	bias := recurrence.Bias
	x.graph.require(bias != nil && bias.Rows == 1 && bias.Cols == recurrence.Weights.Cols, "GRU: %s needs a bias of one row, as wide as itself", recurrence.Weights.Name)
	return recurrent("GRU", device.GRUCell, x, recurrence.Weights, bias, windows)
}

// recurrent takes a bias only for a cell that has one.
func recurrent(name string, cell device.Cell, x *Tensor, weights, bias *Parameter, windows *Windows) *Tensor {
	g, hidden := x.graph, weights.Rows
	g.require(x.cols == weights.Cols && x.cols == cell.Gates()*hidden,
		"%s: %s is %d by %d and the input has %d columns, but both need %d", name, weights.Name, hidden, weights.Cols, x.cols, cell.Gates()*hidden)
	if first, asking := g.recall(); asking {
		return g.bundles.askRecurrent(first, cell, x, weights, bias, windows)
	}
	in, w, state := x.perRow(), g.Use(weights).dense(), g.nextState(cell.States(), hidden, nil)
	inputs := []*op{in.table, w}
	var b *op
	if bias != nil {
		b = g.Use(bias).dense()
		inputs = append(inputs, b)
	}
	var backward func(device.RecurrentGradients) device.Kernel
	h := windows.add(&op{
		name: name + "(" + weights.Name + ")", rows: x.rows, cols: hidden, inputs: inputs, reads: []term{in},
		bind: func(out device.Matrix) (forward device.Kernel) {
			forward, backward = g.Device.Recurrent(device.Recurrent{
				Windows: windows.Windows, Cell: cell, Out: out, In: in.rows(), Weights: w.output(), Bias: b.outputIfAny(), State: state,
			})
			return forward
		},
		diff: func(y, dy *op) []*Tensor {
			var dw, db *op
			dx := g.add(&op{
				name: "recurrent gradient", rows: y.rows, cols: x.cols, inputs: append([]*op{y, dy}, inputs...),
				bind: func(out device.Matrix) device.Kernel {
					return backward(device.RecurrentGradients{Out: dy.output(), In: out, Weights: dw.output(), Bias: db.outputIfAny()})
				},
			})
			dw = dx.also(w.rows, w.cols)
			gradients := []*Tensor{in.back(dx), dw.tensor()}
			if b != nil {
				db = dx.also(b.rows, b.cols)
				gradients = append(gradients, db.tensor())
			}
			return gradients
		},
	})
	return g.remember(h, x)
}

// add adds an op that runs along the windows and leaves a state.
func (w *Windows) add(o *op) *Tensor {
	g := w.Answers.graph
	g.require(o.rows.same(w.Answers), "%s: its input needs a row for each answer", o.name)
	g.stateful = append(g.stateful, g.add(o))
	return o.tensor()
}
