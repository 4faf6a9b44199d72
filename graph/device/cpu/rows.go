package cpu

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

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
	return d.rowStage(out, len(terms)+1, plainOf(terms...), func(b *block) {
		rows, done := b.of(out), min(len(terms), 2)
		first, firstIndex := b.pick(terms[0])
		if done == 1 {
			d.setRows(rows, first, firstIndex, out.stride, terms[0].step, out.stride, c.Terms[0].Scale)
		} else {
			second, secondIndex := b.pick(terms[1])
			d.blendRows(rows, first, second, firstIndex, secondIndex, terms[0].step, terms[1].step, out.stride, c.Terms[0].Scale, c.Terms[1].Scale)
		}
		for i := done; i < len(terms); i++ {
			if data, index := b.pick(terms[i]); terms[i].plain != nil { // as one long row
				d.addRows(rows, data, index[:1], 0, 0, len(rows), c.Terms[i].Scale)
			} else {
				d.addRows(rows, data, index, out.stride, terms[i].step, out.stride, c.Terms[i].Scale)
			}
		}
		if activate != nil {
			activate(rows, rows)
		}
		if c.Activation == device.Sigmoid {
			out.clearPadding(rows)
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
	return d.rowStage(out, 2, []*matrix{y, gradient}, func(b *block) { loop(b.of(out), b.of(y), b.of(gradient)) })
}

// Multiply implements device.Kernels.
func (d *Device) Multiply(outMatrix device.Matrix, xRows, yRows device.Rows) device.Kernel {
	out := d.view(outMatrix)
	x, y := d.operand(xRows, out.most), d.operand(yRows, out.most)
	return d.rowStage(out, 2, plainOf(x, y), func(b *block) {
		xData, xIndex := b.pick(x)
		yData, yIndex := b.pick(y)
		d.multiplyRows(b.of(out), xData, yData, xIndex, yIndex, x.step, y.step, out.stride)
	})
}

// CopyColumns implements device.Kernels.
func (d *Device) CopyColumns(c device.CopyColumns) device.Kernel {
	out, covered := d.view(c.Out), 0
	from := make([]*operand, len(c.Spans))
	for i, span := range c.Spans {
		from[i], covered = d.operand(span.Rows, out.most), covered+span.Cols
	}
	return d.rowStage(out, 2, plainOf(from...), func(b *block) {
		rows := b.of(out)
		if covered < out.stride {
			clear(rows)
		}
		for i, span := range c.Spans {
			data, index := b.pick(from[i])
			for r, source := range index {
				copy(rows[r*out.stride+span.To:], data[int(source)*from[i].step+span.From:][:span.Cols])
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
	// The loop reads whole vectors, so the padding takes in some numbers that follow, times 0. The last rows have none that follow.
	units := make([]float32, out.stride)
	for c := range out.cols {
		units[c] = w.Unit
	}
	return d.rowStage(out, 1, nil, func(b *block) {
		rows, sources := b.of(out), index[b.first:b.end]
		if int(slices.Max(sources))*w.Width+w.First+out.stride <= len(in) {
			d.widenRows(rows, in[w.First:], sources, units, w.Width)
			return
		}
		clear(rows)
		for r := range sources {
			widenRowsGo(rows[r*out.stride:], in[w.First:], sources[r:r+1], units[:out.cols], w.Width)
		}
	})
}

// Dropout implements device.Kernels.
func (d *Device) Dropout(drop device.Dropout) device.Kernel {
	out, in, step := d.view(drop.Out), d.view(drop.In), ints(drop.Step)
	return d.rowStage(out, 4, []*matrix{in}, func(b *block) {
		counter := drop.Key(step[0]) + uint32(b.first*in.cols)
		d.dropout(b.of(out), b.of(in), in.stride, counter, uint32(in.cols), drop.Threshold(), 1/(1-drop.Rate))
	})
}

// LossGradient implements device.Kernels.
func (d *Device) LossGradient(loss device.LossGradient) device.Kernel {
	out, logits, labels := d.view(loss.Out), d.view(loss.Logits), ints(loss.Labels)
	return d.rowStage(out, 4, []*matrix{logits}, func(b *block) {
		rows := b.of(out)
		d.sigmoid(rows, b.of(logits))
		for r, label := range labels[b.first:b.end] {
			row := rows[r*out.stride:][:out.stride]
			probability := row[0]
			if clear(row); label != device.Masked {
				row[0] = loss.Scale * (probability - float32(label))
			}
		}
	})
}

// Collect implements device.Kernels.
func (d *Device) Collect(outMatrix device.Matrix, at device.Ints, inMatrix device.Matrix) device.Kernel {
	out, in, column := d.view(outMatrix), d.view(inMatrix), ints(at)
	return d.byRows(in.extent, lineFloats, func(first, end int) {
		to := out.data[column[0]:][:end]
		for r := first; r < end; r++ {
			to[r] = in.data[r*in.stride]
		}
	})
}
