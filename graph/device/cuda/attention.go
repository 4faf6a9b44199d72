//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"unsafe"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// gradientGroups bounds the blocks that share a head of a window in the gradient, since each needs its own sums for the keys and values.
const gradientGroups = 4

func (d *gpu) Attention(a device.Attention) (device.Kernel, func(device.AttentionGradients) device.Kernel) {
	width, windows, longest := a.Out.Cols/a.Heads, a.Count.Max, min(a.Longest, a.Out.Rows.Max)
	if a.Peeks() {
		windows, longest = 1, a.Out.Rows.Max
	}
	size, chunk := "Wide", C.WIDE_CHUNK
	if width <= C.NARROW_CHUNK {
		size, chunk = "Narrow", C.NARROW_CHUNK
	}
	tiles, perGroup := numeric.CeilDiv(longest, C.ATTENTION_TILE), windows*a.Heads*numeric.CeilDiv(width, chunk)

	forward := d.newLaunch("attention" + size)
	args := &C.AttentionArgs{in: forward.attentionInputs(a, a.State.Buffer, tiles), out: forward.out(a.Out)}
	forward.set(unsafe.Pointer(args), tiles*perGroup, C.ATTENTION_BLOCK)
	if a.Peeks() {
		return d.kernel(forward), nil
	}
	remember := d.newLaunch("remember")
	rememberArgs := &C.RememberArgs{
		windows: remember.windows(a.Windows), keys: remember.operand(a.Keys), values: remember.operand(a.Values),
		state: remember.out(a.State), cols: C.int(a.Out.Cols), span: C.int(a.Span),
	}
	remember.set(unsafe.Pointer(rememberArgs), windows, 4*C.BLOCK)

	return d.kernel(forward, remember), func(g device.AttentionGradients) device.Kernel {
		logSums, before := d.allocate(2*a.Out.Rows.Max*a.Heads), d.allocate(windows*device.RingRows(a.Span)*a.Out.Cols)
		args.logSums, rememberArgs.before = forward.target(logSums), remember.target(before)

		l, groups := d.newLaunch("attentionGradient"+size), min(tiles, gradientGroups)
		launches := []*launch{l}
		inParts := func(out device.Matrix, count int) C.Target {
			if !out.Present() {
				return C.Target{}
			}
			parts, fold := d.inParts(out, device.Fixed(count))
			launches = append(launches, fold)
			return l.target(parts)
		}
		back := &C.AttentionGradientArgs{
			in: l.attentionInputs(a, before, groups), out: l.in(a.Out), logSums: l.source(logSums), dOut: l.in(g.Out),
			dQueries: l.out(g.Queries), dOwnKeys: l.out(g.OwnKeys), dOwnValues: l.out(g.OwnValues),
			dKeys: inParts(g.Keys, groups), dValues: inParts(g.Values, groups),
			dBias: inParts(g.Bias, windows*groups), dDecay: inParts(g.Decay, windows*groups),
		}
		l.set(unsafe.Pointer(back), groups*perGroup, C.ATTENTION_BLOCK)
		return d.kernel(launches...)
	}
}

func (l *launch) attentionInputs(a device.Attention, rings device.Buffer, groups int) C.AttentionInputs {
	in := C.AttentionInputs{
		windows: l.windows(a.Windows), rows: l.extent(a.Out.Rows), places: l.ints(a.Places),
		queries: l.operand(a.Queries), keys: l.operand(a.Keys), values: l.operand(a.Values),
		ownKeys: l.operand(a.OwnKeys), ownValues: l.operand(a.OwnValues), bias: l.in(a.Bias), decay: l.in(a.Decay), rings: l.source(rings),
		cols: C.int(a.Out.Cols), heads: C.int(a.Heads), span: C.int(a.Span), distances: C.int(a.Bias.Cols), groups: C.int(groups),
	}
	if a.Self {
		in.self = 1
	}
	return in
}
