package run

import (
	"cmp"
	"context"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
)

// KeptAsIs reports whether the rows were read to be scored as the papers score them, repeats and all.
func (in Inputs) KeptAsIs() bool { return in.Reading.Rows == datasets.AsIs }

// hasInflatedEpochs reports, and tells, that repeats will inflate the validation scores of a network's epochs.
func (f *Folder) hasInflatedEpochs(record *Record, train, valid *datasets.Log) bool {
	if record.Settings.Network == nil {
		return false
	}
	found := datasets.Holdout{Log: cmp.Or(valid, train)}.Repeats()
	if found.Rows > 0 && f.Note != nil {
		f.Note("note: repeats inflate the scores of each epoch: " + found.Cause)
	}
	return found.Rows > 0
}

// rescoreValidation fills in Valid, if the validation answers hold repeats.
func (r *Record) rescoreValidation(ctx context.Context, m *engine.Model, train *datasets.Log, options engine.Options) error {
	valid, err := engine.Validation(train, m.Settings(), options)
	if valid.AsIs = r.Data.KeptAsIs(); valid.Log == nil || r.Update != nil && r.Update.TookValidation {
		return err
	}
	evaluation, err := m.Evaluate(ctx, valid, options.Compute)
	if evaluation.Repeats != nil {
		r.Valid = &evaluation
	}
	return err
}
