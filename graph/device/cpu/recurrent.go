package cpu

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// recurrent advances a group of windows in lockstep, so that a step is one matrix
// product. Rows of a product are independent, so the grouping may follow the number of threads.
type recurrent struct {
	*Device
	*windows
	cell       device.Cell
	in         *operand
	out, state *matrix
	bias       []float32 // of a GRU
	zStride    int       // with room for the loops of a gated cell to run past the last gate
	savedWidth int       // floats that a step keeps for its gradient

	// Only with a gradient.
	previous *matrix
	saved    []float32
}

// Recurrent implements device.Kernels.
func (d *Device) Recurrent(args device.Recurrent) (device.Kernel, func(device.RecurrentGradients) device.Kernel) {
	r := &recurrent{Device: d, windows: windowsOf(args.Windows), cell: args.Cell, out: d.view(args.Out), state: d.view(args.State)}
	r.in = d.operand(args.In, r.out.most)
	if r.zStride = r.in.width; r.cell != device.TanhCell {
		r.zStride += d.lanes
	}
	r.bias = d.view(args.Bias).data
	r.savedWidth = [...]int{device.TanhCell: 0, device.LSTMCell: lstmSaved, device.GRUCell: gruSaved}[r.cell] * r.out.stride
	weights := d.view(args.Weights)
	forward := r.byGroups(d.newPacking(weights, false, d.panels), r.forward)
	return forward, func(g device.RecurrentGradients) device.Kernel {
		previous := d.NewMatrix(args.Out.Rows, args.Out.Cols)
		r.previous = d.view(previous)
		r.saved = d.floats(r.out.most * r.savedWidth)
		// The gradient of the product with the weights is that of the input, unless a reset gate stands between them.
		product, dBias := g.In, func() {}
		if r.cell == device.GRUCell {
			product = d.NewMatrix(g.In.Rows, g.In.Cols)
			dBias = d.SumRows(device.SumRows{Out: g.Bias, In: product})
		}
		dOut, dIn, dProduct := d.view(g.Out), d.view(g.In), d.view(product)
		backward := r.byGroups(d.newPacking(weights, true, d.panels), func(group group, w *worker, b right, panels turns) {
			r.backward(group, w, b, panels, dOut, dIn, dProduct)
		})
		dWeights := d.MatMul(device.MatMul{Out: g.Weights, A: previous, B: product, Form: device.TransposeA})
		return d.kernel(func() {
			backward()
			dWeights()
			dBias()
		})
	}
}

// group is a run of windows.
type group struct {
	first, members int
}

// turns is the panels for even and for odd steps. Where the weights exceed the cache, a step starts with those that the last one left there.
type turns [2][]panel

func (r *recurrent) byGroups(weights *packing, do func(group group, w *worker, b right, panels turns)) device.Kernel {
	const most = 48 // windows in a group, on average: their rows stay in cache
	var b right
	var groups int
	panels := turns{weights.panels, slices.Clone(weights.panels)}
	slices.Reverse(panels[1])
	part := func(part int, w *worker) {
		if first, end := r.share(part, groups), r.share(part+1, groups); first < end {
			do(group{first, end - first}, w, b, panels)
		}
	}
	return r.kernel(func() {
		if count, threads := r.live(), r.pool.threads; count > 0 {
			groups, b = min(numeric.CeilDiv(count, most*threads)*threads, count), weights.refresh(int(r.offsets[count]))
			r.pool.run(groups, part)
		}
	})
}

// answersAt returns the row of step t in each window of a group that is long enough to have one.
func (r *recurrent) answersAt(g group, t int, w *worker) []int32 {
	answers, offsets := w.index[:0], r.offsets[g.first:g.first+g.members+1]
	for i, end := range offsets[1:] {
		if offsets[i]+int32(t) >= end {
			break
		}
		answers = append(answers, offsets[i]+int32(t))
	}
	w.index = answers
	return answers
}

