package devicetest

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

func sequenceChecks() (checks []check) {
	short, long := []int{5, 3, 3, 2, 1, 1, 1}, []int{49, 33, 32, 16, 1}
	many := slices.Concat(slices.Repeat([]int{3}, 20), slices.Repeat([]int{1}, 85))
	for i, c := range []struct {
		lengths     []int
		slots, cols int
	}{
		{nil, 2, 3}, {[]int{1}, 1, 1}, {short, 7, 9}, {short, 20, 64}, {short, 33, 50}, {short, 100, 17},
		{[]int{4, 2}, 50, 200}, {long, 5, 21}, {long, 2, 3}, {many, 3, 8},
	} {
		indexed := i%2 == 1
		add := func(name string, run func(*rig, batch)) {
			checks = append(checks, checkf(func(r *rig) { run(r, r.batch(c.lengths)) }, "%s/%dx%dx%d", name, len(c.lengths), c.slots, c.cols))
		}
		add("Shift", func(r *rig, b batch) { r.shift(b, indexed, c.cols) })
		add("Scan", func(r *rig, b batch) { r.scan(b, indexed, c.slots, c.cols) })
		add("Tanh", func(r *rig, b batch) { r.recurrent(b, indexed, device.TanhCell, c.cols) })
		add("LSTM", func(r *rig, b batch) { r.recurrent(b, !indexed, device.LSTMCell, min(c.cols, 130)) })
		add("GRU", func(r *rig, b batch) { r.recurrent(b, i%3 == 0, device.GRUCell, c.cols) })
	}
	for _, slots := range []int{4, 12} {
		checks = append(checks, checkf(func(r *rig) { r.scan(r.batch(long), true, slots, 17) }, "Scan/%dx%dx17", len(long), slots))
	}
	for _, hidden := range []int{50, 99, 127, 259} { // for the forms that a device may have for other widths
		checks = append(checks, checkf(func(r *rig) { r.recurrent(r.batch([]int{3}), false, device.GRUCell, hidden) }, "GRU/1x%d", hidden))
	}
	return checks
}

// batch is device.Windows with a copy of its content.
type batch struct {
	device.Windows
	answers           extent
	offsets, from, to []int32
}

const stateSlots = 4

// batch has windows that start afresh, share a slot, continue in place and write to another slot.
func (r *rig) batch(lengths []int) batch {
	const none = device.NoSlot
	b := batch{offsets: []int32{0}}
	for w, length := range lengths {
		from, to := []int32{none, 0}[w%2], int32(none)
		if w < 3 {
			from, to = []int32{none, 2, 0}[w], int32(w+1)
		}
		b.offsets, b.from, b.to = append(b.offsets, b.offsets[w]+int32(length)), append(b.from, from), append(b.to, to)
	}
	b.answers = r.varying(int(b.offsets[len(lengths)]))
	count := r.varying(len(lengths))
	room := make([]int32, count.Max-count.live)
	b.Windows = device.Windows{
		Count: count.Extent, Longest: slices.Max(append([]int{1}, lengths...)),
		Offsets: r.ints(slices.Concat(b.offsets, room)...), From: r.ints(slices.Concat(b.from, room)...), To: r.ints(slices.Concat(b.to, room)...),
	}
	return b
}

// follow runs step along every window. A state is len(initial) rows. It returns the outputs and all slots afterwards.
func (b batch) follow(initial grid, slots *matrix, step func(state grid, answer int) (next grid, out []*scalar)) (out, after grid) {
	before, after := leaves(slots.live, slots.Cols, slots.at), leaves(slots.live, slots.Cols, slots.at)
	for w, from := range b.from {
		state := initial
		if from != device.NoSlot {
			state = before[int(from)*len(initial):][:len(initial)]
		}
		for answer := b.offsets[w]; answer < b.offsets[w+1]; answer++ {
			var row []*scalar
			state, row = step(state, int(answer))
			out = append(out, row)
		}
		if b.to[w] != device.NoSlot {
			copy(after[int(b.to[w])*len(initial):], state)
		}
	}
	return out, after
}

// forwardAndBack checks a forward kernel bound without its gradient, then one bound with it, each from the same state.
func (r *rig) forwardAndBack(out, state *matrix, want, after grid, bind func(withGradient bool) (forward, backward device.Kernel)) {
	r.Helper()
	for _, withGradient := range []bool{false, true} {
		forward, backward := bind(withGradient)
		for range 2 {
			r.Write(state.Matrix, state.written)
			r.Write(out.Matrix, out.written)
			if forward(); withGradient {
				backward()
			}
		}
		r.expect("out", out, want.value, tolerance)
		r.expect("state", state, after.value, tolerance)
	}
}

func binder[G any](forward device.Kernel, backward func(G) device.Kernel, withGradient bool, gradients G) (device.Kernel, device.Kernel) {
	if withGradient {
		return forward, backward(gradients)
	}
	return forward, nil
}

func (r *rig) shift(b batch, indexed bool, cols int) {
	in, state := r.operand(indexed, b.answers, cols, -1, 1), r.variable(fixed(stateSlots), cols, -1, 1)
	out, dOut, dIn := r.output(b.answers, cols), r.input(b.answers, cols, -1, 1), r.output(b.answers, cols)

	x := leaves(b.answers.live, cols, in.at)
	want, after := b.follow(leaves(1, cols, zero), state, func(last grid, t int) (grid, []*scalar) { return x[t : t+1], last[0] })
	tape{}.back(want, dOut)

	r.forwardAndBack(out, state, want, after, func(withGradient bool) (device.Kernel, device.Kernel) {
		forward, backward := r.Shift(device.Shift{Windows: b.Windows, Out: out.Matrix, In: in.Rows, State: state.Matrix})
		return binder(forward, backward, withGradient, device.ShiftGradients{Out: dOut.Matrix, In: dIn.Matrix})
	})
	r.expect("gradient", dIn, x.gradient, tolerance)
}

