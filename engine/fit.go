// Package engine fits, stores and runs knowledge-tracing models.
//
// Every model is used the same way: Defaults names one, Fit trains it, and the
// result predicts whole logs or follows one student with a Tracer.
package engine

import (
	"context"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/ledger"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/memo"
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
	// History is earlier answers of the same students. Networks and regressions read it as context, and never learn from it.
	History *datasets.Log
	// Init is a model to go on from, whose sizes the settings must have. IRT and BKT keep what they know, and fit the new ids.
	// A network learns from those answers that it was not trained on, and stays as it is if that makes it worse.
	Init *Model
	// InitAnswers is all that Init was trained on. Only a network that KnowsOnlyStudents needs it, to learn from their new answers at once.
	InitAnswers *datasets.Log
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
	settings = sized(kind, settings, train, options.Init)
	if err := checkParent(kind, settings, options.Init, train); err != nil {
		return nil, model.Report{}, err
	}
	answers, err := newMaterial(train, settings, options)
	if err != nil {
		return nil, model.Report{}, err
	}
	var m *Model
	report := nothingNew()
	if options.Init == nil || answers.train.Len() > 0 {
		m, report, err = fitMaterial(ctx, kind, settings, answers, options)
	}
	if err == nil && report.Update != nil && report.Update.Rejected {
		report.BestEpoch, report.Update.ValidLoss, report.Update.ValidAUC = 0, report.Update.ParentLoss, report.Update.ParentAUC
		m, err = options.Init.withLedger(answers.ledger)
	}
	if err != nil {
		return nil, report, err
	}
	if report.Epochs == nil {
		report.Epochs = []model.Epoch{} // a list in JSON, never null
	}
	for _, setting := range unused {
		report.Notes = append(report.Notes, setting.Error()+", and was left at its default")
	}
	if options.History != nil && kind.Import != nil {
		report.Notes = append(report.Notes, "the fit of IRT and BKT does not read the history; only their predictions do")
	}
	report.Notes = append(report.Notes, answers.notes...)
	return m, report, nil
}

// Sized returns the settings that a fit ends up with: in place of a size of 0, the one that follows the data, or that of the model to go on from.
func Sized(settings model.Settings, train *datasets.Log, parent *Model) model.Settings {
	kind, err := checkSettings(settings)
	if err != nil {
		return settings // for Fit to report
	}
	return sized(kind, settings, train, parent)
}

func sized(kind model.Kind, settings model.Settings, train *datasets.Log, parent *Model) model.Settings {
	if settings = settings.Clone(); parent != nil && parent.settings.Model == kind.Name && kind.Size != nil {
		chosen := kind.Sized(settings, 0)
		for _, s := range kind.Settings() {
			if s.Get(chosen) != s.Get(settings) {
				_ = s.Set(&settings, s.Get(parent.settings)) // which has the right type
			}
		}
	}
	return kind.Sized(settings, train.Len())
}

func fitMaterial(ctx context.Context, kind model.Kind, settings model.Settings, answers material, options Options) (*Model, model.Report, error) {
	job := answers.job(settings, options)
	m := &Model{settings: settings, students: hashStudents(job.Train), leaky: options.Leak != model.Leak{}}
	if settings.Network != nil {
		type origin struct {
			train, history *datasets.Log
			parent         *Model
		}
		m.ledger = memo.Do(ctx, origin{job.Train, options.History, options.Init}, func() ledger.Ledger { return answers.ledger.With(answers.context, itemAnswers(options.Init)) })
	}
	notes, err := m.prepare(ctx, kind, &job, options)
	if err != nil {
		return nil, model.Report{}, err
	}
	m.nameSkills(answers.train, options.Init)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	finishMastery := m.fitMastery(ctx, kind, job, options)
	fitted, report, err := kind.Fit(ctx, job)
	if err != nil {
		return nil, report, err
	}
	m.fitted, report.Notes = fitted, append(report.Notes, notes...)
	type course struct {
		train  *datasets.Log
		parent *Model
	}
	m.curriculum = memo.Do(ctx, course{job.Train, options.Init}, func() *Curriculum { return m.fitCurriculum(job.Train, options.Init) })
	return m, report, finishMastery()
}
