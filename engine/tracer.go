package engine

import (
	"math"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Question is what a student is asked. Any part may be left empty.
type Question struct {
	Item   string
	Skills []string
	// Time is when it is asked. For a model that was trained with clock times, the zero value means now.
	Time time.Time
	// Untimed says that the time is not known, as of a row with a blank time in a log. No pause is counted before or after it.
	Untimed bool
	// Bundle is shared by questions that follow each other and are all answered before any feedback.
	Bundle string
	// Before is the side columns that are known before. It may hold the facts of an item that the model has none for.
	Before []datasets.Value
}

// Outcome is what becomes known with an answer.
type Outcome struct {
	Correct bool
	After   []datasets.Value // the side columns that are known after
}

// Prediction is what a model says before one answer.
type Prediction struct {
	model.Prediction
	Unseen bool // training never saw the item or one of the skills
	// Incomplete says that the question lacks a side column or an item fact that the model reads, or has text for a number. The model did without it.
	Incomplete bool
}

// Tracer follows one student live. One goroutine uses it at a time; a model may have any number.
type Tracer struct {
	model  *Model
	fitted *student // has observed every answer, those of the open bundle too
	open   bundle
}

// NewTracer returns a tracer for a student with no answers yet.
func (m *Model) NewTracer() *Tracer { return &Tracer{model: m, fitted: m.newStudent()} }

// Model returns the model that the tracer belongs to.
func (t *Tracer) Model() *Model { return t.model }

// Fitted returns the student behind the tracer, which shares its state and works in the Vocabulary's numbers.
// It stands after the open bundle, and is only to be read.
func (t *Tracer) Fitted() model.Student { return t.fitted }

// now is the time of a question that gives none.
func (t *Tracer) now() float64 {
	if !t.model.vocabulary.HasTimes {
		return math.NaN()
	}
	return datasets.Seconds(time.Now())
}

// translate returns a question in the model's own numbers, and a prediction with only its flags set.
func (t *Tracer) translate(q Question, now float64) (model.Question, Prediction) {
	translated, unseen := t.model.vocabulary.Question(q.Item, q.Skills)
	before, complete := t.model.side.Before(q.Item, q.Before)
	translated.Before = before
	switch {
	case q.Untimed:
		translated.Time = math.NaN()
	case q.Time.IsZero():
		translated.Time = now
	default:
		translated.Time = datasets.Seconds(q.Time)
	}
	return translated, Prediction{Unseen: unseen, Incomplete: !complete}
}

// Predict says how the student would do if asked q next. If q is in the bundle of the last answers, it does not see them.
func (t *Tracer) Predict(q Question) Prediction { return t.PredictAll([]Question{q})[0] }

// PredictAll is Predict for many candidates, at far less cost for each.
func (t *Tracer) PredictAll(candidates []Question) []Prediction {
	predictions := make([]Prediction, len(candidates))
	t.predict(t.fitted, false, candidates, predictions)
	if t.open.name != "" {
		t.predict(t.open.before, true, candidates, predictions)
	}
	return predictions
}

// predict fills in the predictions of the candidates that are in the open bundle, or of those that are not.
func (t *Tracer) predict(from model.Tracer, inBundle bool, candidates []Question, predictions []Prediction) {
	questions, now := make([]model.Question, 0, len(candidates)), t.now()
	for i, q := range candidates {
		if t.open.holds(q.Bundle) == inBundle {
			questions = questions[:len(questions)+1]
			questions[len(questions)-1], predictions[i] = t.translate(q, now)
		}
	}
	results := make([]model.Prediction, len(questions))
	from.Predict(questions, results)
	for i, q := range candidates {
		if t.open.holds(q.Bundle) == inBundle {
			predictions[i].Prediction, results = results[0], results[1:]
		}
	}
}

// Observe adds an answer to the student's history.
func (t *Tracer) Observe(q Question, correct bool) { t.ObserveOutcome(q, Outcome{Correct: correct}) }

// ObserveOutcome is Observe with the side columns that are known after. An answer of another bundle, or of none, ends the open one.
// It reports whether the model had to do without a side column or an item fact.
func (t *Tracer) ObserveOutcome(q Question, outcome Outcome) (incomplete bool) {
	question, flags := t.translate(q, t.now())
	after, complete := t.model.side.After(outcome.After)
	next := answer{question, model.Outcome{Correct: outcome.Correct, After: after}}
	t.open.add(q.Bundle, next, t.model.fitted, t.fitted.family)
	t.fitted.Observe(next.question, next.outcome)
	return flags.Incomplete || !complete
}

// LastTime returns the latest time of an answer, or the zero time if none had one.
func (t *Tracer) LastTime() time.Time {
	last := t.fitted.LastTime()
	if math.IsNaN(last) {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(last * 1e6))).UTC()
}

// Mastery returns the student's mastery of a skill as of the last answer, from 0 to 1, and whether
// the model knows that skill. If the training data had no skills, name an item.
// It rests on every answer so far, those of an open bundle too.
func (t *Tracer) Mastery(skill string) (mastery float64, known bool) {
	return t.MasteryAt(skill, time.Time{})
}

// MasteryAt is Mastery as of a later time, with no answer until then. An earlier time stands for LastTime.
func (t *Tracer) MasteryAt(skill string, at time.Time) (mastery float64, known bool) {
	mastery, known = t.MasteriesAt([]string{skill}, at)[skill]
	return mastery, known
}

// MasteriesAt is MasteryAt for many skills, or for all that the model knows if skills is nil. It leaves out those that the model does not know.
func (t *Tracer) MasteriesAt(skills []string, at time.Time) map[string]float64 {
	vocabulary := t.model.vocabulary.Skills
	if skills == nil {
		skills = vocabulary.Names()
	}
	names, ids := make([]string, 0, len(skills)), make([]int32, 0, len(skills))
	for _, name := range skills {
		if id := vocabulary.Find(name); id != datasets.None {
			names, ids = append(names, name), append(ids, id)
		}
	}
	values, byName := make([]float64, len(ids)), make(map[string]float64, len(ids))
	t.fitted.MasteryAt(ids, datasets.Seconds(at), values)
	for i, name := range names {
		byName[name] = values[i]
	}
	return byName
}
