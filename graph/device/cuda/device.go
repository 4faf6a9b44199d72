//go:build gpu

package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cuda/internal/driver"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

var errClosed = errors.New("the device is closed")

// gpu implements device.Device on one stream of a card.
type gpu struct {
	card    *card
	queue   *queue
	tf32    bool
	plain   []string // the entries of PlainVariable
	scatter *launch
	buffers []buffer
	kept    int64 // bytes that the card spared
	graphs  []driver.Graph
	// recording takes the launches instead of the stream, unless it is nil.
	recording *[]*launch
	err       error
}

// call makes driver calls, unless the device has failed, and keeps their error.
func (d *gpu) call(doing string, do func() error) {
	if d.err != nil {
		return
	}
	switch err := d.card.enter(do); {
	case errors.Is(err, cu.OutOfMemory):
		d.err = fmt.Errorf("%w: %s has %d MB, and too little of it is free", device.ErrOutOfMemory, d.card.Name(), d.card.info.Memory>>20)
	case err != nil:
		d.err = fmt.Errorf("%s: %s: %w", d.card.Name(), doing, err)
	}
}

func (d *gpu) isPlain(part string) bool { return slices.Contains(d.plain, part) }

func (d *gpu) Err() error { return d.err }

// Close frees what it can even after an error, since running out of memory harms no other device.
func (d *gpu) Close() error {
	if d.queue == nil {
		return nil
	}
	d.card.spare(-d.kept)
	err := d.card.enter(func() error {
		failures := []error{d.queue.wait()}
		for _, graph := range d.graphs {
			failures = append(failures, graph.Destroy())
		}
		for _, b := range d.buffers {
			failures = append(failures, d.free(b))
		}
		return cmp.Or(append(failures, d.queue.wait())...)
	})
	if err == nil {
		d.queue.discard()
		d.card.returnQueue(d.queue)
	} else {
		err = fmt.Errorf("%s: closing: %w", d.card.Name(), err)
	}
	d.queue, d.err = nil, cmp.Or(d.err, errClosed)
	return err
}

// buffer is memory on the card. Its zero value is the null pointer.
type buffer struct {
	address cu.DevicePtr
	words   int
}

func (b buffer) Bytes() int { return 4 * b.words }

func bufferOf(b device.Buffer) buffer {
	own, _ := b.(buffer)
	return own
}

// allocate returns words of zeros. It takes them from the stream's pool where
// there is one, because plain memory cannot be freed without waiting for all streams.
func (d *gpu) allocate(words int) buffer {
	b := buffer{words: max(words, 1)} // the driver refuses 0
	d.call("allocating", func() (err error) {
		if d.card.hasPools {
			b.address, err = driver.AllocAsync(int64(b.Bytes()), d.queue.stream)
		} else {
			b.address, err = cu.MemAlloc(int64(b.Bytes()))
		}
		if err != nil {
			return err
		}
		d.buffers = append(d.buffers, b)
		d.card.hold(int64(b.Bytes()))
		return cu.MemsetD32Async(b.address, 0, int64(b.words), d.queue.stream)
	})
	return b
}

func (d *gpu) free(b buffer) error {
	d.card.hold(-int64(b.Bytes()))
	if d.card.hasPools {
		return driver.FreeAsync(b.address, d.queue.stream)
	}
	return cu.MemFree(b.address)
}

func (d *gpu) NewMatrix(rows device.Extent, cols int) device.Matrix {
	return device.Matrix{Buffer: d.allocate(rows.Max * cols), Rows: rows, Cols: cols}
}

func (d *gpu) NewInts(n int) device.Ints { return device.Ints{Buffer: d.allocate(n), Len: n} }

func (d *gpu) NewShorts(n int) device.Shorts {
	return device.Shorts{Buffer: d.allocate(numeric.CeilDiv(n, 2))}
}

func (d *gpu) Keep(values []int16) (kept device.Shorts) {
	if bytes := 2 * int64(len(values)); d.card.spare(bytes) {
		kept, d.kept = d.NewShorts(len(values)), d.kept+bytes
		d.WriteShorts(kept, values)
	}
	return kept
}

func (d *gpu) Write(m device.Matrix, values []float32) { d.write(bufferOf(m.Buffer), bytesOf(values)) }
func (d *gpu) WriteInts(to device.Ints, values []int32) {
	d.write(bufferOf(to.Buffer), bytesOf(values))
}
func (d *gpu) WriteShorts(to device.Shorts, values []int16) {
	d.write(bufferOf(to.Buffer), bytesOf(values))
}

// upload returns a new buffer that holds a table of a kernel's arguments.
func upload[T any](d *gpu, table []T) buffer {
	b := d.allocate(len(bytesOf(table)) / 4)
	d.write(b, bytesOf(table))
	return b
}

func bytesOf[T any](values []T) []byte {
	first := unsafe.SliceData(values)
	return unsafe.Slice((*byte)(unsafe.Pointer(first)), len(values)*int(unsafe.Sizeof(*first)))
}
