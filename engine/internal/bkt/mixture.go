package bkt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/optim"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// mixture is the E-step for chains that are tied together, by a student's rate of
// learning or by an item's guess and slip. It finds the likelihood of each sequence
// at each rate, from those each student's posterior, and then each unit's expected counts.
type mixture struct {
	ctx    context.Context
	family family
	rates  int
	data   *sequences
	pool   parallel.Pool[mixtureScratch]

	trees         []tree // by unit
	endStarts     []int  // by unit: where its ends lie among those of all trees
	studentStarts []int  // by student, into studentEnds
	studentEnds   []int32

	steps         int
	live          parallel.Span // the rates that are followed
	ends          []float64     // [end, rate]: log-likelihoods
	posteriors    []float64     // [student, rate]
	seen          []emission    // expected outcomes, as data.items
	logLikelihood float64
}

type mixtureScratch struct {
	builder builder
	pass
	chains    []chain
	emissions []emission
	weights   []float64 // [end, rate]
	counts    []transitions
}

// newMixture, like every method, gives void results once ctx ends.
func newMixture(ctx context.Context, on model.Compute, f family, students int, data *sequences) *mixture {
	m := &mixture{
		ctx: ctx, family: f, rates: len(f.rateShares()), data: data, pool: parallel.NewPool[mixtureScratch](on.Workers()),
		trees: make([]tree, f.unitCount()), endStarts: []int{0}, studentStarts: make([]int, students+1), seen: make([]emission, len(data.items)),
	}
	_ = m.pool.Each(ctx, parallel.Cut(data.starts, online.Grain), func(unit int, s *mixtureScratch) {
		s.builder.grow(data.of(unit), ^0)
		m.trees[unit] = s.builder.clone()
	})
	for unit, t := range m.trees {
		m.endStarts = append(m.endStarts, m.endStarts[unit]+len(t.ends))
		for _, l := range t.leaves {
			m.studentStarts[l.student+1]++
		}
	}
	next := parallel.Accumulate(m.studentStarts)
	m.studentEnds = make([]int32, m.studentStarts[students])
	for unit, t := range m.trees {
		for _, l := range t.leaves {
			m.studentEnds[next[l.student]] = int32(m.endStarts[unit]) + l.end
			next[l.student]++
		}
	}
	m.ends, m.posteriors = make([]float64, m.endStarts[len(m.trees)]*m.rates), make([]float64, students*m.rates)
	return m
}

// eachUnit calls do with the scratch ready for the unit.
func (m *mixture) eachUnit(do func(unit int, s *mixtureScratch)) {
	_ = m.pool.Each(m.ctx, parallel.Cut(m.data.starts, online.Grain), func(unit int, s *mixtureScratch) {
		if len(m.trees[unit].ends) == 0 {
			return
		}
		s.enter(&m.trees[unit])
		s.emissions, s.chains = s.emissions[:0], optim.Resize(s.chains, m.rates)
		for _, item := range m.data.items[m.data.itemStarts[unit]:m.data.itemStarts[unit+1]] {
			s.emissions = append(s.emissions, m.family.emission(int32(unit), item))
		}
		m.family.chains(int32(unit), s.chains)
		do(unit, s)
	})
}

// expect runs the E-step. It hands the transitions at each rate to use, for each unit that has answers, on several threads.
func (m *mixture) expect(use func(unit int, byRate []transitions)) {
	m.findPosteriors()
	clear(m.seen)
	m.eachUnit(func(unit int, s *mixtureScratch) {
		s.weights, s.counts = optim.Resize(s.weights, len(s.ends)*m.rates), optim.Resize(s.counts, m.rates)
		for _, l := range s.leaves {
			floats.Add(m.row(s.weights, int(l.end)), m.row(m.posteriors, int(l.student)))
		}
		for r := m.live.First; r < m.live.End; r++ {
			c, total := s.chains[r], 0.0
			for end, node := range s.ends {
				s.ending[node] = s.weights[end*m.rates+r]
				total += s.ending[node]
			}
			if total > 1e-9 {
				s.forward(c, s.emissions)
				s.counts[r] = s.backward(c, m.seen[m.data.itemStarts[unit]:])
			}
		}
		use(unit, s.counts)
	})
}

func (m *mixture) row(matrix []float64, row int) []float64 { return matrix[row*m.rates:][:m.rates] }

// findPosteriors follows only the rates that some student had at the last step, and one more on each side: a few long histories
// rule out most. It follows all if a student then has one of those outer rates, and at every tenth step, in case of a second peak.
func (m *mixture) findPosteriors() {
	all := parallel.Span{End: m.rates}
	if m.steps++; m.steps%10 == 1 {
		m.live = all
	}
	for {
		m.eachUnit(func(unit int, s *mixtureScratch) {
			s.endLikelihoods(s.chains[m.live.First:m.live.End], s.emissions, m.ends[m.endStarts[unit]*m.rates+m.live.First:], m.rates)
		})
		had := m.weighRates()
		needed := parallel.Span{First: max(0, had.First-1), End: min(m.rates, had.End+1)}
		if m.live.First <= needed.First && needed.End <= m.live.End {
			if needed.First < needed.End {
				m.live = needed
			}
			return
		}
		m.live = all
	}
}

// weighRates returns the rates that are not negligible for every student.
func (m *mixture) weighRates() (had parallel.Span) {
	spans, logShares := parallel.Cut(m.studentStarts, online.Grain), make([]float64, m.rates)
	for r, share := range m.family.rateShares() {
		logShares[r] = math.Log(share)
	}
	had.First = m.rates
	sums, parts, live := make([]float64, len(spans)), slices.Repeat([]parallel.Span{had}, len(spans)), m.live
	_ = m.pool.Run(m.ctx, len(spans), func(part int, _ *mixtureScratch) {
		sum, had := 0.0, had
		for student := spans[part].First; student < spans[part].End; student++ {
			posterior := m.row(m.posteriors, student)
			logs := posterior[live.First:live.End]
			copy(logs, logShares[live.First:])
			for _, end := range m.studentEnds[m.studentStarts[student]:m.studentStarts[student+1]] {
				floats.Add(logs, m.row(m.ends, int(end))[live.First:live.End])
			}
			first, end, logSum := optim.Normalise(logs)
			first, end = live.First+first, live.First+end
			clear(posterior[:first])
			clear(posterior[end:])
			sum, had = sum+logSum, parallel.Span{First: min(had.First, first), End: max(had.End, end)}
		}
		sums[part], parts[part] = sum, had
	})
	m.logLikelihood = floats.Sum(sums)
	for _, part := range parts {
		had = parallel.Span{First: min(had.First, part.First), End: max(had.End, part.End)}
	}
	return had
}
