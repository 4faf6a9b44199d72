package experiment

import (
	"context"
	"encoding/json"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/hardware"
	"github.com/knowtrace/knowtrace/internal/memo"
	"github.com/knowtrace/knowtrace/internal/run"
)

// leak names a rule that a job breaks on purpose.
type leak string

const (
	leakDifficulty leak = "difficulty"
	leakGroup      leak = "group"
)

func (l leak) of(test datasets.Holdout) model.Leak {
	if l == leakDifficulty {
		return model.Leak{Difficulty: test.Log.Select(func(_, a int) bool { return test.Scored == nil || test.Scored[a] })}
	}
	return model.Leak{Group: l == leakGroup}
}

// recipe is all that decides a job's result. Its hash names the job's files.
type recipe struct {
	Program     string         `json:"program"` // SHA-256 of the executable
	Data        identity       `json:"data"`
	Fold        int            `json:"fold"` // from 0
	Settings    model.Settings `json:"settings"`
	Trial       bool           `json:"trial,omitempty"` // it is scored inside the fold, and never sees the fold's test answers
	Leak        leak           `json:"leak,omitempty"`
	Predictions bool           `json:"predictions,omitempty"` // whether they are kept
	Model       bool           `json:"model,omitempty"`       // whether it is kept
}

func (r recipe) key() string {
	text, _ := json.Marshal(r) // validated settings hold no NaN
	return shortHash(text)
}

// job is one fit and its score.
type job struct {
	recipe
	label string
	data  *Data
}

func newJob(label string, data *Data, fold int, settings model.Settings) job {
	return job{recipe{Data: data.identity(), Fold: fold, Settings: settings}, label, data}
}

// cost is only good enough to start long jobs first.
func (j job) cost() int {
	perAnswer := 1
	if n := engine.Sized(j.Settings, j.data.train, nil).Network; n != nil {
		perAnswer = n.Hidden*n.Hidden + n.Slots*n.ValueDim
	}
	return perAnswer * j.data.train.Len()
}

// scored is a model's predictions for the scored answers of one split.
type scored struct {
	Probability []float64
}

// cohort names the jobs that compute the same split, vocabulary and features.
type cohort struct {
	data  *Data
	fold  int
	seed  uint64
	trial bool
}

func (j job) cohort() cohort { return cohort{j.data, j.Fold, j.Settings.Seed, j.Trial} }

// split returns the job's answers, without the side columns that its model would refuse.
func (j job) split(ctx context.Context) (run.Parts, error) {
	type view struct {
		cohort
		usesSide bool
	}
	split, err := memo.Try(ctx, j.cohort(), func() (run.Parts, error) {
		parts, err := j.data.split(j.Fold)
		if err != nil || !j.Trial {
			return parts, err
		}
		return j.data.splitForTrial(parts)
	})
	kind, _ := engine.KindNamed(j.Settings.Model) // the fit tells of an unknown model
	train := split.Train
	split.Train = memo.Do(ctx, view{j.cohort(), kind.UsesSide()}, func() *datasets.Log { return engine.Usable(j.Settings, train) })
	return split, err
}

// execute fits and scores the job. The model is nil after an error.
func (j job) execute(ctx context.Context, on model.Compute, saved *run.Checkpoint, progress func(model.Progress)) (Outcome, *engine.Model, scored, error) {
	on = on.For(j.Settings)
	outcome := Outcome{Fold: j.Fold + 1, Seed: j.Settings.Seed, Device: hardware.Name(on)}
	split, err := j.split(ctx)
	if err != nil {
		return outcome, nil, scored{}, err
	}
	options := engine.Options{Valid: split.Valid, Compute: on, Progress: progress, Leak: j.Leak.of(split.Test), SkipMastery: !j.Model}
	r, err := run.Fit(ctx, datasets.Split{Train: split.Train, Test: split.Test}, j.Settings, options, saved)
	if err != nil {
		return outcome, nil, scored{}, err
	}
	outcome.Report, outcome.Seconds, outcome.Test = r.Report, r.Seconds, *r.Test
	return outcome, r.Model, scored{metrics.Keep(r.Predictions.Probability, split.Test.Scored)}, nil
}
