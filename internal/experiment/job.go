package experiment

import (
	"context"
	"encoding/json"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/hardware"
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
	Leak        leak           `json:"leak,omitempty"`
	Predictions bool           `json:"predictions,omitempty"` // whether they are kept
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
	if n := j.Settings.Network; n != nil {
		perAnswer = n.Hidden*n.Hidden + n.Slots*n.ValueDim
	}
	return perAnswer * j.data.train.Len()
}

// scored is a model's predictions for the scored answers of one split.
type scored struct {
	Probability []float64
	Unseen      []bool
}

func (j job) execute(ctx context.Context, on model.Compute, progress func(model.Progress)) (Outcome, scored, error) {
	on = on.For(j.Settings)
	outcome := Outcome{Fold: j.Fold + 1, Seed: j.Settings.Seed, Device: hardware.Name(on)}
	split, err := j.data.split(j.Fold)
	if err != nil {
		return outcome, scored{}, err
	}
	test := split.Test
	options := engine.Options{Valid: j.data.valid, Compute: on, Progress: progress, Leak: j.Leak.of(test), SkipMastery: true}
	start := time.Now()
	m, report, err := engine.Fit(ctx, engine.Usable(j.Settings, split.Train), j.Settings, options)
	if err != nil {
		return outcome, scored{}, err
	}
	outcome.Report, outcome.Seconds = report, time.Since(start).Seconds()
	p, err := m.Predict(ctx, test.Log, on)
	if err != nil {
		return outcome, scored{}, err
	}
	outcome.Test = m.Score(p, test)
	return outcome, scored{metrics.Keep(p.Probability, test.Scored), metrics.Keep(p.Unseen, test.Scored)}, nil
}
