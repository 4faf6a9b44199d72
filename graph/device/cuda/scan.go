//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"unsafe"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

func (d *gpu) Scan(s device.Scan) (device.Kernel, func(device.ScanGradients) device.Kernel) {
	forward, groups := d.newLaunch("scan"), numeric.CeilDiv(s.Out.Cols, C.WARP)
	args := &C.ScanArgs{in: forward.scanInputs(s), first: forward.in(s.First), out: forward.out(s.Out), state: forward.out(s.State)}
	forward.set(unsafe.Pointer(args), s.Count.Max*groups, C.BLOCK)

	return d.kernel(forward), func(g device.ScanGradients) device.Kernel {
		checkpoints := d.allocate((s.Count.Max + s.Out.Rows.Max/C.SCAN_CHUNK) * s.First.Rows.Max * s.Out.Cols)
		args.checkpoints = forward.target(checkpoints)

		l := d.newLaunch("scanGradient")
		dWeights, foldWeights := d.inParts(g.Weights, device.Fixed(groups))
		dFirst, foldFirst := d.inParts(g.First, s.Count)
		back := &C.ScanGradientArgs{
			in: l.scanInputs(s), checkpoints: l.source(checkpoints), dOut: l.in(g.Out), rows: C.int(g.Weights.Rows.Max),
			dErase: l.out(g.Erase), dAdd: l.out(g.Add), dWeights: l.target(dWeights), dFirst: l.target(dFirst),
		}
		return d.kernel(l.set(unsafe.Pointer(back), forward.Blocks, C.BLOCK), foldWeights, foldFirst)
	}
}

func (l *launch) scanInputs(s device.Scan) C.ScanInputs {
	return C.ScanInputs{
		windows: l.windows(s.Windows), weights: l.operand(s.Weights), erase: l.operand(s.Erase), add: l.operand(s.Add),
		slots: C.int(s.First.Rows.Max), cols: C.int(s.Out.Cols),
	}
}
