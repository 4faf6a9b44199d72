package cpu

import (
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// MatMul implements device.Kernels.
func (d *Device) MatMul(m device.MatMul) device.Kernel {
	if m.Form == device.TransposeA {
		return d.outerProduct(m)
	}
	out, x := d.view(m.Out), d.view(m.A)
	if m.Form == device.Plain && out.cols == 1 {
		return d.columnProduct(out, x, d.view(m.B))
	}
	sparse, cut, wide := m.SparseA && d.worthListing(out.stride), d.panels, d.widePanels(out.stride)
	if sparse {
		cut = d.widePanels
	}
	s := productStage(x, out)
	s.weights = d.newPacking(d.view(m.B), m.Form == device.TransposeB, cut)
	s.do = func(b *block) {
		// In a narrow panel the sums of a lone row would wait for each other, so it takes the wide ones too.
		if weights := s.weights.operand(x.live()); sparse || x.live() == 1 && weights.stride != 0 && out.stride > panelVectors*d.lanes {
			d.sparseProduct(b.of(out), out.stride, b.count(), b.of(x), x.stride, weights, wide, false, &b.worker.entries, b.ahead)
		} else {
			d.product(b.of(out), out.stride, b.count(), left{b.of(x), x.stride, 1}, weights, s.weights.panels, false, b.ahead)
		}
	}
	return d.stage(s)
}

// columnProduct is a product into one column, such as a logit. A tile would use one lane of each vector.
func (d *Device) columnProduct(out, x, weights *matrix) device.Kernel {
	asRow := d.newPacking(weights, true, func(width int) []panel { return []panel{{0, width}} })
	return d.stage(stage{rows: x.extent, cost: x.stride + out.stride, touches: []*matrix{x, out}, weights: asRow, do: func(b *block) {
		d.dotRows(b.of(out), b.of(x), asRow.packed.data)
	}})
}

// productStage starts a stage in which each column of x meets each column of y.
func productStage(x, y *matrix) stage {
	const gain = 4 // multiply-adds, in the time that a simple loop takes for one float
	return stage{rows: x.extent, cost: numeric.CeilDiv(x.cols*y.stride, gain), touches: []*matrix{x, y}, isProduct: true}
}
