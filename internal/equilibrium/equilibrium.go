// Package equilibrium reruns the simulation of section 6 of Deonovic et al. (2018),
// in which the chains of BKT approach a curve of IRT.
package equilibrium

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Design is a simulation. Each person has a rate of learning and each item one of
// forgetting, both uniform from 0 to 1, and every pair has a chain that starts without mastery.
type Design struct {
	People       int     `json:"people"`
	Items        int     `json:"items"`
	Replications int     `json:"replications"`
	Steps        []int   `json:"-"` // of the chains before an answer
	Guess        float64 `json:"guess"`
	Slip         float64 `json:"slip"`
	Seed         uint64  `json:"seed"`
}

// Paper returns the design of the paper.
func Paper() Design {
	return Design{People: 1000, Items: 100, Replications: 1000, Steps: []int{2, 5, 50}, Guess: 0.1, Slip: 0.1, Seed: model.DefaultSeed}
}

// Result is a finished simulation.
type Result struct {
	Design
	Distances []Distance `json:"steps"`

	learn, forget []float64
	shares        [][]float32 // of right answers, by step count, then [person, item]
}

// Distance is root mean squares over all pairs of person and item, after some steps.
type Distance struct {
	Steps int `json:"steps"`
	// Simulated is from the simulated shares to the 4PL curve.
	Simulated float64 `json:"distance"`
	// Exact is the same for endless replications, by the formula for finitely many steps.
	Exact float64 `json:"exact_distance"`
	// Noise is what so few replications add: Simulated² should be near Exact² + Noise².
	Noise float64 `json:"sampling_noise"`
}

// Run simulates every chain, step by step.
func (d Design) Run(ctx context.Context, on model.Compute) (*Result, error) {
	d.Steps = slices.Compact(slices.Sorted(slices.Values(d.Steps)))
	random := rand.New(rand.NewPCG(d.Seed, 0))
	r := &Result{Design: d, learn: make([]float64, d.People), forget: make([]float64, d.Items)}
	for _, rates := range [][]float64{r.learn, r.forget} {
		for i := range rates {
			rates[i] = model.Bound(random.Float64())
		}
	}
	for range d.Steps {
		r.shares = append(r.shares, make([]float32, d.People*d.Items))
	}
	err := parallel.NewPool[struct{}](on.Workers()).Run(ctx, d.People*d.Items, func(pair int, _ *struct{}) { r.simulate(ctx, pair) })
	for i := range d.Steps {
		r.Distances = append(r.Distances, r.distance(i))
	}
	return r, err
}

// simulate runs the replications of one pair, 64 at a time as the bits of a word.
func (r *Result) simulate(ctx context.Context, pair int) {
	source := rand.NewPCG(r.Seed, uint64(pair+1)*0x9e3779b97f4a7c15)
	change := newCoins(r.learn[pair/r.Items], r.forget[pair%r.Items])
	answer := newCoins(r.Guess, 1-r.Slip)
	rights := make([]int, len(r.Steps))
	for left := r.Replications; left > 0 && ctx.Err() == nil; left -= 64 {
		mastered, done := uint64(0), 0
		for i, steps := range r.Steps {
			for ; done < steps; done++ {
				mastered ^= change.toss(source, mastered)
			}
			rights[i] += bits.OnesCount64(answer.toss(source, mastered) >> max(0, 64-left))
		}
	}
	for i, count := range rights {
		r.shares[i][pair] = float32(count) / float32(r.Replications)
	}
}

// coins is the chances of an event without and with mastery, as binary fractions.
type coins struct{ without, with int64 }

func newCoins(without, with float64) coins {
	fraction := func(p float64) int64 { return int64(uint64(model.Bound(p) * 0x1p64)) }
	return coins{fraction(without), fraction(with)}
}

// toss draws 64 events. Each bit compares a uniform number with its chance, a binary
// digit at a time, until they differ: about eight random words serve all 64.
func (c coins) toss(source *rand.PCG, mastered uint64) (events uint64) {
	for open, without, with := ^uint64(0), c.without, c.with; open != 0; without, with = without<<1, with<<1 {
		digits := uint64(without>>63)&^mastered | uint64(with>>63)&mastered
		differs := open & source.Uint64()
		events, open = events|differs&digits, open&^differs
	}
	return events
}

// curve is the 4PL curve as a function of ability less difficulty.
func (d Design) curve() model.ItemCurve {
	return model.ItemCurve{Discrimination: 1, Guess: d.Guess, Slip: d.Slip}
}

func (r *Result) advantage(pair int) float64 {
	return math.Log(r.learn[pair/r.Items] / r.forget[pair%r.Items])
}

func (r *Result) distance(i int) Distance {
	var simulated, exact, noise float64
	for pair, share := range r.shares[i] {
		chain := model.SkillChain{Learn: r.learn[pair/r.Items], Forget: r.forget[pair%r.Items], Guess: r.Guess, Slip: r.Slip}
		_, right := chain.After(r.Steps[i])
		limit := r.curve().At(r.advantage(pair))
		simulated += (float64(share) - limit) * (float64(share) - limit)
		exact += (right - limit) * (right - limit)
		noise += right * (1 - right) / float64(r.Replications)
	}
	pairs := float64(len(r.shares[i]))
	return Distance{r.Steps[i], math.Sqrt(simulated / pairs), math.Sqrt(exact / pairs), math.Sqrt(noise / pairs)}
}
