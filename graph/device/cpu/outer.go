package cpu

import (
	"cmp"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// outer is sums = xᵀ y, the gradient of a layer's weights.
type outer struct {
	*Device
	sums, x, y *matrix
	panels     []panel
	sparse     bool // x is
	// Only x can be sparse and only y is padded, so the operands may have changed places. Then sums is the transpose of this, which is otherwise nil.
	out *matrix
}

func (d *Device) outerProduct(m device.MatMul) device.Kernel {
	o := &outer{Device: d, sums: d.view(m.Out), x: d.view(m.A), y: d.view(m.B)}
	o.sparse = m.SparseA && d.worthListing(o.y.stride)
	toSparse := !o.sparse && m.SparseB && d.worthListing(o.x.stride)
	if toSparse || !o.sparse && o.gainsFromTurning() {
		o.sparse, o.x, o.y, o.out = toSparse, o.y, o.x, o.sums
		o.sums = d.view(d.NewMatrix(device.Fixed(m.B.Cols), m.A.Cols))
	}
	if o.panels = d.panels(o.y.stride); o.sparse {
		o.panels = d.widePanels(o.y.stride)
	}
	d.count(max(outerDepth, tallest))
	if !device.SumsByBlocks(m.A.Cols, m.B.Cols) {
		return o.byPieces()
	}
	return d.summingStage(o.sums, productStage(o.x, o.y), func(b *block, sums []float32, add bool) {
		o.addBlock(sums, b.of(o.x), o.x.cols, right{b.of(o.y), o.y.stride, b.count()}, o.panels, add, b.worker, b.ahead)
	}, func(top, bottom int) { o.finish(top, bottom, 0, o.y.stride) })
}

// gainsFromTurning reports whether yᵀ x takes clearly fewer multiplications, by those that go into padding.
func (o *outer) gainsFromTurning() bool { return 20*o.y.cols*o.x.stride < 19*o.x.cols*o.y.stride }

// addBlock sets, or adds to, some panels of height rows of sums, from as many columns of x and from the same rows of y.
func (o *outer) addBlock(sums, x []float32, height int, y right, panels []panel, add bool, w *worker, ahead *lookahead) {
	// Rows that lie a multiple of this apart fall into few sets of the first-level cache.
	const crowded = 128
	a := left{x, 1, o.x.stride}
	switch {
	case o.sparse:
		stride := o.pad(y.depth)
		w.columns = atLeast(w.columns, height*stride)
		for at := stride - o.lanes; at < height*stride && y.depth < stride; at += stride {
			clear(w.columns[at:][:o.lanes])
		}
		o.transposeRows(w.columns, x, stride, o.x.stride, y.depth, height)
		o.sparseProduct(sums, o.y.stride, height, w.columns, stride, y, panels, add, &w.entries, ahead)
		return
	case o.x.stride%crowded == 0 && len(panels) > 1:
		a.step = (numeric.CeilDiv(height, lineFloats) | 1) * lineFloats
		w.columns = atLeast(w.columns, y.depth*a.step)
		o.setRows(w.columns, x, o.counting[:y.depth], a.step, o.x.stride, o.pad(height), 1)
		a.data = w.columns
	}
	o.product(sums, o.y.stride, height, a, y, panels, add, ahead)
}

// finish is called for each piece of sums, once that is complete.
func (o *outer) finish(top, bottom, first, end int) {
	if o.out != nil {
		o.transposeRows(o.out.data[first*o.out.stride+top:], o.sums.data[top*o.sums.stride+first:], o.out.stride, o.sums.stride, bottom-top, min(end, o.sums.cols)-first)
	}
}

// outerDepth is the rows of y that are packed at a time. outerFloats is the size of a piece of the sums, which stays in the second-level cache.
const outerDepth, outerFloats = 96, 64 << 10

// byPieces gives each part a piece of large sums, which it takes through all rows in their order. So the pieces may follow the number of threads.
func (o *outer) byPieces() device.Kernel {
	const fewestPanels = 4 // in a piece
	parts := roundUp(numeric.CeilDiv(o.sums.most*o.sums.stride, outerFloats), o.pool.threads)
	across := max(min(parts, len(o.panels)/fewestPanels), 1)
	for parts%across != 0 {
		across--
	}
	down := func(share int) int { return min(o.pad(o.sums.most*share/(parts/across)), o.sums.most) }
	part := func(part int, w *worker) {
		if top, bottom := down(part/across), down(part/across+1); top < bottom {
			o.sumPiece(top, bottom, o.panels[len(o.panels)*(part%across)/across:len(o.panels)*(part%across+1)/across], w)
		}
	}
	return o.round(round{cut: func() int { return parts }, do: part, out: cmp.Or(o.out, o.sums), reads: []*matrix{o.x, o.y}})
}

func (o *outer) sumPiece(top, bottom int, panels []panel, w *worker) {
	x, y, live, last := o.x, o.y, o.x.live(), panels[len(panels)-1]
	first, end := panels[0].first, last.first+last.width
	for r := top; r < bottom && live == 0; r++ {
		clear(o.sums.row(r)[first:end])
	}
	var packed []float32
	w.carve([]int{outerDepth * y.stride}, &packed)
	for row := 0; row < live; row += outerDepth {
		rows := min(outerDepth, live-row)
		for _, p := range panels {
			o.setRows(packed[p.first*rows:], y.data[row*y.stride+p.first:], o.counting[:rows:rows], p.width, y.stride, p.width, 1)
		}
		w.ahead.reset()
		if next := row + rows; next < live {
			w.ahead.addColumns(y.data[next*y.stride+first:], min(outerDepth, live-next), y.stride, end-first)
			w.ahead.addColumns(x.data[next*x.stride+top:], min(outerDepth, live-next), x.stride, o.pad(bottom-top))
		}
		o.addBlock(o.sums.rows(top, bottom), x.data[row*x.stride+top:], bottom-top, right{packed, 0, rows}, panels, row > 0, w, &w.ahead)
	}
	o.finish(top, bottom, first, end)
}
