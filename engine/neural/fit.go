package neural

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
)

// data is the answers of a fit, with their features.
type data struct {
	train                      *datasets.Log
	trained                    []bool           // by answer: it is learnt from, and not only context; nil for all
	ownValid                   bool             // the validation answers were set aside from the job's
	valid                      datasets.Holdout // without a Log if there is none
	trainColumns, validColumns features.Columns
	trainSource                *features.OutOfFold // in place of trainColumns, if there are several parts
	parts                      int                 // of the students, whose features are computed at a time; see featureParts
	small                      bool                // see isSmall
	regression                 features.Regression // what the network starts as, or nil
	parent, start              model.Epoch         // only in an update: the validation scores of the parent, and of epoch 0
}

func (d *data) inContext() datasets.Holdout { return datasets.Holdout{Log: d.train, Scored: d.trained} }

func (m *Model) fit(ctx context.Context, job model.Job) (report model.Report, err error) {
	if err := cmp.Or(ctx.Err(), m.checkMemory(job)); err != nil {
		return report, err
	}
	if m.traits, err = graph.Inspect(m.network); err != nil {
		return report, err
	}
	if !m.traits.Reads.History && job.Context.Log == nil { // nothing else reads times, and the split would copy them
		job.Train = withoutTimes(ctx, job.Train)
	}
	d := sharedSplit(ctx, job)
	addValidation := m.planValidation(ctx, job, &d)
	m.shareFeatures(ctx, job, &d)
	if job.Start != nil {
		job.Settings, err = gentler(job), m.startUpdate(ctx, job, &d)
	} else if d.small && m.directParts() != nil {
		d.regression, err = regress(ctx, d, m.features.Side)
	}
	if err != nil {
		return report, err
	}

	t, err := m.newTrainer(job, d)
	if t != nil {
		defer t.close()
	}
	if err == nil {
		err = t.run(ctx)
	}
	if errors.Is(err, device.ErrOutOfMemory) {
		err = model.Advise(err, "lower {batch} or {window}, or the network's sizes")
	}
	if err != nil {
		return report, err
	}
	if m.weights = t.best; t.Factor > 0 {
		for _, part := range m.directParts() {
			part.Scale(m.weights, float32(t.Factor))
		}
	}
	m.fillUntrainedRows(d.inContext(), job.Start)
	report = model.Report{Epochs: t.Epochs, BestEpoch: t.BestEpoch}
	if d.valid.Log == nil {
		kept := map[bool]string{true: "the last epoch is kept", false: "the weights stay as they were"}[job.Start == nil]
		report.Notes = append(report.Notes, "there are too few answers to set any aside for validation, so "+kept)
	}
	if job.Start != nil {
		err = t.finishUpdate(ctx, &report)
	} else {
		err = addValidation()
	}
	return report, err
}

// checkMemory refuses weights that the host cannot hold. A device counts only its own buffers.
func (m *Model) checkMemory(job model.Job) error {
	copies := 8.0 // with the gradient, the optimiser's moments, the running mean, the first values, the best and those in review
	if job.Checkpoints != nil {
		copies += 2 * 5 // one checkpoint being saved, and the next
	}
	bytes := 0.0
	for _, p := range m.layers.List {
		bytes += copies * 4 * float64(p.Rows) * float64(p.Cols)
	}
	if limit := device.HostLimits()[0]; bytes > float64(limit.Free) {
		return model.Advise(fmt.Errorf("training needs about %.0f MB, and %s leaves %d MB", bytes/1e6, limit.Kind, limit.Free/1e6),
			"lower the network's sizes or {ensemble}")
	}
	return nil
}
