package cpu

import "github.com/knowtrace/knowtrace/graph/device"

// scalarCost weighs a float handled in Go against one handled in a vector.
const scalarCost = 8

// Softmax implements device.Kernels.
func (d *Device) Softmax(outMatrix, inMatrix device.Matrix) device.Kernel {
	out, in := d.view(outMatrix), d.view(inMatrix)
	return d.rowStage(out, scalarCost, []*matrix{in}, func(b *block) {
		rows := b.of(out)
		for at := 0; at < len(rows); at += out.stride {
			from, to := b.of(in)[at:][:in.cols], rows[at:][:in.cols]
			largest := from[0]
			for _, x := range from {
				if x > largest {
					largest = x
				}
			}
			for c, x := range from {
				to[c] = x - largest
			}
		}
		d.exp(rows, rows)
		out.clearPadding(rows)
		for at := 0; at < len(rows); at += out.stride {
			row, sum := rows[at:][:out.cols], float32(0)
			for _, x := range row {
				sum += x
			}
			share := 1 / sum
			for c := range row {
				row[c] *= share
			}
		}
	})
}

// SoftmaxGradient implements device.Kernels.
func (d *Device) SoftmaxGradient(outMatrix, yMatrix, gradientMatrix device.Matrix) device.Kernel {
	out, y, gradient := d.view(outMatrix), d.view(yMatrix), d.view(gradientMatrix)
	return d.rowStage(out, scalarCost, []*matrix{y, gradient}, func(b *block) {
		rows := b.of(out)
		out.clearPadding(rows)
		for at := 0; at < len(rows); at += out.stride {
			weights := b.of(y)[at:][:y.cols]
			from, to, mean := b.of(gradient)[at:][:len(weights)], rows[at:][:len(weights)], float32(0)
			for c, w := range weights {
				mean += w * from[c]
			}
			for c, w := range weights {
				to[c] = w * (from[c] - mean)
			}
		}
	})
}
