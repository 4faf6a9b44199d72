package cpu

import (
	"math"

	"github.com/knowtrace/knowtrace/graph/device"
)

// head is one part of an attention, with the block of queries that it has in hand.
type head struct {
	*attention
	window, index, column int
	first, end            int // rows
	farthest              int // the greatest distance that a query sees
	past                  ring
	rate                  float32 // of decay, in units of ln 2
	answers, own          segment // the part's keys and values, packed; own is what Self shows

	row, count int // the block's first row, and its queries
	vectors    int
	segments   [4]segment // the keys that it sees: two runs of the ring, then answers, then own
	oldest     int        // the row of the first of them, as if the ring lay before the window
	earlier    int        // how many are not from own
	regular    bool       // distances grow by one from query to query, and fall by one from key to key

	queryRows, spareRows, columns            []float32 // [block, padded], twice, and [padded, block]
	weights, factors, slopes                 []float32 // strips
	stripBias, stripDistances                []float32 // strips, for a block that is not regular
	byQuery, reversedBias, reversedDistances []float32 // see spellOut
	dScores, byOffset, byDistance, dRate     []float32 // for the gradient
}

// segment is consecutive keys and values of one head, with room for their gradients if they have any.
type segment struct {
	rows, stride                 int
	keys, values, dKeys, dValues []float32
}

func keysOf(s *segment) []float32   { return s.keys }
func valuesOf(s *segment) []float32 { return s.values }

// setTo makes s some rows of whole.
func (s *segment) setTo(whole *segment, first, end int) {
	at := first * whole.stride
	s.rows, s.stride, s.keys, s.values = end-first, whole.stride, whole.keys[at:], whole.values[at:]
	if whole.dKeys != nil {
		s.dKeys, s.dValues = whole.dKeys[at:], whole.dValues[at:]
	}
}

// head packs the keys and values of a part. Its memory grows with the window, not with its square.
func (a *attention) head(part int, w *worker, forGradient bool) *head {
	h := &w.head
	*h = head{attention: a, window: part / a.Heads, index: part % a.Heads}
	h.column = h.index * a.width
	rings, slot := a.state.data, int32(0)
	if a.peeks {
		h.first, h.end = h.window*a.block, min((h.window+1)*a.block, a.out.live())
	} else {
		h.first, h.end = a.span(h.window)
		if slot = a.from[h.window]; forGradient && slot != device.NoSlot {
			rings, slot = a.before, int32(h.window)
		}
	}
	h.past = a.ring(rings, slot)
	if a.decay.data != nil {
		x := float64(a.decay.data[h.index])
		h.rate = float32(-math.Log2E * (max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))))
	}

	length := h.end - h.first
	tile, packed := a.block*a.padded, length*a.padded
	h.farthest = min(a.Span, h.past.count()+length-1)
	strip := a.pad(min(a.Span, h.past.count())+length+a.block) * a.block
	w.carve([]int{
		tile, tile, tile,
		2 * packed, 2 * packed, 2 * packed, 2 * packed,
		a.block, h.farthest + 3*a.block, h.farthest + 1, h.farthest + 1,
		strip, strip, strip, strip, strip, strip, strip, strip,
	},
		&h.queryRows, &h.spareRows, &h.columns,
		&h.answers.keys, &h.answers.values, &h.own.keys, &h.own.values,
		&h.dRate, &h.byDistance, &h.reversedBias, &h.reversedDistances,
		&h.weights, &h.dScores, &h.byOffset, &h.factors, &h.slopes, &h.stripBias, &h.stripDistances, &h.byQuery)
	h.pack(&h.answers, a.keys, a.values, forGradient)
	h.pack(&h.own, a.ownKeys, a.ownValues, forGradient)
	if a.ownKeys == nil {
		h.own = h.answers
	}
	return h
}

// pack fills the first halves of a segment's keys and values. The second halves are for their gradients.
func (h *head) pack(s *segment, keys, values *operand, forGradient bool) {
	if keys == nil {
		return
	}
	s.rows, s.stride = h.end-h.first, h.padded
	h.copyRows(s.keys, keys.data[h.column:], keys.index[h.first:h.end], s.stride, keys.step, 1)
	h.copyRows(s.values, values.data[h.column:], values.index[h.first:h.end], s.stride, values.step, 1)
	if forGradient {
		s.dKeys, s.dValues = s.keys[s.rows*s.stride:], s.values[s.rows*s.stride:]
		clear(s.dKeys)
		clear(s.dValues)
	}
}

// place returns the row from which a query of the block looks back.
func (h *head) place(query int) int {
	switch {
	case h.peeks:
		return h.first
	case h.places != nil:
		return int(h.places[h.row+query])
	}
	return h.row + query
}

// findKeys sets the segments of the block.
func (h *head) findKeys() {
	first, end := h.place(0), h.place(h.count-1)
	h.regular = h.ownKeys == nil && !h.peeks
	for query := 0; query < h.count && h.places != nil; query++ {
		h.regular = h.regular && h.place(query) == h.row+query
	}
	if h.regular = h.regular || h.count == 1; h.regular && h.self {
		end = first // the later keys are the block's own
	}
	count := h.past.count()
	h.oldest = max(first-h.Span, h.first-min(count, h.Span))
	h.earlier, h.segments[0].rows, h.segments[1].rows = end-h.oldest, 0, 0
	for i, left := 0, h.first-h.oldest; left > 0; i++ {
		place := (count - left) % h.Span
		rows := min(left, h.Span-place)
		h.segments[i] = segment{rows: rows, stride: h.past.stride, keys: h.past.keys(place)[h.column:], values: h.past.values(place)[h.column:]}
		left -= rows
	}
	h.segments[2].setTo(&h.answers, max(h.oldest-h.first, 0), end-h.first)
	if h.self {
		h.segments[3].setTo(&h.own, h.row-h.first, h.row-h.first+h.count)
	}
}

