package metrics

import (
	"cmp"
	"math"
	"slices"
)

// Ranking is answers in the order of their probabilities. It keeps its memory from one Sort to the next.
type Ranking struct {
	keys, spare []uint64 // 32 bits of the probability, then the answer
}

// Sort orders up to 2^31 probabilities from 0 to 1, in linear time unless many differ by less than 2^-32.
// It returns the answers in rising order, and marks those whose probability equals that of the one before.
// Both are valid until the next call.
func (r *Ranking) Sort(probability []float64) (answers []uint64, tied []bool) {
	n := len(probability)
	r.keys, r.spare, tied = slices.Grow(r.keys[:0], n)[:n], slices.Grow(r.spare[:0], n)[:n], make([]bool, n)
	for a, p := range probability {
		r.keys[a] = uint64(p*math.MaxUint32)<<32 | uint64(a)
	}
	answers = radixSort(r.keys, r.spare)
	rising := func(a, b uint64) int { return cmp.Compare(probability[a], probability[b]) }
	for first, end := 0, 0; first < n; first = end {
		for top := answers[first] >> 32; end < n && answers[end]>>32 == top; end++ {
			answers[end] &= math.MaxUint32
		}
		if end > first+1 {
			slices.SortFunc(answers[first:end], rising)
			for i := first + 1; i < end; i++ {
				tied[i] = rising(answers[i-1], answers[i]) == 0
			}
		}
	}
	return answers, tied
}
