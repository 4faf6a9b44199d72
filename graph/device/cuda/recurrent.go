//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"unsafe"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// cells gives the name of each cell's kernels, its tasks for each unit, and the slopes that a task keeps of each step.
var cells = [...]struct {
	name          string
	tasks, slopes int
}{device.TanhCell: {"tanh", 1, 1}, device.LSTMCell: {"lstm", 4, 2}, device.GRUCell: {"gru", 4, 2}}

func (d *gpu) Recurrent(r device.Recurrent) (device.Kernel, func(device.RecurrentGradients) device.Kernel) {
	pack, forward, recurrence := d.recurrence(r, false)
	args := &C.RecurrentArgs{r: recurrence, in: forward.operand(r.In), out: forward.out(r.Out), state: forward.out(r.State), bias: forward.in(r.Bias)}
	forward.Args = unsafe.Pointer(args)

	return d.kernel(pack, forward), func(g device.RecurrentGradients) device.Kernel {
		previous := d.NewMatrix(r.Out.Rows, r.Out.Cols)
		slopes := d.allocate(r.Out.Rows.Max * r.Out.Cols * cells[r.Cell].tasks * cells[r.Cell].slopes)
		args.previous, args.slopes = forward.out(previous), forward.target(slopes)

		pack, l, recurrence := d.recurrence(r, true)
		back := &C.RecurrentGradientArgs{r: recurrence, dOut: l.in(g.Out), slopes: l.source(slopes), dIn: l.out(g.In)}
		l.Args = unsafe.Pointer(back)
		// The gradient of the product with the weights is that of the input, unless a reset gate stands between them.
		dProduct, launches := g.In, []*launch{pack, l}
		if r.Cell == device.GRUCell {
			dProduct = d.NewMatrix(g.In.Rows, g.In.Cols)
			back.dProduct = l.out(dProduct)
			sum, fold := d.sumAll(g.Bias, dProduct)
			launches = append(launches, sum, fold)
		}
		product, fold := d.tiledProduct(device.MatMul{Out: g.Weights, A: previous, B: dProduct, Form: device.TransposeA})
		return d.kernel(append(launches, product, fold)...)
	}
}

// recurrence binds the packing of the weights, and the launch that runs on them but for its arguments.
// kernels/recurrent.cuh explains tasks, teams and layers.
func (d *gpu) recurrence(r device.Recurrent, backward bool) (pack, l *launch, args C.Recurrence) {
	hidden, gates := r.Out.Cols, cells[r.Cell].tasks
	team, layers := 4, numeric.CeilDiv(hidden, 4)
	v := d.variantFor(r.Cell, gates*hidden, layers)
	tasks, resident := roundUp(gates*hidden, v.blocks*C.WARP), v.resident
	layers = max(layers, resident)
	name := cells[r.Cell].name + v.suffix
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
	l.Blocks, l.Threads = r.Count.Max*v.blocks, roundUp(numeric.CeilDiv(own, numeric.CeilDiv(own, C.WIDE_BLOCK)), C.WARP)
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
	canSplit := cell != device.TanhCell && d.card.runs(clusters) && !d.isPlain(PlainLSTM)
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
	args := &C.PackArgs{packing: packing, packed: l.target(packed), weights: l.in(weights), cols: C.int(weights.Cols)}
	if transposed {
		args.transposed = 1
	}
	return l.set(unsafe.Pointer(args), int(packing.layers), C.BLOCK)
}
