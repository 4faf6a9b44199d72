// Package experiment runs folds, models and seeds as independent jobs, and sums them up:
// Reproduce, Compare, Tune and Audit.
package experiment

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Outcome is what came of one job: a fit, and its score on the held-out answers.
type Outcome struct {
	Fold         int               `json:"fold"` // from 1
	Seed         uint64            `json:"seed"`
	Device       string            `json:"device"`
	Seconds      float64           `json:"seconds"` // of the fit
	model.Report                   // Epochs is a network's learning curve
	Test         engine.Evaluation `json:"test"`
	Model        string            `json:"model_file,omitempty"` // in the experiment's folder, if it was kept
	Error        string            `json:"error,omitempty"`      // why the job failed; then it has no score
}

// scoreOf picks one of the scores of a job.
type scoreOf func(Outcome) metrics.Summary

func (o Outcome) counted() metrics.Summary { return o.Test.Summary }

func (o Outcome) withoutRepeats() metrics.Summary {
	if o.Test.Repeats == nil {
		return o.Test.Summary
	}
	return o.Test.Repeats.Without
}

func (o Outcome) withRepeats() metrics.Summary {
	if o.Test.Repeats == nil {
		return o.Test.Summary
	}
	return o.Test.Repeats.With
}

// bothWays sums jobs up without and with their repeats. It is nil if there are none.
func bothWays[Score any](found datasets.Repeats, sumUp func(scoreOf) Score) *engine.Repeats[Score] {
	if found.Rows == 0 {
		return nil
	}
	return engine.NewRepeats(found, sumUp(Outcome.withoutRepeats), sumUp(Outcome.withRepeats))
}
