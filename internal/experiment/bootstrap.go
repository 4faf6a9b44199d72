package experiment

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/knowtrace/knowtrace/internal/parallel"
)

// lanes draws are scored in one pass, which shares the reading of the answers.
const lanes = 4

// weights says how often each unit occurs in each of a few draws.
type weights [][lanes]uint32

// bootstrap resamples the units of a scorer. Every model gets the same draws, so differences are paired.
type bootstrap struct {
	units, draws int
	seed         uint64
	threads      int
}

// weigh fills in the draws from first on. Draw 0 is the data itself.
func (b bootstrap) weigh(w weights, first int) {
	clear(w)
	for lane := range lanes {
		random := rand.New(rand.NewPCG(b.seed, uint64(first+lane)))
		for unit := range w {
			if first+lane > 0 {
				unit = random.IntN(len(w))
			}
			w[unit][lane]++
		}
	}
}

// replicates holds the scores of the data itself, and then of each draw.
type replicates []scores

// run returns the replicates of each group of each layout.
func (b bootstrap) run(ctx context.Context, layouts []measured) ([][]replicates, error) {
	all, longest := make([][]replicates, len(layouts)), 0
	for i, m := range layouts {
		for range m.sizes {
			all[i] = append(all[i], make(replicates, b.draws+1))
		}
		for _, r := range m.ranks {
			longest = max(longest, len(r.wrong))
		}
	}
	type room struct{ w, scratch weights }
	return all, parallel.NewPool[room](b.threads).Run(ctx, b.draws/lanes+1, func(pass int, own *room) {
		if own.w == nil {
			*own = room{make(weights, b.units), make(weights, longest+1)}
		}
		b.weigh(own.w, pass*lanes)
		for i := range layouts {
			for group, drawn := range all[i] {
				result := layouts[i].score(group, own.w, own.scratch)
				copy(drawn[pass*lanes:], result[:])
			}
		}
	})
}

// plus returns r + factor x other.
func (r replicates) plus(factor float64, other replicates) replicates {
	sum := make(replicates, len(other))
	copy(sum, r)
	for draw := range sum {
		for metric := range sum[draw] {
			sum[draw][metric] += factor * other[draw][metric]
		}
	}
	return sum
}

// meanOf averages each score over the groups in which it is defined.
func meanOf(groups []replicates) replicates {
	mean := make(replicates, len(groups[0]))
	for draw := range mean {
		for metric := range metricCount {
			sum, defined := 0.0, 0.0
			for _, group := range groups {
				if value := group[draw][metric]; !math.IsNaN(value) {
					sum, defined = sum+value, defined+1
				}
			}
			mean[draw][metric] = sum / defined
		}
	}
	return mean
}
