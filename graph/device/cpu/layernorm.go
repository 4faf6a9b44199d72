package cpu

import "github.com/knowtrace/knowtrace/graph/device"

// LayerNorm implements device.Kernels.
func (d *Device) LayerNorm(outMatrix, inMatrix device.Matrix) device.Kernel {
	out, in := d.view(outMatrix), d.view(inMatrix)
	ones, share := out.ones(), 1/float32(out.cols)
	return d.rowStage(out, 4, []*matrix{in}, func(b *block) { d.normalize(b.of(out), b.of(in), ones, b.scales[:b.count()], share) })
}

// LayerNormGradient implements device.Kernels. It normalises each row again, and so keeps nothing from the forward pass.
func (d *Device) LayerNormGradient(outMatrix, inMatrix, gradientMatrix device.Matrix) device.Kernel {
	out, in, gradient := d.view(outMatrix), d.view(inMatrix), d.view(gradientMatrix)
	ones, share := out.ones(), 1/float32(out.cols)
	return d.rowStage(out, 6, []*matrix{in, gradient}, func(b *block) {
		d.normalize(b.of(out), b.of(in), ones, b.scales[:b.count()], share)
		d.normalizeGradient(b.of(out), b.of(gradient), ones, b.scales[:b.count()], share)
	})
}

// ones returns a row of ones, with zeros in the padding.
func (m *matrix) ones() []float32 {
	row := aligned(m.stride, cacheLine)
	for c := range m.cols {
		row[c] = 1
	}
	return row
}
