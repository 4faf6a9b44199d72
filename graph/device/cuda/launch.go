//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"unsafe"

	"gorgonia.org/cu"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cuda/internal/driver"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// An index is out of range, or the conversion overflows, unless args.h agrees with package device.
var _ = [...]struct{}{
	[1]struct{}{}[C.SIGMOID-device.Sigmoid], [1]struct{}{}[C.TANH-device.Tanh], [1]struct{}{}[C.RELU-device.ReLU],
	[1]struct{}{}[C.EXP_LIMIT-device.ExpLimit], [1]struct{}{}[C.MAX_TERMS-device.MaxTerms], [1]struct{}{}[C.MAX_SPANS-device.MaxSpans],
	[1]struct{}{}[C.MASKED-device.Masked], [1]struct{}{}[C.NO_SLOT-device.NoSlot],
}

// launch is one bound call of a kernel. Its methods make the pointers among the
// arguments, and note how each buffer is used, which is what orders and fuses a graph.
type launch struct {
	driver.Launch
	processors    int
	name          string
	reads, writes []cu.DevicePtr
	task          // zero unless it is one of the small kernels
}

func (d *gpu) newLaunch(name string) *launch { return d.findKernel(everyCard, name, false) }

func (d *gpu) findKernel(in module, name string, dynamicShared bool) *launch {
	l := &launch{name: name, processors: d.card.info.Processors}
	d.call("loading the kernel "+name, func() (err error) {
		l.Function, err = d.card.function(in, name, dynamicShared)
		return err
	})
	return l
}

func (l *launch) set(args unsafe.Pointer, blocks, threads int) *launch {
	l.Args, l.Blocks, l.Threads = args, blocks, threads
	return l
}

func note(list *[]cu.DevicePtr, b device.Buffer) C.ulonglong {
	address := bufferOf(b).address
	if address != 0 {
		*list = append(*list, address)
	}
	return C.ulonglong(address)
}

func (l *launch) source(b device.Buffer) C.Source { return C.Source{note(&l.reads, b)} }
func (l *launch) target(b device.Buffer) C.Target { return C.Target{note(&l.writes, b)} }
func (l *launch) in(m device.Matrix) C.Source     { return l.source(m.Buffer) }
func (l *launch) out(m device.Matrix) C.Target    { return l.target(m.Buffer) }
func (l *launch) ints(i device.Ints) C.Indices    { return C.Indices{note(&l.reads, i.Buffer)} }

func (l *launch) extent(e device.Extent) C.Extent {
	return C.Extent{live: l.ints(e.Live), most: C.int(e.Max)}
}

func (l *launch) operand(rows device.Rows) C.Operand {
	o := C.Operand{table: l.in(rows.Table), index: l.ints(rows.Index)}
	if !rows.Repeats() {
		o.step = C.int(rows.Table.Cols)
	}
	if rows.Repeats() || rows.Index.Present() {
		l.roam(rows.Table.Buffer)
	}
	return o
}

func (l *launch) windows(w device.Windows) C.Windows {
	return C.Windows{count: l.extent(w.Count), offsets: l.ints(w.Offsets), from: l.ints(w.From), to: l.ints(w.To)}
}

// blocksFor bounds the blocks of a kernel that strides over its work by what the card holds at once, so that rows past the live count cost little.
func (l *launch) blocksFor(wanted int) int {
	const together = 3
	return min(wanted, together*l.processors)
}

// kernel queues launches in order. It leaves out those without blocks, which the driver refuses.
func (d *gpu) kernel(launches ...*launch) device.Kernel {
	return func() {
		for _, l := range launches {
			switch {
			case l.Blocks == 0:
			case d.recording != nil:
				*d.recording = append(*d.recording, l)
			default:
				d.flush()
				d.call(l.name, func() error { return l.On(d.queue.stream) })
			}
		}
	}
}

func roundUp(n, to int) int { return numeric.CeilDiv(n, to) * to }
