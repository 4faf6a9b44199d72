package cpu

import (
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// SumRows implements device.Kernels.
func (d *Device) SumRows(s device.SumRows) device.Kernel {
	out, in := d.view(s.Out), d.view(s.In)
	if !s.Starts.Present() {
		return d.sumAllRows(out, in)
	}
	starts, index, shares := ints(s.Starts), ints(s.Index), ints(s.Shares)
	var block int
	part := func(part int, _ *worker) {
		first, end := part*block, min((part+1)*block, out.live())
		clear(out.rows(first, end))
		for r := first; r < end; r++ {
			if shares == nil {
				d.addRows(out.row(r), in.data, index[starts[r]:starts[r+1]], 0, in.stride, in.stride, 1)
				continue
			}
			for j := starts[r]; j < starts[r+1]; j++ {
				d.addRows(out.row(r), in.data, index[j:j+1], 0, in.stride, in.stride, 1/float32(shares[j]))
			}
		}
	}
	return d.kernel(func() {
		if rows := out.live(); rows > 0 {
			const grain = 1 << 14 // floats read in a part of average size
			block = numeric.CeilDiv(rows, 1+int(starts[rows])*in.stride/grain)
			d.pool.run(numeric.CeilDiv(rows, block), part)
		}
	})
}

func (d *Device) sumAllRows(out, in *matrix) device.Kernel {
	counting := d.count(in.most)
	return d.summingStage(out, stage{rows: in.extent, cost: in.stride, touches: []*matrix{in}}, func(b *block, sums []float32, add bool) {
		if !add {
			clear(sums)
		}
		d.addRows(sums, b.of(in), counting[:b.count()], 0, in.stride, in.stride, 1)
	}, nil)
}
