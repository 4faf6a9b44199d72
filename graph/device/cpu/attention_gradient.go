package cpu

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// attentionGradient weighs each block again. A part alone adds to its keys and values, so it needs no locks.
type attentionGradient struct {
	*attention
	dOut, dQueries, dKeys, dValues, dOwnKeys, dOwnValues *matrix
	dBiases, dDecays                                     []float32 // for each window, laid out as the operands
	countdown                                            []int32   // ..., 2, 1, 0
}

func (a *attention) bindGradient(args device.AttentionGradients) device.Kernel {
	a.hasGradient = true
	g := &attentionGradient{
		a, a.view(args.Out), a.view(args.Queries), a.view(args.Keys), a.view(args.Values), a.view(args.OwnKeys), a.view(args.OwnValues),
		a.floats(a.most * len(a.bias.data)), a.floats(a.most * len(a.decay.data)), slices.Clone(a.count(a.Span/a.block + 2)),
	}
	slices.Reverse(g.countdown)
	backward, dBias, dDecay := a.byHeads(g.backward), a.view(args.Bias), a.view(args.Decay)
	sumWindows := func(total, parts []float32) {
		if clear(total); len(total) > 0 {
			a.addRows(total, parts, a.counting[:a.live()], 0, len(total), len(total), 1)
		}
	}
	return a.kernel(func() {
		backward()
		sumWindows(dBias.data, g.dBiases)
		sumWindows(dDecay.data, g.dDecays)
	})
}

func (g *attentionGradient) backward(part int, w *worker) {
	h := g.head(part, w, true)
	// Regular blocks add the gradient of their scores to byOffset, a strip whose row r is the key
	// farthest - r rows before the block's first place. So each of its diagonals has one distance.
	farthest := h.farthest
	byOffset, byDistance := h.byOffset[:(farthest+g.block)*g.block], h.byDistance
	clear(byOffset)
	clear(byDistance)
	dRate := h.dRate
	clear(dRate)

	for row := h.first; row < h.end; row += g.block {
		h.prefetchMatrix(g.dOut, row)
		h.weigh(row)
		if dScores := h.dScores[:h.stripSize()]; len(dScores) > 0 {
			g.copyRows(h.spareRows, g.dOut.data[h.column:], g.counting[row:row+h.count], g.padded, g.dOut.stride, 1)
			h.timesKeys(dScores, h.spareRows, valuesOf)
			h.prefetchMatrix(g.dKeys, row)
			if softmaxGradient := g.stripSoftmaxGradient[h.vectors-1]; h.regular {
				softmaxGradient(dScores, h.weights, byOffset[(farthest-h.place(0)+h.oldest)*g.block:])
			} else {
				softmaxGradient(dScores, h.weights, h.stripDistances) // whose content is no longer needed
				h.addByDistance(byDistance[g.block:], dScores)
			}
			if g.decay.data != nil {
				g.stripDecayGradient[h.vectors-1](dScores, h.factors, h.slopes, dRate)
			}
			h.prefetchMatrix(g.dValues, row)
			h.addToKeys(dScores)
		}
		h.sumOverKeys(g.dQueries, h.dScores, keysOf, g.scale())
	}

	h.unpack(&h.answers, g.dKeys, g.dValues)
	if g.ownKeys != nil {
		h.unpack(&h.own, g.dOwnKeys, g.dOwnValues)
	}
	g.storeBias(h, byOffset, byDistance)
	if g.decay.data != nil {
		var sum float32
		for _, x := range dRate {
			sum += x
		}
		g.dDecays[h.window*len(g.decay.data)+h.index] = -math.Ln2 * sum * sigmoid32(g.decay.data[h.index])
	}
}

// addToKeys adds the block's share to the gradients of its keys and values. spareRows holds the gradient of its output.
func (h *head) addToKeys(dScores []float32) {
	at := 0
	for i := range h.segments {
		s := &h.segments[i]
		for p := 0; p < len(h.panels) && s.rows > 0 && s.dKeys != nil; p++ {
			first, vectors := h.panels[p].first, h.panels[p].width/h.lanes
			h.panelProduct(s.dKeys[first:], s.stride, s.rows, left{dScores[at:], h.block, 1}, right{h.queryRows[first:], h.padded, h.count}, vectors, true, nil)
			h.panelProduct(s.dValues[first:], s.stride, s.rows, left{h.weights[at:], h.block, 1}, right{h.spareRows[first:], h.padded, h.count}, vectors, true, nil)
		}
		at += s.rows * h.block
	}
}

func (h *head) unpack(s *segment, dKeys, dValues *matrix) {
	at, rows := h.first*dKeys.stride+h.column, h.counting[:s.rows]
	h.copyRows(dKeys.data[at:], s.dKeys, rows, dKeys.stride, s.stride, math.Ln2) // queryRows is in units of ln 2
	h.copyRows(dValues.data[at:], s.dValues, rows, dValues.stride, s.stride, 1)
}

// storeBias adds the diagonals of byOffset to byDistance, which is indexed by distance + block, and stores the part's gradient of the bias.
func (g *attentionGradient) storeBias(h *head, byOffset, byDistance []float32) {
	// Rows a block apart go to places that do not overlap, so an addition need not wait for the one before.
	rows := len(byOffset) / g.block
	for r := range g.block {
		last := (rows - 1 - r) / g.block
		g.addRows(byDistance[rows-r-last*g.block:], byOffset[r*g.block:], g.countdown[len(g.countdown)-1-last:], g.block, g.block*g.block, g.block, 1)
	}
	dBias := g.dBiases[h.window*len(g.bias.data)+h.index*g.bias.stride:][:g.bias.cols]
	clear(dBias)
	for distance, x := range byDistance[g.block:][:rows-g.block+1] {
		dBias[min(distance, len(dBias)-1)] += x
	}
}
