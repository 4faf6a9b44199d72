package cpu

import "github.com/knowtrace/knowtrace/graph/device"

// Combine implements device.Kernels.
func (d *Device) Combine(c device.Combine) device.Kernel {
	out := d.view(c.Out)
	terms := make([]*operand, len(c.Terms))
	for i, term := range c.Terms {
		terms[i] = d.operand(term.Rows, out.most)
	}
	activate := [...]func(out, in []float32){
		device.Identity: nil, device.Sigmoid: d.sigmoid, device.Tanh: d.tanh, device.ReLU: d.relu,
	}[c.Activation]
	return d.byRows(out.extent, out.stride*2, func(first, end int) {
		rows, put := out.rows(first, end), d.setRows
		for i, term := range terms {
			if term.plain { // as one long row
				put(rows, term.data, term.index[first:first+1], 0, term.step, len(rows), c.Terms[i].Scale)
			} else {
				put(rows, term.data, term.index[first:end], out.stride, term.step, out.stride, c.Terms[i].Scale)
			}
			put = d.addRows
		}
		if activate != nil {
			activate(rows, rows)
		}
		if c.Activation == device.Sigmoid {
			out.clearPadding(first, end)
		}
	})
}

// ActivationGradient implements device.Kernels.
func (d *Device) ActivationGradient(f device.Activation, outMatrix, yMatrix, gradientMatrix device.Matrix) device.Kernel {
	out, y, gradient := d.view(outMatrix), d.view(yMatrix), d.view(gradientMatrix)
	loop := [...]func(out, y, gradient []float32){
		device.Identity: func(out, _, gradient []float32) { copy(out, gradient) },
		device.Sigmoid:  d.sigmoidGradient, device.Tanh: d.tanhGradient, device.ReLU: d.reluGradient,
	}[f]
	return d.byRows(out.extent, out.stride, func(first, end int) {
		loop(out.rows(first, end), y.rows(first, end), gradient.rows(first, end))
	})
}

// Multiply implements device.Kernels.
func (d *Device) Multiply(outMatrix device.Matrix, aRows, bRows device.Rows) device.Kernel {
	out := d.view(outMatrix)
	a, b := d.operand(aRows, out.most), d.operand(bRows, out.most)
	return d.byRows(out.extent, out.stride, func(first, end int) {
		for r := first; r < end; r++ {
			d.multiply(out.row(r), a.row(r), b.row(r))
		}
	})
}

// CopyColumns implements device.Kernels.
func (d *Device) CopyColumns(c device.CopyColumns) device.Kernel {
	out, covered := d.view(c.Out), 0
	from := make([]*operand, len(c.Spans))
	for i, span := range c.Spans {
		from[i], covered = d.operand(span.Rows, out.most), covered+span.Cols
	}
	return d.byRows(out.extent, 2*out.stride, func(first, end int) {
		if covered < out.cols {
			clear(out.rows(first, end))
		}
		for i, span := range c.Spans {
			for r := first; r < end; r++ {
				copy(out.row(r)[span.To:], from[i].row(r)[span.From:][:span.Cols])
			}
		}
	})
}

// Widen implements device.Kernels.
func (d *Device) Widen(w device.Widen) device.Kernel {
	out, in, index := d.view(w.Out), w.In.Buffer.(shortBuffer), ints(w.Index)
	if index == nil {
		index = d.count(out.most)
	}
	return d.byRows(out.extent, 2*out.stride, func(first, end int) {
		for r := first; r < end; r++ {
			row := out.row(r)[:out.cols]
			for j, x := range in[int(index[r])*w.Width+w.First:][:len(row)] {
				row[j] = w.Unit * float32(x)
			}
		}
	})
}

// Dropout implements device.Kernels.
func (d *Device) Dropout(drop device.Dropout) device.Kernel {
	out, in, step := d.view(drop.Out), d.view(drop.In), ints(drop.Step)
	return d.byRows(out.extent, out.stride, func(first, end int) {
		key, threshold, scale := drop.Key(step[0]), drop.Threshold(), 1/(1-drop.Rate)
		for r := first; r < end; r++ {
			d.dropout(out.row(r), in.row(r), key+uint32(r*in.cols), threshold, scale)
		}
	})
}

// LossGradient implements device.Kernels.
func (d *Device) LossGradient(loss device.LossGradient) device.Kernel {
	out, logits, labels := d.view(loss.Out), d.view(loss.Logits), ints(loss.Labels)
	return d.byRows(out.extent, out.stride, func(first, end int) {
		for r := first; r < end; r++ {
			gradient := float32(0)
			if labels[r] != device.Masked {
				gradient = loss.Scale * (sigmoid32(logits.data[r*out.stride]) - float32(labels[r]))
			}
			out.data[r*out.stride] = gradient
		}
	})
}

// Collect implements device.Kernels.
func (d *Device) Collect(outMatrix device.Matrix, at device.Ints, inMatrix device.Matrix) device.Kernel {
	out, in, column := d.view(outMatrix), d.view(inMatrix), ints(at)
	return d.kernel(func() {
		to := out.data[column[0]:][:in.live()]
		for r := range to {
			to[r] = in.data[r*in.stride]
		}
	})
}
