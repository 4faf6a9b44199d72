package engine

import (
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/ledger"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
)

// material is the answers of a fit, sorted by what may be done with them.
type material struct {
	train   *datasets.Log    // to learn from
	context datasets.Holdout // those, after their students' earlier answers
	valid   datasets.Holdout // without a Log if none was given, or none of it is new

	ledger ledger.Ledger // of the network that is continued
	notes  []string
}

func newMaterial(train *datasets.Log, settings model.Settings, options Options) (material, error) {
	m := material{train: train, context: datasets.WithHistory(options.History, train)}
	if settings.Network == nil {
		return m, nil
	}
	if options.Valid != nil && options.Valid.Len() > 0 {
		m.valid = datasets.Returning(options.Valid, train, options.History)
	}
	if options.Init == nil {
		return m, nil
	}
	return m, m.leaveOutSeen(options.Init, options.InitAnswers)
}

// leaveOutSeen turns the answers that a network or its ancestors were trained on into context.
func (m *material) leaveOutSeen(parent *Model, parentAnswers *datasets.Log) error {
	m.ledger = parent.ledgerFrom(parentAnswers)
	given := m.train
	var err error
	if m.context, err = m.unseen(parent, m.context, "answers"); err != nil {
		return err
	}
	if m.valid.Log != nil {
		if m.valid, err = m.unseen(parent, m.valid, "validation answers"); err != nil {
			return fmt.Errorf("validation data: %w", err)
		}
		if m.valid.Log.Len() == 0 {
			m.valid = datasets.Holdout{}
		}
	}
	m.train, m.ledger = m.context.ScoredAnswers(), m.ledger.Until(given)
	return nil
}

// unseen scores only what the parent never saw, and drops the students who are left with nothing to score.
func (m *material) unseen(parent *Model, h datasets.Holdout, what string) (datasets.Holdout, error) {
	_, isNew, err := parent.vocabulary.Translate(h.Log)
	if err != nil {
		return h, err
	}
	seen, sure := m.ledger.Seen(h.Log, isNew)
	scored, given, old := make([]bool, h.Log.Len()), 0, 0
	for a := range scored {
		if scored[a] = h.Scores(a) && !seen[a]; h.Scores(a) {
			if given++; seen[a] {
				old++
			}
		}
	}
	switch {
	case old > 0 && sure:
		m.notes = append(m.notes, fmt.Sprintf("the earlier model was trained on %d of the %d %s, so they are only context", old, given, what))
	case old > 0:
		m.notes = append(m.notes, fmt.Sprintf("the earlier model knows its students but not their answers, so %d of the %d %s, "+
			"which it may have been trained on, are only context; later answers will count, and training afresh uses all", old, given, what))
	}
	h = datasets.Holdout{Log: h.Log, Scored: scored}
	return h.OfStudents(func(student int) bool {
		return slices.Contains(scored[h.Log.Starts[student]:h.Log.Starts[student+1]], true)
	}), nil
}

// job returns the answers as a job, not yet translated.
func (m *material) job(settings model.Settings, options Options) model.Job {
	job := model.Job{
		Settings: settings, Train: m.train, Valid: m.valid.Log, ValidScored: m.valid.Scored,
		Compute: options.Compute, Progress: options.Progress, Leak: options.Leak, Checkpoints: options.Checkpoints,
	}
	if m.context.Log.Len() > m.train.Len() {
		job.Context = m.context
	}
	if options.Init != nil {
		job.Start = &model.Start{Model: options.Init.fitted}
		job.Start.Answers = m.ledger.Answers(float64(m.context.Log.Len()) / float64(max(1, len(m.train.Students))))
	}
	if job.Progress == nil {
		job.Progress = func(model.Progress) {}
	}
	return job
}

// Validation returns the answers that the fit of a network scores its epochs on. It has no Log if there are none.
func Validation(train *datasets.Log, settings model.Settings, options Options) (datasets.Holdout, error) {
	m, err := newMaterial(train, settings, options)
	if err != nil || m.train.Len() == 0 {
		return datasets.Holdout{}, err
	}
	return neural.ValidationOf(m.job(settings, options)), nil
}