func (r *recurrent) forward(group group, w *worker, weights right, panels turns) {
	members, width, hidden := group.members, r.out.stride, r.out.cols
	var states, z, x, saved []float32 // states is every h, then every c
	w.carve([]int{r.cell.States() * members * width, members * r.zStride, r.zStride, r.savedWidth}, &states, &z, &x, &saved)
	clear(states)
	clear(z)
	clear(x)
	r.eachState(group, r.from, states, func(own, slot []float32) { copy(own, slot) })

	if r.previous != nil {
		for i, row := range r.answersAt(group, 0, w) {
			copy(r.previous.row(int(row)), states[i*width:])
		}
	}

	start, end := r.span(group.first)
	for t := range end - start {
		answers := r.answersAt(group, t, w)
		r.startGates(z, answers, w)
		if w.ahead.reset(); r.previous != nil {
			w.ahead.addRows(r.saved, answers, 0, r.savedWidth)
		}
		r.prefetchRows(r.out.data, answers, width, width)
		r.product(z, r.zStride, len(answers), left{states, width, 1}, weights, panels[t%2], true, &w.ahead)
		if r.cell == device.TanhCell {
			r.tanh(states[:len(answers)*width], z)
		}
		for i, answer := range answers {
			h := states[i*width:][:width]
			if r.previous != nil {
				saved = r.saved[int(answer)*r.savedWidth:]
			}
			switch r.cell {
			case device.TanhCell: // done above, for the whole group
			case device.LSTMCell:
				r.lstm(h, states[(members+i)*width:], saved, z[i*r.zStride:], hidden)
			case device.GRUCell:
				copy(x, r.in.row(int(answer))) // which has no room past the last gate
				r.gru(h, saved, x, z[i*r.zStride:], hidden)
			}
			copy(r.out.row(int(answer)), h[:hidden])
		}
	}
	r.eachState(group, r.to, states, func(own, slot []float32) { copy(slot, own) })
	for i := 0; i < members && r.previous != nil; i++ {
		first, end := r.span(group.first + i)
		copy(r.previous.rows(first+1, end), r.out.rows(first, end))
	}
}

// startGates sets z to what the product with the weights is added to, and asks for the inputs of the next step.
func (r *recurrent) startGates(z []float32, answers []int32, w *worker) {
	rows := w.rows[:0]
	for _, answer := range answers {
		rows = append(rows, r.in.index[answer])
	}
	if w.rows = rows; r.cell == device.GRUCell {
		r.setRows(z, r.bias, rows, r.zStride, 0, r.in.width, 1)
	} else {
		r.setRows(z, r.in.data, rows, r.zStride, r.in.step, r.in.width, 1)
	}
	if r.in.plain != nil {
		r.prefetchRows(r.in.data[r.in.step:], rows, r.in.step, r.in.width)
	}
}

// eachState pairs the state vectors of a group's windows with the rows of their slots.
func (r *recurrent) eachState(group group, slots []int32, states []float32, do func(own, slot []float32)) {
	for i := range group.members {
		if slot := int(slots[group.first+i]); slot != device.NoSlot {
			for s := range r.cell.States() {
				do(states[(s*group.members+i)*r.out.stride:][:r.out.cols], r.state.row(slot*r.cell.States()+s))
			}
		}
	}
}

func (r *recurrent) backward(group group, w *worker, transposed right, panels turns, dOut, dIn, dProduct *matrix) {
	members, width := group.members, r.out.stride
	var dh, dCell, dz, dx []float32
	w.carve([]int{members * width, members * width, members * r.zStride, r.zStride}, &dh, &dCell, &dz, &dx)
	clear(dh)
	clear(dCell)

	start, end := r.span(group.first)
	for t := end - start - 1; t >= 0; t-- {
		answers := r.answersAt(group, t, w)
		r.addRows(dh, dOut.data, answers, width, width, width, 1)
		if r.cell == device.TanhCell {
			r.setRows(dz, r.out.data, answers, width, width, width, 1)
			r.tanhGradient(dz[:len(answers)*width], dz, dh)
		}
		for i, answer := range answers {
			own, row := dh[i*width:][:width], dz[i*r.zStride:][:r.zStride]
			switch saved := r.saved[int(answer)*r.savedWidth:]; r.cell {
			case device.TanhCell: // done above, for the whole group
			case device.LSTMCell:
				r.lstmGradient(own, dCell[i*width:], row, saved, r.out.cols)
			case device.GRUCell:
				r.gruGradient(own, dx, row, saved, r.out.cols)
				copy(dIn.row(int(answer)), dx[:dIn.cols])
			}
			copy(dProduct.row(int(answer)), row[:dIn.cols])
		}
		if t > 0 {
			w.ahead.reset()
			w.ahead.addRows(r.saved, answers, -1, r.savedWidth)
			w.ahead.addRows(dProduct.data, answers, -1, dProduct.stride)
			for i := range answers {
				answers[i]--
			}
			if r.prefetchRows(dOut.data, answers, width, width); r.cell == device.TanhCell {
				r.prefetchRows(r.out.data, answers, width, width)
			}
			r.product(dh, width, len(answers), left{dz, r.zStride, 1}, transposed, panels[t%2], r.cell == device.GRUCell, &w.ahead)
		}
	}
}
