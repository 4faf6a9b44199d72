// Package online turns a rule for following one student into both a model.Tracer
// and bulk predictions, so that the two cannot disagree.
package online

import (
	"context"
	"encoding"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Student is a model.Tracer for one question at a time.
type Student interface {
	Predict(model.Question) model.Prediction
	Observe(q model.Question, outcome model.Outcome)
	Mastery(skill int32) float64
	// Reset forgets every answer.
	Reset()
	// Undo is that of model.Undoer.
	Undo(q model.Question, original Student)
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// Tracer returns the model.Tracer of a student. It is a model.AbilityTracer if the student is.
func Tracer(s Student) model.Tracer {
	if abilities, has := s.(model.AbilityTracer); has {
		return abilityTracer{tracer{s}, abilities}
	}
	return tracer{s}
}

type tracer struct{ Student }

type abilityTracer struct {
	tracer
	model.AbilityTracer
}

func (t tracer) student() Student { return t.Student }

// Undo implements model.Undoer.
func (t tracer) Undo(q model.Question, original model.Tracer) {
	t.Student.Undo(q, original.(interface{ student() Student }).student())
}

func (t tracer) Predict(questions []model.Question, into []model.Prediction) {
	for i, q := range questions {
		into[i] = t.Student.Predict(q)
	}
}

func (t tracer) Mastery(skills []int32, into []float64) {
	for i, skill := range skills {
		into[i] = t.Student.Mastery(skill)
	}
}

// Grain is the answers that a thread takes at a time.
const Grain = 2048

// Predict implements model.Model's method by replaying each history.
func Predict[S Student](ctx context.Context, log *datasets.Log, on model.Compute, traits model.Traits, newStudent func() S) (*model.Predictions, error) {
	predictions := model.NewPredictions(log.Len(), traits)
	err := parallel.NewPool[Student](on.Workers()).Each(ctx, parallel.Cut(log.Starts, Grain), func(s int, kept *Student) {
		if *kept == nil {
			*kept = newStudent()
		}
		student := *kept
		Follow(student, log, s, func(a int, q model.Question) { predictions.Set(a, student.Predict(q)) })
	})
	return predictions, err
}

// Follow takes a student through one history from its start. It calls ask for each answer, when the student has observed only earlier bundles.
func Follow(student Student, log *datasets.Log, history int, ask func(answer int, q model.Question)) {
	student.Reset()
	first, end := log.History(history)
	for a := first; a < end; a++ {
		q := model.QuestionAt(log, a)
		ask(a, q)
		if a+1 < end && log.Bundled != nil && log.Bundled[a+1] {
			continue
		}
		for ; first < a; first++ {
			student.Observe(model.QuestionAt(log, first), model.OutcomeAt(log, first))
		}
		student.Observe(q, model.OutcomeAt(log, a))
		first++
	}
}

// WithItems returns the answers of a log that name an item.
func WithItems(log *datasets.Log) *datasets.Log {
	if !slices.Contains(log.Item, datasets.None) {
		return log
	}
	return log.Select(func(_, a int) bool { return log.Item[a] != datasets.None })
}

// TrainedSkills returns the skills that each item first had in training, that of any earlier model included.
func TrainedSkills(job model.Job) [][]int32 {
	if job.Start != nil {
		return job.Start.ItemSkills
	}
	return ItemSkills(job.Train, job.Shape.Items)
}

// ItemSkills returns the skills that each item first has in a log.
func ItemSkills(log *datasets.Log, items int) [][]int32 {
	skills := make([][]int32, items)
	for a, item := range log.Item {
		if item != datasets.None && skills[item] == nil {
			skills[item] = log.SkillsOf(a)
		}
	}
	return skills
}

// ErrNoCommonItem refuses to continue a model whose scale only its items define.
var ErrNoCommonItem error = &model.SettingError{Name: "init", Problem: "has none of the items of this data, so nothing puts the new items on its scale"}
