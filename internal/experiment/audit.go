package experiment

import (
	"context"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/run"
)

// Audit looks for leaks in one model on one data set.
type Audit struct {
	Data     *Data // its first split is used, unless it is CutLike a run of another
	Settings model.Settings
	// Model, if not nil, is examined instead of one fitted from Settings. The
	// shuffled-label control always fits its own.
	Model    *engine.Model
	Record   *run.Record // of the run that made Model; may be nil
	MaxFalls float64     // the share of right answers that may lower mastery; 1 only reports it
	Strict   bool        // a warning fails the audit too
	Compute  model.Compute
	Progress func(share float64, label string) // may be nil

	planted leak // for tests, which must see it caught
}

// Status is the verdict of one check.
type Status string

// The verdicts.
const (
	Pass Status = "pass"
	Warn Status = "warn"
	Fail Status = "fail"
	Info Status = "info" // the check only reports, so it can neither pass nor fail
)

// Check is one finding of an audit.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// Findings is the result of an audit.
type Findings struct {
	Model       string            `json:"model"`
	Passed      bool              `json:"passed"`
	Failed      []string          `json:"failed,omitempty"` // the names of the checks that fail the audit
	Checks      []Check           `json:"checks"`
	Test        engine.Evaluation `json:"test"` // on the held-out answers
	Flips       Flips             `json:"label_flip"`
	ShuffledAUC metrics.Score     `json:"shuffled_auc"`
	Mastery     MasteryMoves      `json:"mastery"`
}

// Run makes every check. A check that fails is a finding, not an error.
func (a Audit) Run(ctx context.Context) (*Findings, error) {
	split, err := a.Data.split(a.Data.inputs.FoldIndex())
	if err != nil {
		return nil, err
	}
	m, f := a.Model, &Findings{Model: a.Settings.Model}
	if m == nil {
		if m, err = a.fit(ctx, split, a.stage(0, "fitting")); err != nil {
			return nil, err
		}
	}
	if f.Test, err = m.Evaluate(ctx, split.Test, a.Compute); err != nil {
		return nil, err
	}
	a.stage(0.4, "flipping labels")(model.Progress{})
	f.Flips, err = flipLabels(split.Test.Log, a.Settings.Seed, func(log *datasets.Log) ([]float64, error) {
		predictions, err := m.Predict(ctx, log, a.Compute)
		if err != nil {
			return nil, err
		}
		return predictions.Probability, nil
	})
	if err != nil {
		return nil, err
	}
	a.stage(0.5, "tracing mastery")(model.Progress{})
	if f.Mastery, err = traceMastery(ctx, m, split.Test.Log, a.Compute.Workers()); err != nil {
		return nil, err
	}
	control, err := a.shuffleLabels(ctx)
	if err != nil {
		return nil, fmt.Errorf("with shuffled labels: %w", err)
	}
	f.ShuffledAUC = control.auc
	f.Checks = append([]Check{f.Flips.check(), control.check(), f.Mastery.check(a.MaxFalls)}, a.Data.checkData(f.Test)...)
	f.Checks = append(f.Checks, checkBefore(split.Train)...)
	for _, note := range m.Vocabulary().Notes(split.Test.Log) {
		f.Checks = append(f.Checks, Check{"side columns", Info, note})
	}
	if a.Model != nil {
		f.Checks = append(f.Checks, a.checkSavedModel(ctx, split.Test)...)
	}
	for _, c := range f.Checks {
		if (c.Status == Fail || a.Strict && c.Status == Warn) && !slices.Contains(f.Failed, c.Name) {
			f.Failed = append(f.Failed, c.Name)
		}
	}
	f.Passed = f.Failed == nil
	return f, ctx.Err()
}

func (a Audit) stage(share float64, label string) func(model.Progress) {
	return func(p model.Progress) {
		switch {
		case a.Progress == nil:
		case p.Round == 0:
			a.Progress(share, label)
		default:
			a.Progress(share, fmt.Sprintf("%s, round %d", label, p.Round))
		}
	}
}

func (a Audit) fit(ctx context.Context, split run.Parts, progress func(model.Progress)) (*engine.Model, error) {
	m, _, err := engine.Fit(ctx, split.Train, a.Settings, engine.Options{Valid: split.Valid, Compute: a.Compute, Progress: progress, Leak: a.planted.of(split.Test)})
	return m, err
}
