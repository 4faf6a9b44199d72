//go:build gpu

package cuda

// #include "args.h"
import "C"

import "github.com/knowtrace/knowtrace/graph/device"

// elementsInFlight is how many elements a thread of mapElements takes at a time.
const elementsInFlight = 2

func (d *gpu) Combine(c device.Combine) device.Kernel {
	l := d.newTask("combine")
	args := &C.CombineArgs{tiling: l.tiles(c.Out, elementsInFlight), out: l.out(c.Out), count: C.int(len(c.Terms)), activation: C.int(c.Activation)}
	for i := range args.terms {
		if args.terms[i] = args.terms[0]; i < len(c.Terms) {
			args.terms[i], args.scales[i] = l.operand(c.Terms[i].Rows), C.float(c.Terms[i].Scale)
		}
	}
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) Multiply(out device.Matrix, a, b device.Rows) device.Kernel {
	l := d.newTask("multiply")
	args := &C.MultiplyArgs{tiling: l.tiles(out, elementsInFlight), out: l.out(out), a: l.operand(a), b: l.operand(b)}
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) ActivationGradient(f device.Activation, out, y, gradient device.Matrix) device.Kernel {
	l := d.newTask("activationGradient")
	args := &C.ActivationGradientArgs{tiling: l.tiles(out, elementsInFlight), out: l.out(out), y: l.in(y), gradient: l.in(gradient), activation: C.int(f)}
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) CopyColumns(c device.CopyColumns) device.Kernel {
	l := d.newTask("copyColumns")
	args := &C.CopyColumnsArgs{tiling: l.tiles(c.Out, elementsInFlight), out: l.out(c.Out)}
	for i, span := range c.Spans {
		args.spans[i] = C.Span{in: l.operand(span.Rows), from: C.int(span.From), to: C.int(span.To), cols: C.int(span.Cols)}
	}
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) Widen(w device.Widen) device.Kernel {
	l := d.newTask("widen")
	args := &C.WidenArgs{
		tiling: l.tiles(w.Out, elementsInFlight), out: l.out(w.Out), in: l.source(w.In.Buffer), index: l.ints(w.Index),
		width: C.int(w.Width), first: C.int(w.First), unit: C.float(w.Unit),
	}
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) Dropout(drop device.Dropout) device.Kernel {
	l := d.newTask("dropout")
	args := &C.DropoutArgs{
		tiling: l.tiles(drop.Out, elementsInFlight), out: l.out(drop.Out), in: l.in(drop.In), step: l.ints(drop.Step), scale: C.float(1 / (1 - drop.Rate)),
		seed: C.uint(drop.Seed), threshold: C.uint(drop.Threshold()), mixFirst: device.MixFirst, mixSecond: device.MixSecond,
	}
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) LossGradient(loss device.LossGradient) device.Kernel {
	l := d.newTask("lossGradient")
	args := &C.LossGradientArgs{
		tiling: l.tiles(loss.Out, 1), out: l.out(loss.Out), logits: l.in(loss.Logits), labels: l.ints(loss.Labels), scale: C.float(loss.Scale),
	}
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) Collect(out device.Matrix, at device.Ints, in device.Matrix) device.Kernel {
	l := d.newTask("collect")
	args := &C.CollectArgs{tiling: l.tiles(in, 1), out: l.out(out), in: l.in(in), at: l.ints(at)}
	l.roam(out.Buffer)
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) Softmax(out, in device.Matrix) device.Kernel {
	return d.softmax("softmax", out, in, device.Matrix{})
}

func (d *gpu) SoftmaxGradient(out, y, gradient device.Matrix) device.Kernel {
	return d.softmax("softmaxGradient", out, y, gradient)
}

func (d *gpu) softmax(name string, out, in, gradient device.Matrix) device.Kernel {
	l := d.newTask(name)
	args := &C.SoftmaxArgs{tiling: l.rowPerWarp(out), out: l.out(out), in: l.in(in), gradient: l.in(gradient)}
	return d.kernel(rowTask(l, args, args.tiling))
}

func (d *gpu) LayerNorm(out, in device.Matrix) device.Kernel {
	return d.layerNorm("layerNorm", out, in, device.Matrix{})
}

func (d *gpu) LayerNormGradient(out, in, gradient device.Matrix) device.Kernel {
	return d.layerNorm("layerNormGradient", out, in, gradient)
}

func (d *gpu) layerNorm(name string, out, in, gradient device.Matrix) device.Kernel {
	l := d.newTask(name)
	args := &C.LayerNormArgs{tiling: l.rowPerWarp(out), out: l.out(out), in: l.in(in), gradient: l.in(gradient), epsilon: device.LayerNormEpsilon}
	return d.kernel(rowTask(l, args, args.tiling))
}
