package bkt

import (
	"context"
	"math"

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

	ends          []float64  // [end, rate]: log-likelihoods
	posteriors    []float64  // [student, rate]
	seen          []emission // expected outcomes, as data.items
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
	m.eachUnit(func(unit int, s *mixtureScratch) {
		s.endLikelihoods(s.chains, s.emissions, m.ends[m.endStarts[unit]*m.rates:])
	})
	m.weighRates()
	clear(m.seen)
	m.eachUnit(func(unit int, s *mixtureScratch) {
		s.weights, s.counts = optim.Resize(s.weights, len(s.ends)*m.rates), optim.Resize(s.counts, m.rates)
		for _, l := range s.leaves {
			floats.Add(m.row(s.weights, int(l.end)), m.row(m.posteriors, int(l.student)))
		}
		for r, c := range s.chains {
			var total float64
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

func (m *mixture) weighRates() {
	spans, logShares := parallel.Cut(m.studentStarts, online.Grain), make([]float64, m.rates)
	for r, share := range m.family.rateShares() {
		logShares[r] = math.Log(share)
	}
	sums := make([]float64, len(spans))
	_ = m.pool.Run(m.ctx, len(spans), func(part int, _ *mixtureScratch) {
		var sum float64
		for student := spans[part].First; student < spans[part].End; student++ {
			posterior := m.row(m.posteriors, student)
			copy(posterior, logShares)
			for _, end := range m.studentEnds[m.studentStarts[student]:m.studentStarts[student+1]] {
				floats.Add(posterior, m.row(m.ends, int(end)))
			}
			first, end, logSum := optim.Normalise(posterior)
			clear(posterior[:first])
			clear(posterior[end:])
			sum += logSum
		}
		sums[part] = sum
	})
	m.logLikelihood = floats.Sum(sums)
}
