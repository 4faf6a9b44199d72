// Package engine fits, stores and runs knowledge-tracing models.
//
// Every model is used the same way: Defaults names one, Fit trains it, and the
// result predicts whole logs or follows one student with a Tracer.
package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Options is what a fit may take besides its data and settings. The zero value is fine.
type Options struct {
	// Valid decides when a network stops. Without it a network sets some training students aside.
	Valid *datasets.Log
	// Later is test data. The fit does not see it, but fails at once if the model would not be able to predict it.
	Later    *datasets.Log
	Compute  model.Compute
	Progress func(model.Progress)
	Leak     model.Leak
	// Init is a network, IRT or BKT model to go on from, with its vocabulary grown by the new ids. The settings must have its sizes.
	Init *Model
	// Checkpoints lets a broken fit of a network go on. Package run keeps them in a folder.
	Checkpoints model.Checkpoints
	// SkipMastery saves the time of fitting mastery, for a model that will only predict. Its mastery then has the usual steps, and does not fade.
	SkipMastery bool
}

// Fit trains the model that settings names. The same data and settings give the
// same model, bit for bit, on one kind of device. A value that has no effect on the model is
// not stored with it, and gets a note in the report. A model that cannot use side columns
// or item facts refuses them, unless they were read by default; see Usable.
func Fit(ctx context.Context, train *datasets.Log, settings model.Settings, options Options) (*Model, model.Report, error) {
	kind, err := checkSettings(settings)
	if err != nil {
		return nil, model.Report{}, err
	}
	settings, unused := kind.Effective(settings)
	m := &Model{settings: settings, students: hashStudents(train), leaky: options.Leak != model.Leak{}}
	job := model.Job{
		Settings: m.settings, Train: train, Valid: options.Valid,
		Compute: options.Compute, Progress: options.Progress, Leak: options.Leak, Checkpoints: options.Checkpoints,
	}
	notes, err := m.prepare(ctx, kind, &job, options)
	if err != nil {
		return nil, model.Report{}, err
	}
	m.nameSkills(train, options.Init)
	if job.Progress == nil {
		job.Progress = func(model.Progress) {}
	}
	fitted, report, err := kind.Fit(ctx, job)
	if err != nil {
		return nil, report, err
	}
	if err := m.fitMastery(ctx, kind, job, options); err != nil {
		return nil, report, err
	}
	if report.Epochs == nil {
		report.Epochs = []model.Epoch{} // a list in JSON, never null
	}
	for _, setting := range unused {
		report.Notes = append(report.Notes, setting.Error()+", and was left at its default")
	}
	m.fitted, report.Notes = fitted, append(report.Notes, notes...)
	return m, report, nil
}

func (m *Model) continueFrom(kind model.Kind, old *Model, train *datasets.Log) (*model.Start, error) {
	switch name := old.settings.Model; {
	case name != m.settings.Model:
		return nil, &model.SettingError{Name: "init", Problem: fmt.Sprintf("is a %s model, and cannot be continued as %s", name, m.settings.Model)}
	case old.settings.Network == nil && kind.Import == nil:
		return nil, &model.SettingError{Name: "init", Problem: fmt.Sprintf(
			"is a %s model, which cannot be continued as networks, IRT and BKT can: train it afresh on the whole log", name)}
	}
	if err := old.vocabulary.Check(train); err != nil {
		return nil, err
	}
	for _, setting := range kind.Settings() {
		if was, now := setting.Get(old.settings), setting.Get(m.settings); setting.Architecture && was != now && setting.Unused(m.settings) == "" {
			return nil, &model.SettingError{Name: "init", Problem: fmt.Sprintf(
				"has other sizes or switches than those given: its %s is %s, not %s; leave that out to keep its own", setting.Name, was, now)}
		}
	}
	both := len(m.students) + len(old.students)
	m.students = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.students, old.students))))
	m.vocabulary, m.leaky = old.vocabulary.Extended(train), m.leaky || old.leaky
	start := &model.Start{Model: old.fitted, SharesStudents: len(m.students) < both}
	for item := range int32(m.vocabulary.Items.Len()) {
		start.ItemSkills = append(start.ItemSkills, m.vocabulary.SkillsOf(item))
	}
	return start, nil
}
