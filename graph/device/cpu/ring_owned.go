package cpu

import "github.com/knowtrace/knowtrace/graph/device"

// Ring is one student's state of one attention, in memory that the student owns. It grows with
// the answers, up to the span. The zero value holds no answers. Its RingSlot knows its layout.
type Ring []float32

// RingSlot stands for the State of an Attention with one slot and no gradient. The kernels work
// in place on whichever Ring it holds, so that to change students costs no copy.
type RingSlot struct {
	Ring               *Ring
	span, cols, stride int
}

// NewRingSlot returns a slot that holds an empty ring, and the matrix to give as the State.
func (d *Device) NewRingSlot(span, cols int) (*RingSlot, device.Matrix) {
	s := &RingSlot{new(Ring), span, cols, d.pad(cols)}
	return s, device.Matrix{Buffer: s, Rows: device.Fixed(device.RingRows(span)), Cols: cols}
}

// Bytes implements device.Buffer. The slot has no memory of its own.
func (s *RingSlot) Bytes() int { return 0 }

func (s *RingSlot) view(r Ring) ring {
	return ring{data: r, span: s.span, room: len(r) / s.stride / 2, stride: s.stride}
}

// reserve makes room in a ring for more answers.
func (s *RingSlot) reserve(r *Ring, more int) ring {
	old := s.view(*r)
	needed := min(old.count()+more, s.span)
	if needed <= old.room {
		return old
	}
	*r = make(Ring, device.RingRows(min(max(needed, 2*old.room), s.span))*s.stride)
	grown := s.view(*r)
	for place := range old.filled() {
		grown.copyRow(old, place)
	}
	grown.data[0] = float32(old.count())
	return grown
}

// Undo takes back the last answer of a ring that was equal to original before it.
func (s *RingSlot) Undo(r, original Ring) {
	to, from := s.view(r), s.view(original)
	if place := from.count() % s.span; place < from.filled() {
		to.copyRow(from, place)
	}
	if to.data != nil {
		to.data[0] = float32(from.count())
	}
}

// Export returns a ring's device.RingCount, and the key and then the value of each place in use. They are the same on any processor.
func (s *RingSlot) Export(r Ring) (count int, rows []float32) {
	from := s.view(r)
	rows = make([]float32, 0, s.Floats(from.count()))
	for place := range from.filled() {
		rows = append(append(rows, from.keys(place)[:s.cols]...), from.values(place)[:s.cols]...)
	}
	return from.count(), rows
}

// Floats returns how many numbers Export gives with a count.
func (s *RingSlot) Floats(count int) int { return 2 * min(count, s.span) * s.cols }

// Counts returns the least count that no ring has.
func (s *RingSlot) Counts() int { return 2 * s.span }

// Import is the inverse of Export.
func (s *RingSlot) Import(count int, rows []float32) (r Ring) {
	if count == 0 {
		return nil
	}
	to := s.reserve(&r, count)
	to.data[0] = float32(count)
	for place := range to.filled() {
		rows = rows[copy(to.keys(place)[:s.cols], rows):]
		rows = rows[copy(to.values(place)[:s.cols], rows):]
	}
	return r
}
