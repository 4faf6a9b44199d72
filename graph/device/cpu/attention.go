package cpu

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// attention gives a part to each head of each window, and takes its queries a block at a time, one in
// each lane. A block's scores are a strip (see stripLoops), which stays in cache. The products are
// the tiles of MatMul, which read keys and values by the row, so also straight from a ring.
type attention struct {
	*Device
	*windows
	Heads, Span int
	self, peeks bool

	queries, keys, values, ownKeys, ownValues *operand // nil if absent
	out, bias, decay, state                   *matrix
	places                                    []int32
	owned                                     *RingSlot // in place of state, or nil

	block         int // the queries in a full block
	width, padded int // of a head
	panels        []panel
	// Tables by distance + block. From one query to the next the distance grows by one, so a row of a strip is a run of such a table.
	biases    []float32 // for each head; hidden at the distances that a query does not see
	distances []float32

	hasGradient bool
	before      []float32 // each window's first state, for the gradient; nil until one has any
}

// Attention implements device.Kernels.
func (d *Device) Attention(args device.Attention) (device.Kernel, func(device.AttentionGradients) device.Kernel) {
	a := &attention{
		Device: d, windows: windowsOf(args.Windows), Heads: args.Heads, Span: args.Span, self: args.Self, peeks: args.Peeks(),
		out: d.view(args.Out), bias: d.view(args.Bias), decay: d.view(args.Decay), state: d.view(args.State), places: ints(args.Places),
		block: stripVectors * d.lanes, width: args.Out.Cols / args.Heads,
	}
	a.owned, _ = args.State.Buffer.(*RingSlot)
	optional := func(rows device.Rows) *operand {
		if !rows.Table.Present() {
			return nil
		}
		return d.operand(rows, a.out.most)
	}
	a.queries, a.keys, a.values = optional(args.Queries), optional(args.Keys), optional(args.Values)
	a.ownKeys, a.ownValues = optional(args.OwnKeys), optional(args.OwnValues)
	a.padded = d.pad(a.width)
	a.panels = d.panels(a.padded)
	a.distances = d.floats(a.Span + 2*a.block)
	a.biases = d.floats(a.Heads * len(a.distances))
	for i := range a.distances {
		a.distances[i] = float32(max(i-a.block, 0))
	}
	for i := range a.biases {
		a.biases[i] = hidden
	}
	d.count(max(a.out.most, a.most))

	forward := task(a.forward)
	if a.peeks {
		return d.kernel(func() {
			a.fillBiases()
			d.pool.run(numeric.CeilDiv(a.out.live(), a.block)*a.Heads, forward)
		}), nil
	}
	attend, remember := a.byHeads(forward), d.byWindows(a.windows, a.remember)
	if args.Unread {
		return remember, nil
	}
	return d.kernel(func() {
		if a.hasGradient && a.before == nil && slices.ContainsFunc(a.from[:a.live()], func(slot int32) bool { return slot != device.NoSlot }) {
			a.before = a.floats(a.most * device.RingRows(a.Span) * a.out.stride)
		}
		a.fillBiases()
		attend()
		remember()
	}), a.bindGradient
}

// byHeads binds a kernel with a part for each head of each window.
func (a *attention) byHeads(do task) device.Kernel {
	start := func(thread int) int { return a.share(thread, a.pool.threads) * a.Heads }
	return a.kernel(func() { a.pool.runFrom(a.live()*a.Heads, do, start) })
}

func (a *attention) biasesOf(head int) []float32 {
	return a.biases[head*len(a.distances):][:len(a.distances)]
}

func (a *attention) fillBiases() {
	for head := range a.Heads {
		from, to := a.bias.row(head)[:a.bias.cols], a.biasesOf(head)[a.block:][:a.Span+1]
		whole := min(len(from), len(to)) / a.lanes * a.lanes
		if whole > 0 {
			a.setRows(to, from, a.counting[:1], 0, 0, whole, math.Log2E)
		}
		for distance := whole; distance < len(to); distance++ {
			to[distance] = math.Log2E * from[min(distance, len(from)-1)]
		}
		if !a.self {
			to[0] = hidden
		}
	}
}

func (a *attention) forward(part int, w *worker) {
	h := a.head(part, w, false)
	for first := h.first; first < h.end; first += a.block {
		h.weigh(first)
		h.sumOverKeys(a.out, h.weights, valuesOf, 1)
	}
}

// copyRows sets the rows of to, a head wide, to scale times the rows of from that index picks.
func (a *attention) copyRows(to, from []float32, index []int32, toStride, fromStride int, scale float32) {
	if a.width == a.padded {
		a.setRows(to, from, index, toStride, fromStride, a.width, scale)
	} else {
		setRowsGo(to, from, index, toStride, fromStride, a.width, scale)
	}
}
