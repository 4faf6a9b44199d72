// Package cpu runs the device's kernels on all cores, with the widest vectors that the processor has.
//
// A row of a matrix is padded to whole vectors, and the padding always holds
// zeros. So no inner loop has a tail, and a row's result does not depend on where it lies.
package cpu

import (
	"fmt"
	"unsafe"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/pages"
)

// Device implements device.Device. Its kernels finish before they return. Devices
// with the same instruction set may read each other's matrices.
type Device struct {
	*InstructionSet
	*memory
	pool      *pool
	open      *chain      // the one being bound, or nil
	recording *[]recorded // or nil
}

// memory is what a device has allocated.
type memory struct {
	counting  []int32   // 0, 1, 2, ...: the index of an operand that has none
	allocated int       // bytes
	slab      []float32 // what is left of the last huge pages
	err       error
}

// New returns a device on the best instruction set.
func New(threads int) *Device { return Best().Open(threads) }

// Open returns a device on this instruction set.
func (s *InstructionSet) Open(threads int) *Device {
	return &Device{InstructionSet: s, memory: &memory{}, pool: newPool(threads)}
}

// Meanwhile implements device.Sharer.
func (d *Device) Meanwhile(work func()) (wait func()) { return d.pool.meanwhile(work) }

// Err implements device.Device.
func (d *Device) Err() error { return d.err }

// Close stops the device's threads. Its matrices stay readable.
func (d *Device) Close() error {
	d.pool.close()
	return nil
}

type (
	floatBuffer []float32
	intBuffer   []int32
	shortBuffer []int16
)

func (b floatBuffer) Bytes() int { return 4 * len(b) }
func (b intBuffer) Bytes() int   { return 4 * len(b) }
func (b shortBuffer) Bytes() int { return 2 * len(b) }

// floats allocates n zeros. Go cannot recover from running out of memory, so the device counts for itself.
func (d *Device) floats(n int) []float32 {
	if d.allocated += 4 * n; d.err == nil && d.allocated > device.HostMemory() {
		d.err = fmt.Errorf("%w: the network needs more than this machine's %d MB", device.ErrOutOfMemory, device.HostMemory()>>20)
	}
	if d.err != nil {
		return nil
	}
	if d.allocated < pages.Huge {
		return aligned(n, cacheLine)
	}
	// A step sweeps tens of megabytes. On small pages much of its time would go to address translation.
	if n > len(d.slab) {
		d.slab = aligned(numeric.CeilDiv(max(4*n, d.allocated/4), pages.Huge)*pages.Huge/4, pages.Huge)
		pages.Advise(d.slab)
	}
	buffer := d.slab[:n:n]
	d.slab = d.slab[min(len(d.slab), numeric.CeilDiv(4*n, cacheLine)*cacheLine/4):]
	return buffer
}

const cacheLine = 64 // bytes

// aligned returns n zeros that start at a multiple of boundary bytes.
func aligned(n, boundary int) []float32 {
	data := make([]float32, n+boundary/4)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) % uintptr(boundary) / 4)
	return data[skip : skip+n : skip+n]
}

// NewMatrix implements device.Memory.
func (d *Device) NewMatrix(rows device.Extent, cols int) device.Matrix {
	return device.Matrix{Buffer: floatBuffer(d.floats(rows.Max * d.pad(cols))), Rows: rows, Cols: cols}
}

// NewInts implements device.Memory.
func (d *Device) NewInts(n int) device.Ints {
	return device.Ints{Buffer: make(intBuffer, n), Len: n}
}

// NewShorts implements device.Memory.
func (d *Device) NewShorts(n int) device.Shorts { return d.Keep(make([]int16, n)) }

// Keep implements device.Memory. It copies nothing.
func (d *Device) Keep(values []int16) device.Shorts {
	return device.Shorts{Buffer: shortBuffer(values)}
}

// Write implements device.Memory.
func (d *Device) Write(m device.Matrix, values []float32) {
	if d.err == nil {
		to := d.view(m)
		for r := 0; len(values) > 0; r++ {
			values = values[copy(to.row(r)[:to.cols], values):]
		}
	}
}

// WriteInts implements device.Memory.
func (d *Device) WriteInts(to device.Ints, values []int32) { copy(ints(to)[:len(values)], values) }

// WriteShorts implements device.Memory.
func (d *Device) WriteShorts(to device.Shorts, values []int16) {
	copy(to.Buffer.(shortBuffer)[:len(values)], values)
}

// Fetch implements device.Memory.
func (d *Device) Fetch(reads ...device.Read) (wait func() error) {
	for _, read := range reads {
		_ = d.Read(read.From, read.To) // an error sticks
	}
	err := d.err
	return func() error { return err }
}

// Read implements device.Memory.
func (d *Device) Read(m device.Matrix, values []float32) error {
	if d.err == nil {
		from := d.view(m)
		for r := 0; len(values) > 0; r++ {
			values = values[copy(values, from.row(r)[:from.cols]):]
		}
	}
	return d.err
}
