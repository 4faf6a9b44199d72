package neural

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// collector gathers one column of many steps on the device, so that the host need not wait after each.
type collector struct {
	device  device.Device
	values  device.Matrix
	at      device.Ints
	collect device.Kernel // runs after the step that reserve was called for
	most    int           // rows in one step
	used    [1]int32
}

// newCollector has room for total values, up to a limit.
func newCollector(d device.Device, column device.Matrix, total int) *collector {
	const limit = 1 << 21
	c := &collector{device: d, at: d.NewInts(1), most: column.Rows.Max}
	c.values = d.NewMatrix(device.Fixed(1), min(total, limit)+c.most)
	c.collect = d.Collect(c.values, c.at, column)
	return c
}

func (c *collector) len() int { return int(c.used[0]) }

// full reports whether another step might not fit.
func (c *collector) full() bool { return c.len()+c.most > c.values.Cols }

func (c *collector) reserve(rows int) {
	c.device.WriteInts(c.at, c.used[:])
	c.used[0] += int32(rows)
}

func (c *collector) forget() { c.used[0] = 0 }

// drain forgets the values, and returns the read that fetches them. It reuses the memory of into.
func (c *collector) drain(into []float32) device.Read {
	used := c.len()
	c.forget()
	return device.Read{From: c.values, To: slices.Grow(into[:0], used)[:used]}
}
