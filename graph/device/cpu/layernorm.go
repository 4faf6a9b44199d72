package cpu

import "github.com/knowtrace/knowtrace/graph/device"

// LayerNorm implements device.Kernels.
func (d *Device) LayerNorm(outMatrix, inMatrix device.Matrix) device.Kernel {
	out, in := d.view(outMatrix), d.view(inMatrix)
	ones, share := out.ones(), 1/float32(out.cols)
	return d.byRows(out.extent, 3*out.stride, func(first, end int) {
		for r := first; r < end; r++ {
			d.normalize(out.row(r), in.row(r), ones, share)
		}
	})
}

// LayerNormGradient implements device.Kernels. It normalises each row again, and so keeps nothing from the forward pass.
func (d *Device) LayerNormGradient(outMatrix, inMatrix, gradientMatrix device.Matrix) device.Kernel {
	out, in, gradient := d.view(outMatrix), d.view(inMatrix), d.view(gradientMatrix)
	ones, share := out.ones(), 1/float32(out.cols)
	return d.byRows(out.extent, 5*out.stride, func(first, end int) {
		for r := first; r < end; r++ {
			scale := d.normalize(out.row(r), in.row(r), ones, share)
			d.normalizeGradient(out.row(r), gradient.row(r), ones, share, scale)
		}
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