// stripSize returns the floats of the block's strips.
func (h *head) stripSize() int { return (h.earlier + h.segments[3].rows) * h.block }

// scale turns the product of a query and a key into a score.
func (a *attention) scale() float32 { return float32(1 / math.Sqrt(float64(a.width))) }

// weigh takes in hand the block that starts at a row, and sets its weights.
func (h *head) weigh(row int) {
	h.row, h.count = row, min(h.block, h.end-row)
	h.vectors = h.pad(h.count) / h.lanes
	h.findKeys()
	size := h.stripSize()
	if size == 0 {
		return
	}
	biases, distances, first, step := h.biasesOf(h.index), h.distances, h.block+h.place(0)-h.oldest, -1
	if !h.regular {
		if len(h.reversedBias) != h.farthest { // not yet filled
			h.reversedBias, h.reversedDistances = h.reverse(h.reversedBias, biases), h.reverse(h.reversedDistances, distances)
		}
		if h.spellOut(h.stripBias, biases, h.reversedBias); h.decay.data != nil {
			h.spellOut(h.stripDistances, distances, h.reversedDistances)
		}
		biases, distances, first, step = h.stripBias, h.stripDistances, 0, h.block
	}
	h.copyRows(h.queryRows, h.queries.data[h.column:], h.queries.index[row:row+h.count], h.padded, h.queries.step, math.Log2E*h.scale())
	scores, softmax := h.weights[:size], h.stripSoftmax[h.vectors-1]
	h.prefetch(h.queries, row+h.block, h.column)
	h.timesKeys(scores, h.queryRows, keysOf)
	h.prefetchNext(h.keys)
	if h.decay.data != nil {
		softmax(h.factors[:size], scores, biases, first, step)
		h.stripDecay[h.vectors-1](scores, h.factors, h.slopes, distances, first, step, h.rate)
	}
	softmax(scores, scores, biases, first, step)
	h.prefetchNext(h.values)
}

// prefetch asks early for a block of rows of a head. A head's rows lie far apart, so the processor does not foresee them.
// The calls stand between the long loops, which then hide the wait.
func (h *head) prefetch(o *operand, row, column int) {
	if o != nil && row < h.end {
		h.prefetchRows(o.data[column:], o.index[row:min(row+h.block, h.end)], o.step, h.width)
	}
}

// prefetchNext asks for the block's share of the next part: of the next head, or else of the next window's first.
func (h *head) prefetchNext(o *operand) {
	if h.index+1 < h.Heads {
		h.prefetch(o, h.row, h.column+h.width)
	} else if row := h.end + h.row - h.first; o != nil && row < h.out.live() {
		h.prefetchRows(o.data, o.index[row:min(row+h.block, h.out.live())], o.step, h.width)
	}
}

func (h *head) prefetchMatrix(m *matrix, row int) {
	h.prefetch(&operand{data: m.data, index: h.counting, step: m.stride}, row, h.column)
}

// timesKeys sets a strip to the products of the keys, or the values, with a row for each query.
func (h *head) timesKeys(strip, rows []float32, of func(*segment) []float32) {
	lanes := h.vectors * h.lanes
	clear(rows[h.count*h.padded : lanes*h.padded])
	for query := 0; query < lanes; query += transposeSide {
		h.transpose(h.columns[query:], rows[query*h.padded:], h.block, h.padded, h.padded/transposeSide)
	}
	for i := range h.segments {
		if s := &h.segments[i]; s.rows > 0 {
			h.panelProduct(strip, h.block, s.rows, left{of(s), s.stride, 1}, right{h.columns, h.block, h.width}, h.vectors, false, nil)
			strip = strip[s.rows*h.block:]
		}
	}
}

// sumOverKeys sets the block's part of out to scale times the keys, or the values, weighted by a strip.
func (h *head) sumOverKeys(out *matrix, strip []float32, of func(*segment) []float32, scale float32) {
	h.prefetchMatrix(out, h.row)
	if h.count == 1 && h.width == h.padded {
		h.sumForOneQuery(strip, of)
	} else {
		h.sumForBlock(strip, of)
	}
	h.copyRows(out.data[h.row*out.stride+h.column:], h.spareRows, h.counting[:h.count], out.stride, h.padded, scale)
}

// sumForBlock puts the sums into spareRows.
func (h *head) sumForBlock(strip []float32, of func(*segment) []float32) {
	clear(h.columns)
	for i := range h.segments {
		const run = 128 // keys, which stay in the first-level cache
		for s, first := &h.segments[i], 0; first < s.rows; first += run {
			keys := min(run, s.rows-first)
			h.panelProduct(h.columns, h.block, h.width, left{of(s)[first*s.stride:], 1, s.stride}, right{strip, h.block, keys}, h.vectors, true, nil)
			strip = strip[keys*h.block:]
		}
	}
	for column := 0; column < h.width; column += transposeSide {
		h.transpose(h.spareRows[column:], h.columns[column*h.block:], h.padded, h.block, h.vectors*h.lanes/transposeSide)
	}
}

// sumForOneQuery gives the same bits as sumForBlock. It fills the lanes with columns, since a live step has no other queries.
func (h *head) sumForOneQuery(strip []float32, of func(*segment) []float32) {
	clear(h.spareRows[:h.padded])
	for i := range h.segments {
		if s := &h.segments[i]; s.rows > 0 {
			h.product(h.spareRows, h.padded, 1, left{strip, 1, h.block}, right{of(s), s.stride, s.rows}, h.panels, true, nil)
			strip = strip[s.rows*h.block:]
		}
	}
}
