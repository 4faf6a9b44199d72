package model

import (
	"encoding"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/features"
)

// Question is all that is known of an answer before it is given, in a model's own ids.
type Question = features.Question

// Outcome is what becomes known with an answer.
type Outcome = features.Outcome

// QuestionAt returns the question of one answer of a translated log.
func QuestionAt(log *datasets.Log, answer int) Question { return features.QuestionAt(log, answer) }

// OutcomeAt returns the outcome of one answer of a translated log.
func OutcomeAt(log *datasets.Log, answer int) Outcome { return features.OutcomeAt(log, answer) }

// Tracer follows one student, answer by answer, and agrees with Model.Predict on a log without bundles.
// It needs no notion of them: engine.Tracer holds the answers of an open bundle back.
// One goroutine uses it at a time; a model may have any number.
type Tracer interface {
	// Predict fills into[i] as if questions[i] were asked next. It changes nothing.
	Predict(questions []Question, into []Prediction)
	// Observe adds an answer to the student's history.
	Observe(q Question, outcome Outcome)
	// Mastery fills into[i] with the student's mastery of skills[i], from 0 to 1.
	Mastery(skills []int32, into []float64)

	// The state's bytes depend only on the answers observed. UnmarshalBinary
	// replaces the state; on damaged bytes it returns an error and changes nothing.
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}
