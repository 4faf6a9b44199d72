package cpu

import (
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// total is a sum over all rows of a chain. Each part has a sum of its own, and those are added in order.
type total struct {
	parts, pieces int
	add           task // does one piece
}

// summingStage binds a stage in which do sets sums, or adds to them, from the rows of a block. They are laid out as out is.
// Each time that some rows of out have their total, then is called, unless it is nil.
func (d *Device) summingStage(out *matrix, s stage, do func(b *block, sums []float32, add bool), then func(first, end int)) device.Kernel {
	const grain = 1 << 10 // floats in a piece
	size, counting, height := out.most*out.stride, d.count(mostParts), roundUp(numeric.CeilDiv(grain, out.stride), lineFloats)
	partial := d.floats(min(mostParts, numeric.CeilDiv(s.rows.most, rowUnit)) * size)
	t := &total{pieces: numeric.CeilDiv(out.most, height)}
	t.add = func(piece int, _ *worker) {
		first, end := piece*height, min((piece+1)*height, out.most)
		sums := out.rows(first, end)
		clear(sums)
		d.addRows(sums, partial[first*out.stride:], counting[:t.parts], 0, size, len(sums), 1)
		if then != nil {
			then(first, end)
		}
	}
	s.total, s.do = t, func(b *block) { do(b, partial[b.part*size:][:size], b.first > b.starts) }
	return d.stage(s)
}
