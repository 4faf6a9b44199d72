//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"unsafe"

	"github.com/knowtrace/knowtrace/graph/device"
)

func (d *gpu) Recurrent(r device.Recurrent) (device.Kernel, func(device.RecurrentGradients) device.Kernel) {
	pack, forward, recurrence := d.recurrence(r, false)
	args := &C.RecurrentArgs{r: recurrence, in: forward.operand(r.In), out: forward.out(r.Out), state: forward.out(r.State)}
	forward.Args = unsafe.Pointer(args)

	return d.kernel(pack, forward), func(g device.RecurrentGradients) device.Kernel {
		previous := d.NewMatrix(r.Out.Rows, r.Out.Cols)
		slopes := d.allocate(r.Out.Rows.Max * r.Weights.Cols * r.Cell.States())
		args.previous, args.slopes = forward.out(previous), forward.target(slopes)

		pack, l, recurrence := d.recurrence(r, true)
		l.Args = unsafe.Pointer(&C.RecurrentGradientArgs{r: recurrence, dOut: l.in(g.Out), slopes: l.source(slopes), dIn: l.out(g.In)})
		product, fold := d.tiledProduct(device.MatMul{Out: g.Weights, A: previous, B: g.In, Form: device.TransposeA})
		return d.kernel(pack, l, product, fold)
	}
}

// recurrence binds the packing of the weights, and the launch that runs on them but for its arguments.
// kernels/recurrent.cuh explains tasks, teams and layers.
func (d *gpu) recurrence(r device.Recurrent, backward bool) (pack, l *launch, args C.Recurrence) {
	hidden, gates := r.Out.Cols, r.Cell.Gates()
	team, layers := 4, ceilDiv(hidden, 4)
	v := d.variantFor(r.Cell, gates*hidden, layers)
	tasks, resident := roundUp(gates*hidden, v.blocks*C.WARP), v.resident
	layers = max(layers, resident)
	name := [...]string{device.TanhCell: "tanh", device.LSTMCell: "lstm"}[r.Cell] + v.suffix
	if backward {
		name, team = name+"Gradient", 4*gates
	}
	packing := C.Packing{hidden: C.int(hidden), gates: C.int(gates), tasks: C.int(tasks), team: C.int(team), layers: C.int(layers)}
	packed := d.allocate(layers * tasks * 4)

	l = d.findKernel(v.module, name, true)
	args = C.Recurrence{windows: l.windows(r.Windows), packing: packing, packed: l.source(packed)}
	if vectors := 2*layers*team + tasks; resident > 0 {
		l.SharedBytes = 4 * vectors
	} else {
		args.scratch = l.target(d.allocate(r.Count.Max * vectors))
	}
	own := tasks / v.blocks // of one block
	layerBytes := own * 16
	sharedLayers := min(layers-resident, (d.card.sharedMemory-l.SharedBytes)/layerBytes)
	args.sharedLayers = C.int(sharedLayers)
	l.SharedBytes += sharedLayers * layerBytes
	l.Blocks, l.Threads = r.Count.Max*v.blocks, roundUp(ceilDiv(own, ceilDiv(own, C.WIDE_BLOCK)), C.WARP)
	return d.pack(packed, r.Weights, packing, backward), l, args
}

// variant is one build of the recurrent kernels.
type variant struct {
	module   module
	suffix   string
	blocks   int // that share a window
	resident int // layers that stay in registers
}

func (d *gpu) variantFor(cell device.Cell, tasks, layers int) variant {
	canSplit := cell == device.LSTMCell && d.card.runs(clusters) && !d.isPlain(PlainLSTM)
	switch {
	case tasks <= C.RESIDENT_BLOCK && layers > C.FEW_RESIDENT && layers <= C.MANY_RESIDENT:
		return variant{everyCard, "Many", 1, C.MANY_RESIDENT}
	case tasks <= C.RESIDENT_BLOCK:
		return variant{everyCard, "Few", 1, C.FEW_RESIDENT}
	case canSplit && tasks <= 4*C.SPLIT_BLOCK:
		return variant{clusters, "Over4", 4, C.SPLIT_RESIDENT}
	case canSplit && tasks <= 8*C.SPLIT_BLOCK:
		return variant{clusters, "Over8", 8, C.SPLIT_RESIDENT}
	}
	return variant{everyCard, "Wide", 1, 0}
}

func (d *gpu) pack(packed buffer, weights device.Matrix, packing C.Packing, transposed bool) *launch {
	l := d.newLaunch("pack")
	args := &C.PackArgs{packing: packing, packed: l.target(packed), weights: l.in(weights)}
	if transposed {
		args.transposed = 1
	}
	return l.set(unsafe.Pointer(args), int(packing.layers), C.BLOCK)
}