func (r *rig) scan(b batch, indexed bool, slots, cols int) {
	weights := r.operand(indexed, b.answers, slots, 0, min(1, 2/float32(slots)))
	erase, add := r.operand(indexed, b.answers, cols, 0, 1), r.operand(indexed, b.answers, cols, -1, 1)
	first, state := r.input(fixed(slots), cols, -1, 1), r.variable(fixed(stateSlots*slots), cols, -1, 1)
	out, dOut := r.output(b.answers, cols), r.input(b.answers, cols, -1, 1)
	dWeights, dErase, dAdd, dFirst := r.output(b.answers, slots), r.output(b.answers, cols), r.output(b.answers, cols), r.output(fixed(slots), cols)

	var t tape
	n := b.answers.live
	w, e, a, initial := leaves(n, slots, weights.at), leaves(n, cols, erase.at), leaves(n, cols, add.at), leaves(slots, cols, first.at)
	want, after := b.follow(initial, state, func(memory grid, at int) (grid, []*scalar) {
		next, read := make(grid, slots), leaves(1, cols, zero)[0]
		for i, row := range memory {
			for j, m := range row {
				read[j] = t.add(read[j], t.mul(w[at][i], m))
				next[i] = append(next[i], t.add(m, t.mul(w[at][i], t.sub(a[at][j], t.mul(e[at][j], m)))))
			}
		}
		return next, read
	})
	t.back(want, dOut)

	r.forwardAndBack(out, state, want, after, func(withGradient bool) (device.Kernel, device.Kernel) {
		forward, backward := r.Scan(device.Scan{
			Windows: b.Windows, Out: out.Matrix, Weights: weights.Rows, Erase: erase.Rows, Add: add.Rows, First: first.Matrix, State: state.Matrix,
		})
		return binder(forward, backward, withGradient, device.ScanGradients{
			Out: dOut.Matrix, Weights: dWeights.Matrix, Erase: dErase.Matrix, Add: dAdd.Matrix, First: dFirst.Matrix,
		})
	})
	r.expect("gradient of weights", dWeights, w.gradient, tolerance)
	r.expect("gradient of erase", dErase, e.gradient, tolerance)
	r.expect("gradient of add", dAdd, a.gradient, tolerance)
	r.expect("gradient of first", dFirst, initial.gradient, tolerance)
}

func (r *rig) recurrent(b batch, indexed bool, cell device.Cell, hidden int) {
	wide := cell.Gates() * hidden
	in, weights := r.operand(indexed, b.answers, wide, -1, 1), r.input(fixed(hidden), wide, -0.2, 0.2)
	state, out := r.variable(fixed(stateSlots*cell.States()), hidden, -1, 1), r.output(b.answers, hidden)
	dOut, dIn, dWeights := r.input(b.answers, hidden, -1, 1), r.output(b.answers, wide), r.output(fixed(hidden), wide)

	bias, dBias := r.input(fixed(1), wide, -1, 1), r.output(fixed(1), wide)
	args := device.Recurrent{Windows: b.Windows, Cell: cell, Out: out.Matrix, In: in.Rows, Weights: weights.Matrix, State: state.Matrix}
	gradients := device.RecurrentGradients{Out: dOut.Matrix, In: dIn.Matrix, Weights: dWeights.Matrix}
	if cell == device.GRUCell {
		args.Bias, gradients.Bias = bias.Matrix, dBias.Matrix
	}

	var t tape
	x, w, offset := leaves(b.answers.live, wide, in.at), leaves(hidden, wide, weights.at), leaves(1, wide, bias.at)
	want, after := b.follow(leaves(cell.States(), hidden, zero), state, func(last grid, at int) (grid, []*scalar) {
		z, next := slices.Clone(x[at]), make(grid, cell.States())
		if cell == device.GRUCell {
			copy(z, offset[0])
		}
		for k, h := range last[0] {
			for j := range z {
				z[j] = t.add(z[j], t.mul(h, w[k][j]))
			}
		}
		for j := range hidden {
			switch cell {
			case device.TanhCell:
				next[0] = append(next[0], t.tanh(z[j]))
			case device.LSTMCell:
				c := t.add(t.mul(t.sigmoid(z[hidden+j]), last[1][j]), t.mul(t.sigmoid(z[j]), t.tanh(z[2*hidden+j])))
				next[0], next[1] = append(next[0], t.mul(t.sigmoid(z[3*hidden+j]), t.tanh(c))), append(next[1], c)
			case device.GRUCell:
				reset, update := t.sigmoid(t.add(x[at][j], z[j])), t.sigmoid(t.add(x[at][hidden+j], z[hidden+j]))
				n := t.tanh(t.add(x[at][2*hidden+j], t.mul(reset, z[2*hidden+j])))
				next[0] = append(next[0], t.add(t.mul(t.sub(&scalar{value: 1}, update), n), t.mul(update, last[0][j])))
			}
		}
		return next, next[0]
	})
	t.back(want, dOut)

	r.forwardAndBack(out, state, want, after, func(withGradient bool) (device.Kernel, device.Kernel) {
		forward, backward := r.Recurrent(args)
		return binder(forward, backward, withGradient, gradients)
	})
	r.expect("gradient of in", dIn, x.gradient, tolerance)
	r.expect("gradient of weights", dWeights, w.gradient, tolerance)
	if cell == device.GRUCell {
		r.expect("gradient of bias", dBias, offset.gradient, tolerance)
	}
}
