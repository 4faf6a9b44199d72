package experiment

import (
	"cmp"
	"context"
	"slices"

	"github.com/c-bata/goptuna/cmaes"
	"gonum.org/v1/gonum/mat"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
)

// roundSize is fixed, so that the trials do not depend on the hardware.
const roundSize = 8

// searcher is a Search under way. It runs CMA-ES, and starts afresh when that has converged.
type searcher struct {
	Search
	jobsOf func(Trial) []job // Folds of them

	optimizer *cmaes.Optimizer
	trials    []Trial
	scored    int               // of the trials
	points    []*cmaes.Solution // of the present round
}

// search takes searches of equally many Trials through their rounds together. last is what a shard must see of the last round.
func (r *Runner) search(ctx context.Context, searches []*searcher, last reach) error {
	for len(searches) > 0 && searches[0].scored < searches[0].Trials {
		var jobs []job
		for _, s := range searches {
			if err := s.propose(); err != nil {
				return err
			}
			for _, t := range s.trials[s.scored:] {
				jobs = append(jobs, s.jobsOf(t)...)
			}
		}
		need := allJobs
		if len(searches[0].trials) == searches[0].Trials {
			need = last
		}
		outcomes, err := r.run(ctx, jobs, need)
		for i := 0; i < len(searches) && err == nil; i++ {
			outcomes, err = searches[i].learn(outcomes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// propose adds a round of trials. The first round also tries the starting settings.
func (s *searcher) propose() (err error) {
	if s.trials == nil {
		s.trials = []Trial{s.trial(1, nil)}
	}
	if s.optimizer == nil || s.optimizer.ShouldStop() {
		if s.optimizer, err = s.newOptimizer(s.scored); err != nil {
			return err
		}
	}
	s.points = make([]*cmaes.Solution, min(roundSize, s.Trials-len(s.trials)))
	for i := range s.points {
		point, err := s.optimizer.Ask()
		if err != nil {
			return err
		}
		s.points[i], s.trials = &cmaes.Solution{Params: point}, append(s.trials, s.trial(len(s.trials)+1, point))
	}
	return nil
}

// learn takes the outcomes of its round from the front, and returns the rest.
func (s *searcher) learn(outcomes []Outcome) ([]Outcome, error) {
	for ; s.scored < len(s.trials); s.scored++ {
		s.trials[s.scored].sumUp(s.repeats, outcomes[:s.Folds])
		outcomes = outcomes[s.Folds:]
	}
	if s.scored == s.Trials {
		return outcomes, nil
	}
	for i, trial := range s.trials[s.scored-len(s.points):] {
		s.points[i].Value = trial.loss(s.Objective)
	}
	return outcomes, s.optimizer.Tell(s.points)
}

// ranking returns the trials from the best to the worst; of equals, the earlier comes first.
func (s *searcher) ranking() []Trial {
	return slices.SortedStableFunc(slices.Values(s.trials), func(a, b Trial) int { return cmp.Compare(a.loss(s.Objective), b.loss(s.Objective)) })
}

// newOptimizer works in the unit cube, a side for each knob, and begins around the starting settings.
func (s Search) newOptimizer(trialsDone int) (*cmaes.Optimizer, error) {
	const firstSpread = 0.25
	centre, bounds := make([]float64, len(s.Knobs)), mat.NewDense(len(s.Knobs), 2, nil)
	start := engine.Sized(s.Start, &datasets.Log{}, nil)
	for i, knob := range s.Knobs {
		centre[i] = knob.start(&start)
		bounds.Set(i, 1, 1)
	}
	return cmaes.NewOptimizer(centre, firstSpread, cmaes.OptimizerOptionBounds(bounds),
		cmaes.OptimizerOptionPopulationSize(roundSize), cmaes.OptimizerOptionSeed(int64(s.Start.Seed)+int64(trialsDone)<<32))
}

// trial takes the knobs' values from point, or if that is nil from the starting settings.
func (s Search) trial(number int, point []float64) Trial {
	t := Trial{Number: number, settings: s.Start.Clone()}
	for i, knob := range s.Knobs {
		if point != nil {
			knob.turn(&t.settings, point[i])
		}
		t.Values = append(t.Values, knob.text(&t.settings))
	}
	return t
}
