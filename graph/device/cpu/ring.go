package cpu

import "github.com/knowtrace/knowtrace/graph/device"

// ring is one state of an attention; see device.RingRows. Without data it is empty.
type ring struct {
	data         []float32
	span, stride int
	room         int // the places that data has: span, or fewer in a Ring that is not yet full
}

func (a *attention) ring(rings []float32, slot int32) ring {
	if a.owned != nil && slot != device.NoSlot {
		return a.owned.view(*a.owned.Ring)
	}
	r := ring{span: a.Span, room: a.Span, stride: a.out.stride}
	if size := device.RingRows(a.Span) * r.stride; slot != device.NoSlot {
		r.data = rings[int(slot)*size:][:size]
	}
	return r
}

// count stays within bounds whatever a stored state holds.
func (r ring) count() int {
	if r.data == nil {
		return 0
	}
	return min(max(int(r.data[0]), 0), 2*r.span-1)
}

func (r ring) keys(place int) []float32   { return r.data[(1+place)*r.stride:] }
func (r ring) values(place int) []float32 { return r.keys(r.room + place) }

// filled returns how many places are in use.
func (r ring) filled() int { return min(r.count(), r.span) }

func (r ring) copyRow(from ring, place int) {
	copy(r.keys(place)[:r.stride], from.keys(place))
	copy(r.values(place)[:r.stride], from.values(place))
}

// remember adds a window's answers to its state. In place, it writes only their rows.
func (a *attention) remember(window int, _ *worker) {
	first, end := a.span(window)
	if a.owned != nil && a.to[window] != device.NoSlot {
		a.owned.reserve(a.owned.Ring, end-first)
	}
	from, to := a.ring(a.state.data, a.from[window]), a.ring(a.state.data, a.to[window])
	if a.before != nil {
		copy(a.ring(a.before, int32(window)).data, from.data)
	}
	if to.data == nil {
		return
	}
	if from.data == nil {
		clear(to.data)
	} else if a.from[window] != a.to[window] {
		copy(to.data, from.data)
	}
	count := from.count()
	for row := max(first, end-a.Span); row < end; row++ {
		place := (count + row - first) % a.Span
		copy(to.keys(place), a.keys.row(row))
		copy(to.values(place), a.values.row(row))
	}
	to.data[0] = float32(device.RingCount(count+end-first, a.Span))
}
