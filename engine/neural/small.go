package neural

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/ops"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// isSmall reports whether a job has too little data for the usual way of training. An epoch
// is then a few steps, and its validation AUC is mostly noise.
func isSmall(job model.Job) bool {
	const students, answers = 1000, 80_000
	return len(job.Train.Students) < students && job.Train.Len() < answers && !resumesUsualFit(job)
}

// directParts returns the network, or the members of its ensemble, if they can hold a regression.
func (m *Model) directParts() (parts []graph.Direct) {
	members := []graph.Network{m.network}
	if ensemble, ok := m.network.(*graph.Ensemble); ok {
		members = ensemble.Members
	}
	for _, member := range members {
		if part, ok := member.(graph.Direct); ok {
			parts = append(parts, part)
		}
	}
	return parts
}

// startAsRegression makes new weights predict as a regression does, so that training need only improve on that.
func (m *Model) startAsRegression(values ops.Values, r features.Regression) {
	for _, part := range m.directParts() {
		part.Mute(values)
		part.AddDirect(values, r)
	}
}

// mayTakeValidation reports whether the answers that were set aside are free once every epoch has been scored.
// With repeats the finished model is scored on them once more, so it must not know them.
func mayTakeValidation(job model.Job, d data) bool {
	return d.ownValid && !mayHoldRepeats(job.InContext(), job.Compute.Workers())
}

// planValidation returns the last step of a new fit: if the answers that were set aside are free, it fits the features and any regression again, with them.
func (m *Model) planValidation(ctx context.Context, job model.Job, d *data) (add func() error) {
	if job.Start != nil || m.directParts() == nil {
		return func() error { return nil }
	}
	first, split := m.firstFeatures(ctx, job, d), *d
	isFree := func() bool { return featureParts(first, split.train) == 1 && mayTakeValidation(job, split) }
	if d.small {
		return func() error {
			if !isFree() {
				return nil
			}
			return m.regressOnAll(ctx, job, *d)
		}
	}
	onAll := sync.OnceValue(func() *features.Set {
		if !isFree() {
			return nil
		}
		set := first.WithScored(job.InContext(), job.Compute.Workers())
		return &set
	})
	const busyThreads = 12                                              // with the fits of the folds
	if job.Compute.Card != nil || job.Compute.Workers() > busyThreads { // so cores are free meanwhile
		go onAll()
	}
	return func() error {
		if set := onAll(); set != nil {
			m.features = *set
		}
		return nil
	}
}

func (m *Model) regressOnAll(ctx context.Context, job model.Job, d data) error {
	all := data{train: job.InContext().Log, trained: job.Context.Scored}
	m.shareFeatures(ctx, job, &all)
	change, err := regress(ctx, all, m.features.Side)
	floats.Sub(change, d.regression)
	for _, part := range m.directParts() {
		part.AddDirect(m.weights, change)
	}
	return err
}

// mayHoldRepeats also looks at each kind of id alone: where the data had only one, a job's log has the other made from it.
func mayHoldRepeats(answers datasets.Holdout, workers int) bool {
	log := answers.Log
	skills, items := *log, *log
	skills.Items, skills.Item = &datasets.IDs{}, slices.Repeat([]int32{datasets.None}, log.Len())
	items.Skills, items.Set = &datasets.IDs{}, slices.Repeat([]int32{datasets.NoSkills}, log.Len())
	views, found := []*datasets.Log{log, &skills, &items}, make([]bool, 3)
	parallel.Do(workers, len(views), func(n int) {
		found[n] = datasets.Holdout{Log: views[n], Scored: answers.Scored}.Repeats().Rows > 0
	})
	return slices.Contains(found, true)
}
