//go:build gpu

package cuda

import (
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/knowtrace/knowtrace/graph/device"
)

func (d *gpu) Read(m device.Matrix, values []float32) error {
	d.err = d.Fetch(device.Read{From: m, To: values})()
	return d.err
}

// Fetch copies all matrices to one tray, so that one wait serves them all.
func (d *gpu) Fetch(reads ...device.Read) (wait func() error) {
	reads = slices.Clone(reads)
	bytes := 0
	for _, read := range reads {
		d.fits(bufferOf(read.From.Buffer), bytesOf(read.To))
		bytes += 4 * len(read.To)
	}
	d.flush()
	var t *tray
	d.call("reading", func() (err error) {
		if t, err = d.card.takeTray(bytes); err != nil {
			return err
		}
		rest := t.bytes
		for _, read := range reads {
			if size := 4 * len(read.To); size > 0 {
				if err := cu.MemcpyDtoHAsync(unsafe.Pointer(&rest[0]), bufferOf(read.From.Buffer).address, int64(size), d.queue.stream); err != nil {
					return err
				}
				rest = rest[size:]
			}
		}
		return t.copied.Record(d.queue.stream)
	})
	c, err := d.card, d.err
	return func() error {
		if err != nil {
			return err
		}
		if err := c.enter(t.copied.Synchronize); err != nil {
			return fmt.Errorf("%s: running queued work: %w", c.Name(), err)
		}
		rest := t.bytes
		for _, read := range reads {
			rest = rest[copy(bytesOf(read.To), rest):]
		}
		c.returnTray(t)
		return nil
	}
}

// takeTray lends a tray with room for so many bytes. Trays come in few sizes and are never freed, which would wait for the whole card.
func (c *card) takeTray(bytes int) (*tray, error) {
	const smallest = 1 << 18
	size := 1 << bits.Len(uint(max(bytes, smallest)-1))
	c.mutex.Lock()
	var t *tray
	if i := slices.IndexFunc(c.trays, func(t *tray) bool { return len(t.bytes) == size }); i >= 0 {
		t = c.trays[i]
		c.trays = slices.Delete(c.trays, i, i+1)
	}
	c.mutex.Unlock()
	if t != nil {
		return t, nil
	}
	trays, err := newTrays(1, size)
	if err != nil {
		return nil, err
	}
	return &trays[0], nil
}

func (c *card) returnTray(t *tray) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.trays = append(c.trays, t)
}
