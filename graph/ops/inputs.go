package ops

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Count is a number of rows that may change from step to step, up to a capacity.
type Count struct {
	dependence
	ofAnswers bool
	graph     *Graph
	extent    device.Extent
	value     [1]int32
}

func fixed(n int) *Count { return &Count{extent: device.Fixed(n), value: [1]int32{int32(n)}} }

// Count adds a count, which is 0 until Set.
func (g *Graph) Count(capacity int) *Count {
	return &Count{graph: g, extent: device.Extent{Max: max(capacity, 1), Live: g.Device.NewInts(1)}}
}

// Set sets the count for the next run. It panics above the capacity, as a slice would.
func (c *Count) Set(n int) {
	if n > c.extent.Max {
		panic("ops: a count exceeds its capacity")
	}
	c.write(n)
}

func (c *Count) write(n int) {
	if int(c.value[0]) != n {
		c.value[0] = int32(n)
		c.graph.inputs.WriteInts(c.extent.Live, c.value[:])
	}
}

func (c *Count) live() int    { return int(c.value[0]) }
func (c *Count) single() bool { return c.graph == nil && c.extent.Max == 1 }

func (c *Count) same(other *Count) bool {
	return c == other || c.graph == nil && other.graph == nil && c.extent.Max == other.extent.Max
}

// Dense is an input of real numbers.
type Dense struct{ *Tensor }

// Dense adds an input with cols numbers in each row.
func (g *Graph) Dense(rows *Count, cols int) Dense {
	return Dense{g.leaf("input", rows, g.Device.NewMatrix(rows.extent, cols))}
}

// Set sets the live rows.
func (d Dense) Set(values []float32) { d.graph.inputs.Write(d.dense().matrix, values) }

// Index is an input that picks, for each of its rows, a row of a table.
type Index struct {
	// MostPicks may bound how often one row is picked. That lets a card sum the gradient without a launch of its own.
	MostPicks int

	dependence
	graph      *Graph
	rows, into *Count
	ints       device.Ints
	inverted   *lists // only if a gradient flows through the index
}

// Index adds an index into tables that have the rows into.
func (g *Graph) Index(rows, into *Count) *Index {
	x := &Index{graph: g, rows: rows, into: into, ints: g.Device.NewInts(rows.extent.Max)}
	x.dependence = dependence{step: "At", on: []*dependence{&rows.dependence}}
	if into != nil {
		x.on = append(x.on, &into.dependence)
		if into.ofAnswers { // the row of a later answer holds this one's outcome, however it was delayed
			x.MarkOutcome("an Index that can pick a later answer")
		}
	}
	return x
}

// OneHot adds an index into a parameter of n rows: the product with a one-hot vector.
func (g *Graph) OneHot(rows *Count, n int) *Index { return g.Index(rows, fixed(n)) }

// Set sets the live rows. Set the count of the table first.
func (x *Index) Set(index []int32) {
	x.graph.inputs.WriteInts(x.ints, index)
	if l := x.inverted; l != nil {
		l.group(index, x.into.live())
		l.write(x.graph.inputs)
	}
}

func (x *Index) inverse() (starts, index device.Ints) {
	if x.inverted == nil {
		x.inverted = newLists(x.graph.Device, x.into.extent.Max, x.rows.extent.Max)
	}
	return x.inverted.starts, x.inverted.index
}

// lists is the sparse matrix of a device.SumRows. The host sorts, so that a
// gradient needs no atomic additions and is summed in a fixed order.
type lists struct {
	starts, index, shares             device.Ints
	hostStarts, hostIndex, hostShares []int32
	counts                            [][4]int32
}

func newLists(d device.Device, count, entries int) *lists {
	return &lists{starts: d.NewInts(count + 1), index: d.NewInts(entries)}
}

// group makes list k the places at which keys holds k, for each k below n.
//
// Neighbouring keys are often equal, and each count would wait for the one before.
// So the quarters of keys take turns, each with counts of its own.
func (l *lists) group(keys []int32, n int) {
	l.counts, l.hostStarts, l.hostIndex = resized(l.counts, n), resized(l.hostStarts, n+1), resized(l.hostIndex, len(keys))
	next, places, size := l.counts, l.hostIndex, len(keys)/4
	a, b, c, d, rest := keys[:size], keys[size:][:size], keys[2*size:][:size], keys[3*size:][:size], keys[4*size:]
	clear(next)
	// Both loops load before they store, since a processor may hold a load back until it knows where every earlier store goes.
	for i := range a {
		ofA, ofB, ofC, ofD := &next[a[i]][0], &next[b[i]][1], &next[c[i]][2], &next[d[i]][3]
		*ofA, *ofB, *ofC, *ofD = *ofA+1, *ofB+1, *ofC+1, *ofD+1
	}
	for _, key := range rest {
		next[key][3]++
	}
	total, starts := int32(0), l.hostStarts
	for k := range next {
		count := &next[k]
		starts[k] = total
		count[0], total = total, total+count[0]
		count[1], total = total, total+count[1]
		count[2], total = total, total+count[2]
		count[3], total = total, total+count[3]
	}
	starts[n] = total
	for i := range a {
		ofA, ofB, ofC, ofD := &next[a[i]][0], &next[b[i]][1], &next[c[i]][2], &next[d[i]][3]
		toA, toB, toC, toD := *ofA, *ofB, *ofC, *ofD
		*ofA, *ofB, *ofC, *ofD = toA+1, toB+1, toC+1, toD+1
		places[toA], places[toB], places[toC], places[toD] = int32(i), int32(size+i), int32(2*size+i), int32(3*size+i)
	}
	for i, key := range rest {
		places[next[key][3]] = int32(4*size + i)
		next[key][3]++
	}
}

// resized reuses the memory of values, whatever it holds.
func resized[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }

func (l *lists) write(d writer) {
	d.WriteInts(l.starts, l.hostStarts)
	d.WriteInts(l.index, l.hostIndex)
	if l.shares.Present() {
		d.WriteInts(l.shares, l.hostShares)
	}
}

// Windows is an input that cuts the answers of a batch into runs of one student; see device.Windows.
type Windows struct {
	device.Windows
	Answers *Count
	count   *Count
}

// Windows adds up to count windows, with up to answers answers in all and longest in one.
func (g *Graph) Windows(count, answers, longest int) *Windows {
	w, d := &Windows{Answers: g.Count(answers), count: g.Count(count)}, g.Device
	w.Answers.ofAnswers = true
	w.Windows = device.Windows{Count: w.count.extent, Longest: longest, Offsets: d.NewInts(count + 1), From: d.NewInts(count), To: d.NewInts(count)}
	return w
}

// Set sets the windows, longest first, and with them the count of Answers.
func (w *Windows) Set(offsets, from, to []int32) {
	w.count.Set(len(from))
	w.Answers.Set(int(offsets[len(from)]))
	d := w.count.graph.inputs
	d.WriteInts(w.Offsets, offsets)
	d.WriteInts(w.From, from)
	d.WriteInts(w.To, to)
}
