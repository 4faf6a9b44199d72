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
	if u.Rule == device.Muon {
		return d.muon(u)
	}
	apply := d.newLaunch([...]string{device.Adam: "adam", device.SGD: "sgd"}[u.Rule])
	var pieces []C.Piece
	for _, p := range u.Parameters {
		// The cut follows from the shape alone, so the norm is always summed the same way.
		const grain, most = 2 * C.BLOCK, 256
		pieces = append(pieces, apply.pieces(p, u.Rate, min(numeric.CeilDiv(p.Gradient.Rows.Max*p.Gradient.Cols, grain), most))...)
	}
	args := d.updateArgs(apply, u, pieces)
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

func (d *gpu) updateArgs(l *launch, u device.Update, pieces []C.Piece) *C.UpdateArgs {
	return &C.UpdateArgs{
		pieces: l.source(upload(d, pieces)), step: l.ints(u.Step), rate: C.float(u.Rate), clip: C.float(u.Clip), epsilon: device.AdamEpsilon,
		momentum: C.float(u.Momentum), logMomentum: C.float(math.Log(float64(u.Momentum))),
		beta2: device.AdamBeta2, logBeta2: C.float(math.Log(device.AdamBeta2)), toSquare: 1 - device.AdamBeta2,
		warmup: C.int(u.Schedule.Warmup), end: C.int(u.Schedule.End), floor: C.float(u.Schedule.Floor),
	}
}

// muon gives a block to each matrix that fits one.
func (d *gpu) muon(u device.Update) device.Kernel {
	l, large := d.findKernel(everyCard, "muon", true), u
	large.Parameters = nil
	var pieces []C.Piece
	for _, p := range u.Parameters {
		rows, cols := roundUp(p.Weights.Rows.Max, 4), roundUp(p.Weights.Cols, 4)
		bytes := 4 * (rows + cols) * (min(rows, cols) + C.MUON_PADDING)
		if min(rows, cols) > C.MUON_WIDEST || bytes > d.card.sharedMemory {
			large.Parameters = append(large.Parameters, p)
			continue
		}
		pieces, l.SharedBytes = append(pieces, l.pieces(p, u.Rate, 1)...), max(l.SharedBytes, bytes)
	}
	args := &C.MuonArgs{update: *d.updateArgs(l, u, pieces), a: device.MuonA, b: device.MuonB, c: device.MuonC, unit: device.MuonUnit, iterations: device.MuonIterations}
	small := d.kernel(l.set(unsafe.Pointer(args), len(pieces), C.BLOCK))
	if large.Parameters == nil {
		return small
	}
	return device.Sequence(small, device.MuonByProducts(d, large))
}

func (l *launch) pieces(p device.Parameter, rate float32, parts int) []C.Piece {
	pieces := slices.Repeat([]C.Piece{{
		rows: l.extent(p.Gradient.Rows), gradient: l.in(p.Gradient), index: l.ints(p.Rows),
		weights: l.out(p.Weights), mean: l.out(p.Mean), square: l.out(p.Square),
		cols: C.int(p.Gradient.Cols), parts: C.int(parts), shrink: C.float(rate * p.Decay), scale: C.float(device.MuonScale(p.Weights)),
	}}, parts)
	for i := range pieces {
		pieces[i].part = C.int(i)
	}
	return pieces
}
