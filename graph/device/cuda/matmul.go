//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"unsafe"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

const narrowProduct = "narrowProduct"

func (d *gpu) MatMul(m device.MatMul) device.Kernel {
	const mostShared = 48 << 10
	depth, cols := m.A.Cols, m.Out.Cols
	shared := roundUp(4*depth*(C.NARROW_STRIDE+(cols|1)), 16)
	if m.Form == device.TransposeA || shared > mostShared {
		return d.kernel(d.tiledProduct(m))
	}
	l := d.newTask(narrowProduct)
	args := &C.NarrowProductArgs{tiling: l.tilesOfHeight(m.Out, C.NARROW_HEIGHT), out: l.out(m.Out), a: l.in(m.A), b: l.in(m.B), depth: C.int(depth)}
	if m.Form == device.TransposeB {
		args.transposed = 1
	}
	l.roam(m.B.Buffer)
	l.SharedBytes = shared
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) tiledProduct(m device.MatMul) (product, fold *launch) {
	tiles := func(side int) int { return numeric.CeilDiv(m.Out.Rows.Max, side) * numeric.CeilDiv(m.Out.Cols, side) }
	// The choice of TF32 follows from the weights' shape, so that it is the same for every batch.
	tensor, side := d.tf32 && min(m.A.Cols, m.Out.Cols) >= C.TENSOR_TILE, C.LARGE_TILE
	if tensor {
		side = C.TENSOR_TILE
	}
	depth, slices := device.Fixed(m.A.Cols), 1
	if m.Form == device.TransposeA {
		// The result is small and the sum is long, so slices of the sum make the blocks.
		const wantedBlocks, shortestSlice, mostSlices = 256, 256, 64
		depth = m.A.Rows
		slices = max(1, min(wantedBlocks/max(tiles(side), 1), depth.Max/shortestSlice, mostSlices))
	}
	in, size, shared := everyCard, "Large", C.STRIP_BYTES
	switch {
	case tensor:
		in, size, shared = tensorCores, "Tensor", C.TENSOR_STRIP_BYTES
	case tiles(side)*slices < d.card.info.Processors:
		size, side = "Small", C.SMALL_TILE
	}
	l := d.findKernel(in, [...]string{device.Plain: "plain", device.TransposeA: "transposeA", device.TransposeB: "transposeB"}[m.Form]+size, true)
	parts, fold := d.inParts(m.Out, device.Fixed(slices))
	args := &C.MatMulArgs{
		out: l.target(parts), a: l.in(m.A), b: l.in(m.B), rows: l.extent(m.Out.Rows), depth: l.extent(depth),
		cols: C.int(m.Out.Cols), aCols: C.int(m.A.Cols), bCols: C.int(m.B.Cols), slices: C.int(slices),
	}
	if l.SharedBytes = shared; canShare(l.name) {
		return gridTask(l, args, tiles(side)*slices), fold
	}
	return l.set(unsafe.Pointer(args), tiles(side)*slices, C.BLOCK), fold
}
