// Package device is the narrow interface between the graph and the hardware.
//
// Work is bound once and run many times. A method such as MatMul takes the
// buffers, reserves whatever else it needs and returns a Kernel. What changes from
// step to step (row counts, indices, offsets, the step number) lies in device
// memory, so a whole step can be recorded and replayed. The host cannot touch a
// buffer: it only writes and reads copies.
package device

import "errors"

// ErrOutOfMemory is wrapped by the error of a device that could not allocate.
var ErrOutOfMemory = errors.New("out of device memory")

// Kernel queues bound work behind all earlier work of its device. It need not wait.
type Kernel func()

// Sequence returns a kernel that calls others in their order.
func Sequence(kernels ...Kernel) Kernel {
	return func() {
		for _, kernel := range kernels {
			kernel()
		}
	}
}

// Card is an accelerator. Each Open gives an independent queue of work on it.
type Card interface {
	Name() string
	Open() (Device, error)
}

// Device is one queue of work and the memory it uses. It serves one goroutine at
// a time, which need not always be the same one.
//
// Errors stick: after the first, calls do nothing, and Err and Read report it.
type Device interface {
	Memory
	Kernels

	// Record returns a kernel that does what run does, where run only calls
	// kernels of this device, the same ones each time. A device may call run
	// just once and replay the work.
	Record(run func()) Kernel
	// Err returns the first error so far. It does not wait.
	Err() error
	// Close frees all buffers.
	Close() error
}

// Sharer is a Device whose kernels run on the host's own threads.
type Sharer interface {
	// Meanwhile lets one of those threads do other work first, while the rest run the kernels that follow.
	// wait returns when that is done, and must be called before the next Meanwhile.
	Meanwhile(work func()) (wait func())
}

// Memory allocates buffers and copies to and from them. New buffers hold zeros.
type Memory interface {
	NewMatrix(rows Extent, cols int) Matrix
	NewInts(n int) Ints
	NewShorts(n int) Shorts
	// Keep puts values on the device until it closes, or returns none if it cannot spare the room.
	// They may share the caller's memory, so nothing may change them.
	Keep(values []int16) Shorts

	// Write queues a copy of values, row after row, over the first rows of m.
	// The caller may reuse values at once.
	Write(m Matrix, values []float32)
	// WriteInts is Write for integers.
	WriteInts(ints Ints, values []int32)
	// WriteShorts is Write for short integers.
	WriteShorts(shorts Shorts, values []int16)
	// Read waits for all queued work, then fills values from the first rows of m.
	Read(m Matrix, values []float32) error
	// Fetch queues reads, and does not wait. They see all work queued so far and none that follows.
	// Wait returns once the values are there. It must be called, once, before Close; any goroutine may do so.
	Fetch(reads ...Read) (wait func() error)
}

// Read is a copy of the first rows of a matrix to the host.
type Read struct {
	From Matrix
	To   []float32
}

// Buffer is memory in a form that only the device that made it knows.
type Buffer interface {
	Bytes() int
}

// Ints is a vector of int32. The zero value means that there is none.
type Ints struct {
	Buffer Buffer
	Len    int
}

// Present reports whether the vector exists.
func (i Ints) Present() bool { return i.Buffer != nil }

// Shorts is a vector of int16. The zero value means that there is none.
type Shorts struct {
	Buffer Buffer
}

// Present reports whether the vector exists.
func (s Shorts) Present() bool { return s.Buffer != nil }

// Extent is a count with a fixed bound. Live[0] holds its present value, which
// may be 0; without Live it is always Max.
type Extent struct {
	Max  int
	Live Ints
}

// Fixed returns an extent that is always n.
func Fixed(n int) Extent { return Extent{Max: n} }

// Matrix is a matrix of float32 whose layout is the device's own. Kernels neither
// use nor change the rows past the live count. The zero value means that there is none.
type Matrix struct {
	Buffer Buffer
	Rows   Extent
	Cols   int
}

// Present reports whether the matrix exists.
func (m Matrix) Present() bool { return m.Buffer != nil }

// Rows is an operand read through an index: its row i is Table[Index[i]]. Without
// an index it is Table[i], or Table[0] for every i if Table has the extent Fixed(1).
type Rows struct {
	Table Matrix
	Index Ints
}

// Repeats reports whether one row stands for all.
func (r Rows) Repeats() bool { return !r.Index.Present() && r.Table.Rows == Fixed(1) }
