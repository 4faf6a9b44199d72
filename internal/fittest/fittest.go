// Package fittest is what the tests of the classical families share.
package fittest

import (
	"context"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Fitter is the Fit of a model.Kind.
type Fitter func(context.Context, model.Job) (model.Model, model.Report, error)

// Job returns the job for a log, and its vocabulary. The settings are made by applying each change in turn.
func Job(t testing.TB, log *datasets.Log, changes ...func(*model.Settings)) (model.Job, *model.Vocabulary) {
	t.Helper()
	job := model.Job{Settings: model.Settings{Seed: model.DefaultSeed}, Progress: func(model.Progress) {}}
	for _, change := range changes {
		change(&job.Settings)
	}
	vocabulary, err := model.NewVocabulary(log)
	Check(t, err)
	job.Train, _, err = vocabulary.Translate(log)
	Check(t, err)
	job.Shape = vocabulary.Shape()
	return job, vocabulary
}

// Fitted is a model with what it was fitted on.
type Fitted struct {
	model.Model
	model.Report
	Job        model.Job
	Vocabulary *model.Vocabulary
}

// Fit fits a log.
func Fit(t testing.TB, fit Fitter, log *datasets.Log, changes ...func(*model.Settings)) (f Fitted) {
	t.Helper()
	f.Job, f.Vocabulary = Job(t, log, changes...)
	var err error
	f.Model, f.Report, err = fit(t.Context(), f.Job)
	Check(t, err)
	return f
}

// Row returns the parameters of the named item or skill, or the first row for the whole model.
func (f Fitted) Row(scope model.Scope, name string) []float64 {
	row := map[model.Scope]int32{model.PerItem: f.Vocabulary.Items.Find(name), model.PerSkill: f.Vocabulary.Skills.Find(name)}[scope]
	for _, table := range f.Model.(model.Parameterized).Parameters() {
		if table.Scope == scope {
			return table.Row(int(row), nil)
		}
	}
	return nil
}

// PredictedLikelihood returns the log-likelihood that the model's predictions give its training answers.
func (f Fitted) PredictedLikelihood(t testing.TB) (sum float64) {
	t.Helper()
	predictions, err := f.Predict(t.Context(), f.Job.Train, model.Compute{})
	Check(t, err)
	for a, p := range predictions.Probability {
		if !f.Job.Train.Correct[a] {
			p = 1 - p
		}
		sum += math.Log(p)
	}
	return sum
}

// Log makes a log from a text for each student, such as "a+ b/x- /x,y+": an item, any skills after a slash, and the outcome.
func Log(histories ...string) *datasets.Log {
	var b datasets.Builder
	for student, history := range histories {
		for word := range strings.FieldsSeq(history) {
			item, skills, _ := strings.Cut(word[:len(word)-1], "/")
			b.Add(datasets.Answer{
				Student: strconv.Itoa(student), Item: item, Correct: strings.HasSuffix(word, "+"),
				Skills: strings.FieldsFunc(skills, func(r rune) bool { return r == ',' }),
			})
		}
	}
	return b.Log()
}

// Ask returns a tracer's prediction for one question.
func Ask(tracer model.Tracer, q model.Question) model.Prediction {
	var answer [1]model.Prediction
	tracer.Predict([]model.Question{q}, answer[:])
	return answer[0]
}

// Mastery returns a tracer's mastery of one skill.
func Mastery(tracer model.Tracer, skill int32) float64 {
	var mastery [1]float64
	tracer.Mastery([]int32{skill}, mastery[:])
	return mastery[0]
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Near fails unless a value is within the tolerance. NaN never is.
func Near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.8g, want %.8g within %g", what, got, want, tolerance)
	}
}

// AllNear is Near for each wanted value.
func AllNear(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		Near(t, what+" "+strconv.Itoa(i), got[i], want[i], tolerance)
	}
}
