package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
)

// Result is a model with its score: what a training run and a job of an experiment both make.
type Result struct {
	Model   *engine.Model
	Report  model.Report
	Seconds float64 // of the fit

	// Empty without test answers.
	Predictions engine.Predictions
	Test        *engine.Evaluation
}

// Fit trains a model on a split, and scores it on the test answers if they have a Log.
// The caller removes the checkpoint once the result is stored.
func Fit(ctx context.Context, split datasets.Split, settings model.Settings, options engine.Options, saved *Checkpoint) (r Result, err error) {
	options.Checkpoints, options.Later = saved, split.Test.Log
	start := time.Now()
	r.Model, r.Report, err = engine.Fit(ctx, split.Train, settings, options)
	r.Seconds = time.Since(start).Seconds()
	if errors.Is(err, neural.ErrDiverged) {
		saved.Remove() // going on would diverge again
	}
	if err != nil || split.Test.Log == nil {
		return r, err
	}
	r.Test = &engine.Evaluation{}
	if r.Predictions, *r.Test, err = r.Model.PredictAndScore(ctx, split.Test, options.Compute); err != nil {
		return r, fmt.Errorf("test data: %w", err)
	}
	return r, nil
}
