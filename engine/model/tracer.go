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
	// For a network, or a model that reads side columns, a Student puts a fitted reading in its place.
	Mastery(skills []int32, into []float64)

	// The state's bytes depend only on the answers observed. UnmarshalBinary
	// replaces the state; on damaged bytes it returns an error and changes nothing.
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// Student is a family's Tracer as the engine hands it out: with a clock, and with the mastery that users see.
// Its Mastery is as of the last answer. Times are in seconds, as in a Question.
type Student interface {
	Tracer
	Undoer
	Resetter
	Replayer

	// LastTime returns the latest time of an answer, or NaN if none had one.
	LastTime() float64
	// MasteryAt is Mastery as of a later time, with no answer until then. NaN, or an earlier time, stands for LastTime.
	MasteryAt(skills []int32, at float64, into []float64)
	// MasteryAfter fills into[i] with the mastery that q.Skills[i] would have right after that answer, and changes nothing.
	// It reports false if the model has no faster way to that than Observe and Undo on a copy.
	MasteryAfter(q Question, correct bool, into []float64) bool
}
