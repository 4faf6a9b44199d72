package cpu

import (
	"slices"
	"sync"

	"github.com/knowtrace/knowtrace/graph/device"
)

// recorded is one call of a kernel.
type recorded struct {
	kernel device.Kernel
	round  *round // if that is all that the kernel does, or nil
}

// round is a kernel that hands its parts to the pool all at once, and touches no floats but these.
type round struct {
	cut   func() (parts int)
	do    task
	out   *matrix
	reads []*matrix
}

// Record implements device.Device. It calls run only once: Gorgonia's tape hands each run to another thread and back.
func (d *Device) Record(run func()) device.Kernel {
	replay := sync.OnceValue(func() device.Kernel {
		var calls []recorded
		outer := d.recording
		d.recording = &calls
		run()
		d.recording = outer
		return device.Sequence(d.joinRounds(calls)...)
	})
	return func() { replay()() }
}

// kernel makes run recordable, and do nothing once the device has failed.
func (d *Device) kernel(run func()) device.Kernel { return d.recordable(run, nil) }

// round binds a kernel that may run beside its neighbours in a recording.
func (d *Device) round(r round) device.Kernel {
	return d.recordable(func() { d.pool.run(r.cut(), r.do) }, &r)
}

func (d *Device) recordable(run func(), r *round) (kernel device.Kernel) {
	return func() {
		if d.recording != nil {
			*d.recording = append(*d.recording, recorded{kernel, r})
		} else if d.err == nil {
			run()
		}
	}
}

// joinRounds moves each round up to the last kernel that it must follow, and joins those that meet there.
// Many have only a part or two, so alone they would leave most threads idle.
func (d *Device) joinRounds(calls []recorded) (kernels []device.Kernel) {
	var levels [][]recorded
	for _, call := range calls {
		level := len(levels)
		for level > 0 && !slices.ContainsFunc(levels[level-1], call.follows) {
			level--
		}
		if level == len(levels) {
			levels = append(levels, nil)
		}
		levels[level] = append(levels[level], call)
	}
	for _, level := range levels {
		kernels = append(kernels, d.together(level))
	}
	return kernels
}

// follows reports whether the call may have to wait for an earlier one.
func (c recorded) follows(earlier recorded) bool {
	return c.round == nil || earlier.round == nil || c.round.writesTo(earlier.round) || earlier.round.writesTo(c.round)
}

func (r *round) writesTo(other *round) bool {
	shares := func(m *matrix) bool { return addressOf(m.data) == addressOf(r.out.data) }
	return shares(other.out) || slices.ContainsFunc(other.reads, shares)
}

func (d *Device) together(calls []recorded) device.Kernel {
	if len(calls) == 1 {
		return calls[0].kernel
	}
	jobs := d.newJobs()
	return d.kernel(func() {
		for _, call := range calls {
			jobs.add(call.round.cut(), call.round.do)
		}
		jobs.run()
	})
}
