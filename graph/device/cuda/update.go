//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"math"
	"slices"
	"unsafe"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

func (d *gpu) Update(u device.Update) device.Kernel {
	apply := d.newLaunch([...]string{device.Adam: "adam", device.SGD: "sgd"}[u.Rule])
	var pieces []C.Piece
	for _, p := range u.Parameters {
		pieces = append(pieces, apply.pieces(p, u.Rate)...)
	}
	args := &C.UpdateArgs{
		pieces: apply.source(upload(d, pieces)), step: apply.ints(u.Step), rate: C.float(u.Rate), clip: C.float(u.Clip), epsilon: device.AdamEpsilon,
		momentum: C.float(u.Momentum), logMomentum: C.float(math.Log(float64(u.Momentum))),
		beta2: device.AdamBeta2, logBeta2: C.float(math.Log(device.AdamBeta2)), toSquare: 1 - device.AdamBeta2,
		warmup: C.int(u.Schedule.Warmup), end: C.int(u.Schedule.End), floor: C.float(u.Schedule.Floor),
	}
	apply.set(unsafe.Pointer(args), len(pieces), C.BLOCK)
	if u.Clip == 0 {
		return d.kernel(apply)
	}

	measure, squares := d.newLaunch("measure"), d.allocate(len(pieces))
	measure.reads = slices.Clone(apply.reads) // the gradients, through the same table
	measure.set(unsafe.Pointer(&C.MeasureArgs{pieces: args.pieces, squares: measure.target(squares)}), len(pieces), C.BLOCK)
	args.squares = apply.source(squares)
	return d.kernel(measure, apply)
}

// pieces cuts a parameter by its shape alone, so the norm is always summed the same way.
func (l *launch) pieces(p device.Parameter, rate float32) []C.Piece {
	const grain, most = 2 * C.BLOCK, 256
	parts := min(numeric.CeilDiv(p.Gradient.Rows.Max*p.Gradient.Cols, grain), most)
	pieces := slices.Repeat([]C.Piece{{
		rows: l.extent(p.Gradient.Rows), gradient: l.in(p.Gradient), index: l.ints(p.Rows),
		weights: l.out(p.Weights), mean: l.out(p.Mean), square: l.out(p.Square),
		cols: C.int(p.Gradient.Cols), parts: C.int(parts), shrink: C.float(rate * p.Decay),
	}}, parts)
	for i := range pieces {
		pieces[i].part = C.int(i)
	}
	return pieces
}
