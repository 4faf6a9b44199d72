package engine

import (
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/ledger"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

// checkParent reports why a fit of these settings cannot go on from a model, which may be nil.
func checkParent(kind model.Kind, settings model.Settings, parent *Model, train *datasets.Log) error {
	if parent == nil {
		return nil
	}
	switch name := parent.settings.Model; {
	case name != settings.Model:
		return &model.SettingError{Name: "init", Problem: fmt.Sprintf("is a %s model, and cannot be continued as %s", name, settings.Model)}
	case settings.Network == nil && kind.Import == nil:
		return &model.SettingError{Name: "init", Problem: fmt.Sprintf(
			"is a %s model, which cannot be continued as networks, IRT and BKT can: train it afresh on the whole log", name)}
	}
	for _, setting := range kind.Settings() {
		if was, now := setting.Get(parent.settings), setting.Get(settings); setting.Architecture && was != now && setting.Unused(settings) == "" {
			return &model.SettingError{Name: "init", Problem: fmt.Sprintf(
				"has other sizes or switches than those given: its %s is %s, not %s; leave that out to keep its own", setting.Name, was, now)}
		}
	}
	return parent.vocabulary.Check(train)
}

// inherit gives the model its parent's students, and its vocabulary with the new ids of the job.
func (m *Model) inherit(parent *Model, job model.Job) {
	m.students = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.students, parent.students))))
	m.vocabulary, m.leaky = parent.vocabulary.Extended(job.Train), m.leaky || parent.leaky
	for item := range int32(m.vocabulary.Items.Len()) {
		job.Start.ItemSkills = append(job.Start.ItemSkills, m.vocabulary.SkillsOf(item))
	}
}

// KnowsOnlyStudents reports a network without a record of its training answers, as in a file of format 1.
func (m *Model) KnowsOnlyStudents() bool { return m.settings.Network != nil && m.ledger == nil }

// ledgerFrom returns a network's ledger. Where it has none, that comes from its training answers, if they are given and have all of its students.
func (m *Model) ledgerFrom(answers *datasets.Log) ledger.Ledger {
	if m.ledger != nil {
		return m.ledger
	}
	if answers != nil {
		own := datasets.Holdout{Log: answers}.OfStudents(func(student int) bool { return m.trainedOn(answers.Students[student]) })
		if len(own.Log.Students) == len(m.students) {
			return ledger.Ledger{}.With(own, nil)
		}
	}
	return ledger.OfStudents(m.students)
}

// itemAnswers returns how often a parent, which may be nil, was trained on each item.
func itemAnswers(parent *Model) ledger.ItemAnswers {
	if parent == nil {
		return nil
	}
	answers := parent.Curriculum().Answers
	return func(name string) int {
		if item := parent.vocabulary.Items.Find(name); item != datasets.None && answers != nil {
			return int(answers[item])
		}
		return 0
	}
}

// nothingNew is the report of an update without answers to learn from.
func nothingNew() model.Report {
	undefined := metrics.Score(math.NaN())
	return model.Report{Update: &model.Update{ValidLoss: undefined, ValidAUC: undefined, ParentLoss: undefined, ParentAUC: undefined, Rejected: true}}
}

// withLedger returns a model that predicts as m does. It is m, unless the ledger tells more than m's own.
func (m *Model) withLedger(l ledger.Ledger) (*Model, error) {
	if slices.Equal(l, m.ledger) || m.leaky {
		return m, nil
	}
	f := m.file()
	l.Store(&f.Tensors)
	return fromFile(f)
}
