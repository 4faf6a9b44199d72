package cpu

import (
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// partWork is about the multiply-adds in one part of a product: some ten microseconds.
const partWork = 1 << 19

// MatMul implements device.Kernels.
func (d *Device) MatMul(m device.MatMul) device.Kernel {
	out, a, b := d.view(m.Out), d.view(m.A), d.view(m.B)
	if m.Form == device.TransposeA {
		return d.kernel(d.newOuterSum(out, a, b).run)
	}
	weights := d.newPacking(b, m.Form == device.TransposeB)

	const tileRows = 24 // a multiple of every full tile's height
	block := tileRows * max(1, partWork/(tileRows*a.cols*out.stride))
	var operand right
	part := func(part int, _ *worker) {
		first := part * block
		end := min(first+block, out.live())
		d.product(out.rows(first, end), out.stride, end-first, left{a.rows(first, end), a.stride, 1}, operand, weights.panels, false)
	}
	return d.kernel(func() {
		operand = weights.refresh(out.live())
		d.pool.run(numeric.CeilDiv(out.live(), block), part)
	})
}

// outerSum is out = aᵀ b. Out is small and the sum is long, so the parts are groups
// of panels times slices of the rows. Slices are cut by shape alone and added in order.
type outerSum struct {
	*Device
	out, a, b *matrix
	groups    [][]panel
	partial   []float32 // the sums of every slice but the first
	most      int       // slices
	slice     int       // rows in one, for this run
	part      task
	total     func()
}

const (
	outerParts = 16  // wanted, to share among threads
	outerDepth = 192 // rows of b packed at a time
)

func (d *Device) newOuterSum(out, a, b *matrix) *outerSum {
	const groupPanels = 4
	s := &outerSum{Device: d, out: out, a: a, b: b}
	for panels := d.panels(out.stride); len(panels) > 0; panels = panels[min(groupPanels, len(panels)):] {
		s.groups = append(s.groups, panels[:min(groupPanels, len(panels))])
	}
	s.most = min(numeric.CeilDiv(outerParts, len(s.groups)), numeric.CeilDiv(a.most, outerDepth))
	s.partial = d.floats((s.most - 1) * out.most * out.stride)
	d.count(max(outerDepth, s.most))
	s.part = s.sumPart
	s.total = d.byRows(out.extent, s.most*out.stride, func(first, end int) {
		others := d.counting[:numeric.CeilDiv(a.live(), s.slice)-1]
		d.addRows(out.rows(first, end), s.partial[first*out.stride:], others, 0, len(out.data), (end-first)*out.stride, 1)
	})
	return s
}

func (s *outerSum) run() {
	rows := s.a.live()
	if rows == 0 {
		clear(s.out.data)
		return
	}
	s.slice = numeric.CeilDiv(rows, max(1, min(s.most, rows/outerDepth)))
	s.pool.run(numeric.CeilDiv(rows, s.slice)*len(s.groups), s.part)
	if s.slice < rows {
		s.total()
	}
}

func (s *outerSum) sumPart(part int, w *worker) {
	slice, panels := part/len(s.groups), s.groups[part%len(s.groups)]
	sums := s.out.data
	if slice > 0 {
		sums = s.partial[(slice-1)*len(sums):]
	}
	var packed []float32
	w.carve([]int{outerDepth * s.out.stride}, &packed)
	start, end := slice*s.slice, min((slice+1)*s.slice, s.a.live())
	depth := numeric.CeilDiv(end-start, numeric.CeilDiv(end-start, outerDepth))
	for first := start; first < end; first += depth {
		rows := min(depth, end-first)
		for _, p := range panels {
			s.setRows(packed[p.first*rows:], s.b.data[first*s.b.stride+p.first:], s.counting[:rows], p.width, s.b.stride, p.width, 1)
		}
		s.product(sums, s.out.stride, s.out.most, left{s.a.rows(first, first+rows), 1, s.a.stride}, right{packed, 0, rows}, panels, first > start)
	}
}
