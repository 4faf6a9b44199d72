package experiment

import (
	"math"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// The metrics, in the order of a scores value.
const (
	auc = iota
	accuracy
	logLoss
	rmse
	calibrationError
	overestimate // the mean probability minus the share of right answers
	metricCount
)

type scores [metricCount]float64

// What is added up over answers, in the order of a sums value.
const (
	sumWrong = iota
	sumRight
	sumOutranksOfWrong // twice the right answers of the sample with a lower probability, a tie counting half
	sumOutranksOfRight // the same of the wrong answers
	sumOwnPairs        // of a right and a wrong answer of the same unit
	sumOwnWins
	sumHits
	sumLoss
	sumSquares
	sumGaps  // probability minus outcome, in each bin
	sumCount = sumGaps + metrics.Bins
)

type sums [sumCount]float64

// add takes a weighted multiple of other.
func (s *sums) add(times float64, other *sums) {
	for i := 0; i < sumCount-1; i += 2 { // in pairs, since the compiler unrolls no loop
		s[i], s[i+1] = s[i]+times*other[i], s[i+1]+times*other[i+1]
	}
	s[sumCount-1] += times * other[sumCount-1]
}

// measured is one model's predictions in one layout, arranged so that every metric, under any weights of the units, takes no sorting.
type measured struct {
	*layout
	sums       []sums    // by entry
	counts     [][2]int  // by sample: its wrong and right answers
	areas      []float64 // by sample, unless the scorer is exact
	ownFactors []float64 // by group; see countOwnPairs
	ranks      []ranks   // by sample, if it is
}

// ranks is the answers of a sample by rising probability.
type ranks struct {
	wrong  []int32 // the unit of each
	rights []rightAnswer
}

// rightAnswer outranks wrong[:below] and ties with wrong[below:notAbove].
type rightAnswer struct {
	unit, below, notAbove int32
}

// largestMiss keeps the log loss finite where an outside model is sure and wrong. scikit-learn clips at the same place.
const largestMiss = 1 - 0x1p-52

func (s *scorer) measure(probability []float64, ranking *metrics.Ranking) []measured {
	all := make([]measured, len(s.layouts))
	for i := range all {
		l := &s.layouts[i]
		all[i] = measured{layout: l, sums: make([]sums, len(l.unit)), counts: make([][2]int, len(l.starts)-1)}
	}
	s.addUp(probability, all)
	sorted, tied := ranking.Sort(probability)
	for i, a := range sorted { // one pass of random reads serves all layouts
		sorted[i] = uint64(s.cell[a])<<1 | uint64(numeric.Bit(s.correct[a]))
	}
	for i := range all {
		m := &all[i]
		if s.exact {
			m.ranks = make([]ranks, len(m.counts))
			for first := 0; first < len(sorted); first = endOfTie(tied, first) {
				m.rank(sorted[first:endOfTie(tied, first)])
			}
		} else {
			m.outrank(sorted, tied)
		}
		if s.weighsOwnPairs(m.layout) {
			m.countOwnPairs(sorted, tied)
		}
	}
	return all
}

func endOfTie(tied []bool, first int) (end int) {
	for end = first + 1; end < len(tied) && tied[end]; {
		end++
	}
	return end
}

// addUp fills in the sums that need no order. Where cells are few, it is quicker to add to them, and them to their entries.
func (s *scorer) addUp(probability []float64, all []measured) {
	var cells []sums
	if n := len(all[0].entry); n <= len(probability)/32 {
		cells = make([]sums, n)
	}
	for a, p := range probability {
		right := numeric.Bit(s.correct[a])
		miss, hit := p-float64(right), float64(numeric.Bit((p >= 0.5) == s.correct[a]))
		loss, gap := -math.Log(1-min(math.Abs(miss), largestMiss)), sumGaps+metrics.BinOf(p)
		add := func(sum *sums) {
			sum[sumWrong+right]++
			sum[sumHits] += hit
			sum[sumLoss] += loss
			sum[sumSquares] += miss * miss
			sum[gap] += miss
		}
		if cells != nil {
			add(&cells[s.cell[a]])
		}
		for i := 0; i < len(all) && cells == nil; i++ {
			if entry := all[i].entry[s.cell[a]]; entry != noGroup {
				add(&all[i].sums[entry])
			}
		}
	}
	for _, m := range all {
		for cell := range cells {
			if entry := m.entry[cell]; entry != noGroup {
				m.sums[entry].add(1, &cells[cell])
			}
		}
	}
}

// rank takes the next answers with one probability, each as its cell and then a bit for its outcome.
func (m *measured) rank(tie []uint64) {
	for _, answer := range tie {
		if entry := m.entry[answer>>1]; entry != noGroup && answer&1 == 0 {
			r := &m.ranks[m.sample[entry]]
			r.wrong = append(r.wrong, m.unit[entry])
		}
	}
	for _, answer := range tie {
		if entry := m.entry[answer>>1]; entry != noGroup && answer&1 == 1 {
			sample := m.sample[entry]
			r := &m.ranks[sample]
			r.rights = append(r.rights, rightAnswer{m.unit[entry], int32(m.counts[sample][0]), int32(len(r.wrong))})
		}
	}
	m.countIn(tie)
}

// outrank is rank for all answers, in a scorer that is not exact.
func (m *measured) outrank(sorted []uint64, tied []bool) {
	entries, samples, counts, sums := m.entry, m.sample, m.counts, m.sums
	for first := 0; first < len(sorted) && len(sums) > 0; {
		end := endOfTie(tied, first)
		if tie := sorted[first:end]; len(tie) > 1 {
			m.addOutranked(tie)
			m.countIn(tie)
			m.addOutranked(tie)
		} else if entry, right := entries[tie[0]>>1], tie[0]&1; entry != noGroup {
			own := &counts[samples[entry]]
			sums[entry][sumOutranksOfWrong+right] += float64(2 * own[right^1])
			own[right]++
		}
		first = end
	}
	m.findAreas()
}

func (m *measured) addOutranked(tie []uint64) {
	for _, answer := range tie {
		if entry, right := m.entry[answer>>1], answer&1; entry != noGroup {
			m.sums[entry][sumOutranksOfWrong+right] += float64(m.counts[m.sample[entry]][1-right])
		}
	}
}

func (m *measured) countIn(tie []uint64) {
	for _, answer := range tie {
		if entry := m.entry[answer>>1]; entry != noGroup {
			m.counts[m.sample[entry]][answer&1]++
		}
	}
}

func (m *measured) findAreas() {
	m.areas = make([]float64, len(m.counts))
	for entry, sample := range m.sample {
		m.areas[sample] += m.sums[entry][sumOutranksOfRight]
	}
	for sample, counts := range m.counts {
		m.areas[sample] /= 2 * float64(counts[0]) * float64(counts[1])
	}
}

// score is metrics.Summarize of a group in each draw. Its AUC counts the pairs within each sample.
// Scratch needs an entry more than a sample has wrong answers, if the scorer is exact.
func (m *measured) score(group int, w, scratch weights) (result [lanes]scores) {
	var totals [lanes]sums
	var wins, pairs [lanes]float64
	for sample := group * m.strata; sample < (group+1)*m.strata; sample++ {
		var own [lanes]sums
		for entry := m.starts[sample]; entry < m.starts[sample+1]; entry++ {
			for lane, times := range &w[m.unit[entry]] {
				own[lane].add(float64(times), &m.sums[entry])
			}
		}
		var won [lanes]float64
		if m.ranks != nil {
			won = m.ranks[sample].wins(w, scratch)
		}
		for lane := range own {
			n := own[lane][sumWrong] * own[lane][sumRight]
			if m.ranks == nil && n > 0 {
				won[lane] = n * m.expandedArea(sample, &own[lane])
			}
			wins[lane], pairs[lane] = wins[lane]+won[lane], pairs[lane]+n
			totals[lane].add(1, &own[lane])
		}
	}
	for lane := range totals {
		total := &totals[lane]
		n, distance, gap := total[sumWrong]+total[sumRight], 0.0, 0.0
		for _, bin := range total[sumGaps:] {
			distance, gap = distance+math.Abs(bin), gap+bin
		}
		result[lane] = scores{m.reweighed(group, wins[lane]/pairs[lane], total), total[sumHits] / n, total[sumLoss] / n, math.Sqrt(total[sumSquares] / n), distance / n, gap / n}
	}
	return result
}

// expandedArea is the AUC of a draw to first order: the sample's own, plus what changes if only the right
// answers are those of the draw, plus what changes if only the wrong ones are.
func (m *measured) expandedArea(sample int, drawn *sums) float64 {
	rightsDrawn := drawn[sumOutranksOfRight] / (2 * drawn[sumRight] * float64(m.counts[sample][0]))
	wrongsDrawn := 1 - drawn[sumOutranksOfWrong]/(2*drawn[sumWrong]*float64(m.counts[sample][1]))
	return min(max(rightsDrawn+wrongsDrawn-m.areas[sample], 0), 1)
}

// wins counts the pairs in which the right answer is higher, a tie counting half. It is written out lane by lane, so that the sums stay in registers.
func (r ranks) wins(w, wrongBefore weights) [lanes]float64 {
	var a, b, c, d uint32
	wrongBefore[0] = [lanes]uint32{}
	for i, unit := range r.wrong {
		times, next := &w[unit], &wrongBefore[i+1]
		a, b, c, d = a+times[0], b+times[1], c+times[2], d+times[3]
		next[0], next[1], next[2], next[3] = a, b, c, d
	}
	var winsA, winsB, winsC, winsD uint64 // doubled
	for _, right := range r.rights {
		times, below, notAbove := &w[right.unit], &wrongBefore[right.below], &wrongBefore[right.notAbove]
		winsA += uint64(times[0]) * uint64(below[0]+notAbove[0])
		winsB += uint64(times[1]) * uint64(below[1]+notAbove[1])
		winsC += uint64(times[2]) * uint64(below[2]+notAbove[2])
		winsD += uint64(times[3]) * uint64(below[3]+notAbove[3])
	}
	return [lanes]float64{float64(winsA) / 2, float64(winsB) / 2, float64(winsC) / 2, float64(winsD) / 2}
}
