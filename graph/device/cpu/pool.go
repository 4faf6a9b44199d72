package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// worker is the scratch memory of one thread.
type worker struct {
	scratch     []float32
	index, rows []int32
	head        head
	chunk       scanChunk
	block       block
	entries     entries
	columns     []float32 // of an outerProduct
	ahead       lookahead
	_           cpu.CacheLinePad
}

// carve points each slice at scratch memory of the matching size, with arbitrary content.
func (w *worker) carve(sizes []int, slices ...*[]float32) {
	const line = cacheLine / 4
	total := 0
	for _, size := range sizes {
		total += numeric.CeilDiv(size, line) * line
	}
	if total > len(w.scratch) {
		w.scratch = aligned(total, cacheLine)
	}
	rest := w.scratch
	for i, size := range sizes {
		*slices[i], rest = rest[:size:size], rest[numeric.CeilDiv(size, line)*line:]
	}
}

// task does one part of a kernel. What it computes must not depend on the worker.
type task func(part int, w *worker)

// pool shares the parts of a kernel among threads.
//
// Each thread starts on its own range of parts and only then takes from the others.
// So from kernel to kernel a thread meets the same rows, which are in its own cache.
// A kernel may last only microseconds, less than it takes to wake a thread, so
// helpers spin between kernels and sleep only when the device has been idle for a while.
type pool struct {
	threads int
	own     worker
	ranges  []partRange // by thread
	wake    chan struct{}
	stop    sync.Once
	flush   func(on bool) // if not nil, parts run with denormals flushed

	_          cpu.CacheLinePad
	task       task
	errand     atomic.Pointer[func()] // other work, until a thread takes it
	kernels    atomic.Int64           // how many have been started
	_          cpu.CacheLinePad
	unfinished atomic.Int64
	sleepers   atomic.Int64
	_          cpu.CacheLinePad
}

// partRange is the unclaimed parts of one thread: the first in the high half of a word, the end in the low.
type partRange struct {
	atomic.Uint64
	_ cpu.CacheLinePad
}

// claim takes the first part for the owner, and the last for others.
func (r *partRange) claim(owner bool) (part int, found bool) {
	for {
		word := r.Load()
		first, end := int(word>>32), int(uint32(word))
		switch {
		case first >= end:
			return 0, false
		case owner && r.CompareAndSwap(word, word+1<<32):
			return first, true
		case !owner && r.CompareAndSwap(word, word-1):
			return end - 1, true
		}
	}
}

func newPool(threads int) *pool {
	p := &pool{threads: max(threads, 1)}
	p.ranges, p.wake = make([]partRange, p.threads), make(chan struct{}, p.threads)
	for thread := 1; thread < p.threads; thread++ {
		go p.help(thread)
	}
	return p
}

func (p *pool) close() { p.stop.Do(func() { close(p.wake) }) }

// run does parts 0 to parts-1, which are of like size, and returns when all are done.
func (p *pool) run(parts int, t task) {
	p.runFrom(parts, t, func(thread int) int { return numeric.CeilDiv(parts*thread, p.threads) })
}

// runFrom is run where start gives the first part of each thread's range. The
// caller works too, so it never waits for a helper that has not started.
func (p *pool) runFrom(parts int, t task, start func(thread int) int) {
	if parts <= 1 || p.threads == 1 {
		p.enter()
		for part := range parts {
			t(part, &p.own)
		}
		p.leave()
		return
	}
	p.task = t
	p.unfinished.Store(int64(parts))
	for thread, end := p.threads-1, parts; thread >= 0; thread-- {
		first := start(thread)
		p.ranges[thread].Store(uint64(first)<<32 | uint64(end))
		end = first
	}
	p.kernels.Add(1)
	for range min(int(p.sleepers.Load()), parts-1) - len(p.wake) {
		p.wake <- struct{}{}
	}
	p.work(0, &p.own)
	for spins := 1; p.unfinished.Load() > 0; spins++ {
		relax(spins)
	}
}

// meanwhile leaves work for the first helper that meets the next kernel. If none has taken it by then, wait does it.
func (p *pool) meanwhile(work func()) (wait func()) {
	var done atomic.Bool
	p.errand.Store(new(func() {
		work()
		done.Store(true)
	}))
	return func() {
		p.runErrand()
		for spins := 1; !done.Load(); spins++ {
			relax(spins)
		}
	}
}

func (p *pool) runErrand() {
	if errand := p.errand.Load(); errand != nil && p.errand.CompareAndSwap(errand, nil) {
		(*errand)()
	}
}

func (p *pool) work(thread int, w *worker) {
	done := int64(0)
	for other := range p.threads {
		for r := &p.ranges[(thread+other)%p.threads]; ; done++ {
			part, found := r.claim(other == 0)
			if !found {
				break
			}
			if done == 0 {
				p.enter()
			}
			p.task(part, w)
		}
	}
	if done > 0 {
		p.leave()
		p.unfinished.Add(-done)
	}
}

// enter keeps the goroutine on its thread until leave, so that no other sees the changed mode.
func (p *pool) enter() {
	if p.flush != nil {
		runtime.LockOSThread()
		p.flush(true)
	}
}

func (p *pool) leave() {
	if p.flush != nil {
		p.flush(false)
		runtime.UnlockOSThread()
	}
}

func (p *pool) help(thread int) {
	const patience = 1 << 20 // spins: about half a millisecond
	var w worker
	for seen, open := int64(0), true; open; {
		for spins := 1; spins < patience; spins++ {
			if kernels := p.kernels.Load(); kernels != seen {
				seen, spins = kernels, 0
				p.runErrand()
				p.work(thread, &w)
			} else {
				relax(spins)
			}
		}
		p.sleepers.Add(1)
		_, open = <-p.wake
		p.sleepers.Add(-1)
	}
}

// relax lets other goroutines run now and then, for when threads exceed cores.
func relax(spins int) {
	if spins%(1<<14) == 0 {
		runtime.Gosched()
	}
}

// byRows binds a kernel whose rows are independent. cost is the floats that one row touches.
func (d *Device) byRows(rows extent, cost int, do func(first, end int)) func() {
	const grain = 1 << 13 // floats in a part: a few microseconds, and within the first-level cache
	block := max(1, grain/max(cost, 1))
	part := func(part int, _ *worker) { do(part*block, min((part+1)*block, rows.live())) }
	return d.kernel(func() { d.pool.run(numeric.CeilDiv(rows.live(), block), part) })
}
