//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"math/bits"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// sector is the floats that one access to memory brings. Groups of so few columns leave a block more threads for each.
const sector = 8

func (d *gpu) SumRows(s device.SumRows) device.Kernel {
	if !s.Starts.Present() {
		return d.kernel(d.sumAll(s.Out, s.In))
	}
	const shortBag, longSegment = 4, 256
	meanLength := s.Index.Len / s.Out.Rows.Max
	name := "sumSegments"
	if s.Shares.Present() && meanLength <= shortBag || s.Longest > 0 && s.Longest <= C.SUM_SHORT {
		name = "sumBags"
	}
	l := d.newTask(name)
	args := &C.SumSegmentsArgs{
		tiling: l.tiles(s.Out, 1), out: l.out(s.Out), in: l.in(s.In),
		starts: l.ints(s.Starts), index: l.ints(s.Index), shares: l.ints(s.Shares), longLaneBits: laneBits(s.Out.Cols, C.WARP),
	}
	if l.roam(s.In.Buffer); name == "sumBags" {
		return d.kernel(rowTask(l, args, args.tiling))
	}
	if meanLength >= longSegment {
		args.longLaneBits = laneBits(s.Out.Cols, sector)
	}
	short, groups := l.blocksOver(args.tiling), numeric.CeilDiv(s.Out.Cols, 1<<args.longLaneBits)
	long := roundUp(l.blocksFor(numeric.CeilDiv(s.Index.Len, C.SUM_SHORT)*groups), groups)
	args.shortBlocks, l.SharedBytes = C.int(short), 4*C.BLOCK
	return d.kernel(gridTask(l, args, short+long))
}

func (d *gpu) sumAll(out, in device.Matrix) (sum, fold *launch) {
	const shortestSlice, mostSlices = 512, 16
	l, slices := d.newTask("sumAll"), max(1, min(in.Rows.Max/shortestSlice, mostSlices))
	parts, fold := d.inParts(out, device.Fixed(slices))
	args := &C.SumAllArgs{
		rows: l.extent(in.Rows), out: l.target(parts), in: l.in(in), cols: C.int(in.Cols), laneBits: laneBits(in.Cols, sector), slices: C.int(slices),
	}
	l.SharedBytes = 4 * C.BLOCK
	return gridTask(l, args, slices*numeric.CeilDiv(in.Cols, 1<<args.laneBits)), fold
}

// laneBits returns the logarithm of the power of two that covers cols, or of most.
func laneBits(cols, most int) C.int { return C.int(bits.Len(uint(max(min(cols, most), 1) - 1))) }

// inParts returns room for count partial results as large as out, and the launch
// that adds them up into out. If there is always just one, that is out, and nothing is launched.
func (d *gpu) inParts(out device.Matrix, count device.Extent) (parts device.Buffer, fold *launch) {
	if count == device.Fixed(1) {
		return out.Buffer, &launch{}
	}
	parts, fold = d.allocate(count.Max*out.Rows.Max*out.Cols), d.newTask("fold")
	args := &C.FoldArgs{tiling: fold.tiles(out, 1), out: fold.out(out), parts: fold.source(parts), count: fold.extent(count)}
	return parts, rowTask(fold, args, args.tiling)
}
