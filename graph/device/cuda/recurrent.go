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
// kernels/stepper.cuh explains tasks, teams and layers.
func (d *gpu) recurrence(r device.Recurrent, backward bool) (pack, l *launch, args C.Recurrence) {
	hidden, gates, team := r.Out.Cols, cells[r.Cell].tasks, 4
	v := d.variantFor(r.Cell, hidden)
	tasks, layers := roundUp(gates*hidden, v.blocks*v.own*C.WARP), v.resident
	if 4*layers < hidden {
		layers = roundUp(numeric.CeilDiv(hidden, 4), 4)
	}
	name := cells[r.Cell].name + v.suffix
	if backward {
		name, team = name+"Gradient", 4*gates
	}
	packing := C.Packing{hidden: C.int(hidden), gates: C.int(gates), tasks: C.int(tasks), team: C.int(team), layers: C.int(layers)}
	packed := d.allocate(layers * tasks * 4)
	stride := roundUp(layers, 4) | 4 // an odd number of float4s spreads a team over the banks

	l = d.findKernel(v.module, name, true)
	args = C.Recurrence{windows: l.windows(r.Windows), packing: packing, packed: l.source(packed), stride: C.int(stride)}
	if v.resident > 0 {
		l.SharedBytes = 4 * 2 * team * stride
	} else {
		args.scratch = l.target(d.allocate(r.Count.Max * 2 * (team*stride + tasks)))
	}
	layerBytes, threads := tasks/v.blocks*16, tasks/v.blocks/v.own
	sharedLayers := min(layers-v.resident, (d.card.sharedMemory-l.SharedBytes)/layerBytes&^3)
	args.sharedLayers = C.int(sharedLayers)
	l.SharedBytes += sharedLayers * layerBytes
	l.Blocks, l.Threads = r.Count.Max*v.blocks, roundUp(numeric.CeilDiv(threads, numeric.CeilDiv(threads, C.WIDE_BLOCK)), C.WARP)
	return d.pack(packed, r.Weights, packing, backward), l, args
}

// variant is one build of the recurrent kernels.
type variant struct {
	module   module
	suffix   string
	blocks   int // that share a window
	own      int // tasks of a thread
	resident int // layers that stay in registers
}

func (d *gpu) variantFor(cell device.Cell, hidden int) variant {
	gates := cells[cell].tasks
	canSplit := cell != device.TanhCell && d.card.runs(clusters) && !d.isPlain(PlainLSTM)
	switch tasks := gates * hidden; {
	case hidden <= 4*C.FEW_RESIDENT:
		return variant{everyCard, "Few", 1, 1, C.FEW_RESIDENT}
	case hidden <= 4*C.SOME_RESIDENT:
		return variant{everyCard, "Some", 1, 1, C.SOME_RESIDENT}
	case hidden <= 4*C.MANY_RESIDENT:
		return variant{everyCard, "Many", 1, min(gates, 2), C.MANY_RESIDENT}
	case tasks <= C.MIXED_BLOCK:
		return variant{everyCard, "Mixed", 1, 1, C.SOME_RESIDENT}
	case canSplit && tasks <= 4*C.BLOCK:
		return variant{clusters, "Over4", 4, 1, C.SPLIT_RESIDENT}
	case canSplit && tasks <= 8*C.BLOCK:
		return variant{clusters, "Over8", 8, 1, C.SPLIT_RESIDENT}
	}
	return variant{everyCard, "Wide", 1, 1, 0}
}

func (d *gpu) pack(packed buffer, weights device.Matrix, packing C.Packing, transposed bool) *launch {
	l := d.newLaunch("pack")
	args := &C.PackArgs{packing: packing, packed: l.target(packed), weights: l.in(weights), cols: C.int(weights.Cols)}
	if transposed {
		args.transposed = 1
	}
	return l.set(unsafe.Pointer(args), int(packing.layers), C.BLOCK)
}
