//go:build gpu

package cuda

// #include "args.h"
import "C"

import "github.com/knowtrace/knowtrace/graph/device"

func (d *gpu) Shift(s device.Shift) (device.Kernel, func(device.ShiftGradients) device.Kernel) {
	l := d.newTask("shift")
	args := &C.ShiftArgs{tiling: l.tiles(s.Out, 1), windows: l.windows(s.Windows), out: l.out(s.Out), state: l.out(s.State), in: l.operand(s.In)}
	l.roam(s.In.Table.Buffer)
	l.roam(s.State.Buffer)
	return d.kernel(rowTask(l, args, args.tiling)), func(g device.ShiftGradients) device.Kernel {
		l := d.newTask("shiftGradient")
		args := &C.ShiftGradientArgs{tiling: l.tiles(g.In, 1), windows: l.windows(s.Windows), dIn: l.out(g.In), dOut: l.in(g.Out)}
		l.roam(g.Out.Buffer)
		return d.kernel(rowTask(l, args, args.tiling))
	}
}
