//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/knowtrace/knowtrace/graph/device/cuda/internal/driver"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

const (
	trays     = 16      // the steps that the host may be ahead of the card
	trayBytes = 1 << 18 // holds the indices of a step at the default batch and window
)

// queue is a stream with a ring of trays in pinned memory. Writes gather on a tray until
// other work must follow them. One kernel then reads the tray across the bus and delivers its parcels.
type queue struct {
	stream  cu.Stream
	inbox   buffer // for PlainCopies
	ring    []tray
	current int
	filled  int // bytes of the current tray, in whole words
	parcels []C.Parcel
	scatter *C.ScatterArgs
}

// tray is memory that the card can copy to and from while the host goes on.
type tray struct {
	bytes  []byte
	copied cu.Event // after it the tray is the host's again
}

func newTrays(count, bytes int) ([]tray, error) {
	pinned, err := driver.Pinned(count * bytes)
	made := make([]tray, count)
	for i := 0; i < count && err == nil; i++ {
		made[i].bytes = pinned[i*bytes:][:bytes]
		// The wait sleeps rather than spins: other jobs want the core.
		made[i].copied, err = cu.MakeEvent(cu.BlockingSyncEvent | cu.DisableTiming)
	}
	return made, err
}

func newQueue() (q *queue, err error) {
	q = &queue{inbox: buffer{words: trayBytes / 4}, scatter: &C.ScatterArgs{}}
	if q.inbox.address, err = cu.MemAlloc(trayBytes); err != nil {
		return nil, err
	}
	// A blocking stream would wait for the default stream of any library in the process.
	if q.stream, err = cu.MakeStream(cu.NonBlocking); err != nil {
		return nil, err
	}
	q.ring, err = newTrays(trays, trayBytes)
	return q, err
}

// wait sleeps until all queued work is done.
func (q *queue) wait() error {
	done := q.ring[q.current].copied
	if err := done.Record(q.stream); err != nil {
		return err
	}
	return done.Synchronize()
}

// discard forgets the writes that were not sent.
func (q *queue) discard() { q.filled, q.parcels = 0, q.parcels[:0] }

// fits fails the device rather than let a copy run over the end of a buffer.
func (d *gpu) fits(b buffer, bytes []byte) bool {
	if d.err == nil && len(bytes) > b.Bytes() {
		d.err = fmt.Errorf("%s: a copy of %d bytes does not fit a buffer of %d", d.card.Name(), len(bytes), b.Bytes())
	}
	return d.err == nil
}

func (d *gpu) write(to buffer, bytes []byte) {
	if !d.fits(to, bytes) {
		return
	}
	q, address := d.queue, C.ulonglong(to.address)
	// Parcels are delivered side by side, so a tray takes one write to a buffer.
	if slices.ContainsFunc(q.parcels, func(p C.Parcel) bool { return p.to.address-address < C.ulonglong(to.Bytes()) }) {
		d.flush()
	}
	for len(bytes) > 0 && d.err == nil {
		tray := q.ring[q.current]
		if q.filled == 0 {
			if d.call("waiting for earlier work", tray.copied.Synchronize); d.err != nil {
				return
			}
		}
		n := copy(tray.bytes[q.filled:], bytes)
		q.parcels = append(q.parcels, C.Parcel{to: C.Target{address}, at: C.int(q.filled / 4), words: C.int(numeric.CeilDiv(n, 4))})
		q.filled, bytes, address = q.filled+roundUp(n, 4), bytes[n:], address+C.ulonglong(n)
		if q.filled == trayBytes || len(q.parcels) == C.MAX_PARCELS {
			d.flush()
		}
	}
}

// flush queues the writes on the current tray.
func (d *gpu) flush() {
	q := d.queue
	if d.err != nil || q.filled == 0 {
		return
	}
	tray, args := q.ring[q.current], q.scatter
	copy(args.parcels[:], q.parcels)
	d.scatter.set(unsafe.Pointer(args), len(q.parcels)*C.PARCEL_BLOCKS, C.BLOCK)
	d.call("writing", func() error {
		from := unsafe.Pointer(&tray.bytes[0])
		if args.inbox.address = C.ulonglong(uintptr(from)); d.isPlain(PlainCopies) {
			if err := cu.MemcpyHtoDAsync(q.inbox.address, from, int64(q.filled), q.stream); err != nil {
				return err
			}
			args.inbox.address = C.ulonglong(q.inbox.address)
		}
		if err := d.scatter.On(q.stream); err != nil {
			return err
		}
		return tray.copied.Record(q.stream)
	})
	q.current = (q.current + 1) % trays
	q.discard()
}
