package cpu

import "slices"

// Queries of one bundle, and candidates, share a place. A block with any of them is not regular: its distances follow no pattern.

// seen returns the rows of the strip that a query sees before its place. The last of them is at distance 1.
func (h *head) seen(query int) (first, end int) {
	end = h.place(query) - h.oldest
	return max(end-h.Span, 0), end
}

// spellOut makes a strip of a table by distance, for a block that is not regular. What a query does not see gets the table's first entry.
// It goes through byQuery, the strip's transpose, in which a query's keys are one run of the reversed table.
func (h *head) spellOut(strip, table, reversed []float32) {
	stride, lanes := h.pad(h.stripSize()/h.block), h.vectors*h.lanes
	for filled := copy(h.byQuery, table[:h.lanes]); filled < lanes*stride; filled *= 2 {
		copy(h.byQuery[filled:lanes*stride], h.byQuery[:filled])
	}
	for query := range h.count {
		row := h.byQuery[query*stride:]
		first, end := h.seen(query)
		if copy(row[first:end], reversed[len(reversed)-(end-first):]); h.self {
			row[h.earlier+query] = table[h.block]
		}
	}
	for query := 0; query < lanes; query += transposeSide {
		h.transpose(strip[query:], h.byQuery[query*stride:], h.block, stride, stride/transposeSide)
	}
}

// reverse returns a table's entries from the farthest distance of the part down to 1.
func (h *head) reverse(into, table []float32) []float32 {
	into = append(into[:0], table[h.block+1:][:h.farthest]...)
	slices.Reverse(into)
	return into
}

// addByDistance is the gradient of spellOut. It reverses the keys as it transposes them.
func (h *head) addByDistance(sums, dScores []float32) {
	for query := 0; query < h.count && h.self; query++ {
		sums[0] += dScores[(h.earlier+query)*h.block+query]
	}
	// A query's row of byQuery has the latest key first. Keys that it does not see have a gradient of 0.
	keys := h.pad(h.earlier)
	stride, reversed := keys+h.lanes, h.stripBias[:(keys+h.lanes)*h.block]
	for key := range h.earlier {
		copy(reversed[key*h.block:][:h.block], dScores[(h.earlier-1-key)*h.block:])
	}
	clear(reversed[h.earlier*h.block:])
	for key := 0; key < stride; key += transposeSide {
		h.transpose(h.byQuery[key:], reversed[key*h.block:], stride, h.block, h.vectors*h.lanes/transposeSide)
	}
	for query := range h.count {
		if first, end := h.seen(query); first < end {
			h.addRows(sums[1:], h.byQuery[query*stride+h.earlier-end:], h.counting[:1], 0, 0, h.pad(end-first), 1)
		}
	}
}
