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
	share := func(entry int32) float32 {
		if shares == nil {
			return 1
		}
		return 1 / float32(shares[entry])
	}
	var block int
	part := func(part int, _ *worker) {
		for r := part * block; r < min((part+1)*block, out.live()); r++ {
			row, first, end := out.row(r), starts[r], starts[r+1]
			if first == end {
				clear(row)
				continue
			}
			d.setRows(row, in.data, index[first:first+1], 0, in.stride, in.stride, share(first))
			if shares == nil {
				d.addRows(row, in.data, index[first+1:end], 0, in.stride, in.stride, 1)
				continue
			}
			for j := first + 1; j < end; j++ {
				d.addRows(row, in.data, index[j:j+1], 0, in.stride, in.stride, share(j))
			}
		}
	}
	cut := func() int {
		const grain = 1 << 14 // floats read in a part of average size
		const callCost = 64   // of a row of the result, in floats
		rows := out.live()
		block = max(numeric.CeilDiv(rows, 1+(int(starts[rows])*in.stride+rows*callCost)/grain), 1)
		return numeric.CeilDiv(rows, block)
	}
	return d.round(round{cut: cut, do: part, out: out, reads: []*matrix{in}})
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
