package engine

import (
	"context"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/ledger"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/memo"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Evaluation is a model's score on some answers.
type Evaluation struct {
	Repeats *Repeats[metrics.Summary] `json:"repeats,omitempty"` // nil if the answers have none
	// Summary leaves the repeats out, unless the rows were kept as they are on purpose.
	metrics.Summary
	Unseen          int `json:"unseen"`           // scored answers with an id that training never saw
	TrainedStudents int `json:"trained_students"` // students that the model was trained on
}

// Repeats is a score without and with the rows that repeat an earlier answer. See datasets.Repeats.
type Repeats[Score any] struct {
	Without Score  `json:"without"`
	With    Score  `json:"with"`
	Rows    int    `json:"rows"`
	Cause   string `json:"cause"`
	LeftOut bool   `json:"left_out"` // whether the score that this stands beside is Without
}

// NewRepeats puts two scores beside their cause.
func NewRepeats[Score any](found datasets.Repeats, without, with Score) *Repeats[Score] {
	return &Repeats[Score]{without, with, found.Rows, found.Cause, !found.AsIs}
}

// Sentence tells a reader why there are two scores.
func (r *Repeats[Score]) Sentence() string { return "Repeats inflate scores: " + r.Cause + "." }

// Evaluate predicts test.Log and scores the answers that test marks.
func (m *Model) Evaluate(ctx context.Context, test datasets.Holdout, on model.Compute) (Evaluation, error) {
	_, evaluation, err := m.PredictAndScore(ctx, test, on)
	return evaluation, err
}

// PredictAndScore is Evaluate, and returns the predictions too.
func (m *Model) PredictAndScore(ctx context.Context, test datasets.Holdout, on model.Compute) (Predictions, Evaluation, error) {
	predictions, err := m.Predict(ctx, test.Log, on)
	if err != nil {
		return Predictions{}, Evaluation{}, err
	}
	type holdout struct {
		log, whole *datasets.Log
		scored     *bool
		asIs       bool
	}
	key := holdout{test.Log, test.Whole, nil, test.AsIs}
	if len(test.Scored) > 0 {
		key.scored = &test.Scored[0]
	}
	return predictions, m.score(predictions, test, memo.Do(ctx, key, test.Repeats)), nil
}

// Score is Evaluate for predictions already made.
func (m *Model) Score(predictions Predictions, test datasets.Holdout) Evaluation {
	return m.score(predictions, test, test.Repeats())
}

func (m *Model) score(predictions Predictions, test datasets.Holdout, found datasets.Repeats) Evaluation {
	scored := test.Scored
	e := Evaluation{Summary: metrics.Summarize(predictions.Probability, test.Log.Correct, scored)}
	if found.Rows > 0 {
		e.Repeats = NewRepeats(found, metrics.Summarize(predictions.Probability, test.Log.Correct, found.Others), e.Summary)
		if e.Repeats.LeftOut {
			e.Summary, scored = e.Repeats.Without, found.Others
		}
	}
	e.Unseen, e.TrainedStudents = predictions.CountUnseen(scored), m.TrainedStudents(test.Log)
	return e
}

// TrainedStudents counts the students of a log that the model was trained on, by their ids.
func (m *Model) TrainedStudents(log *datasets.Log) (count int) {
	for _, student := range log.Students {
		count += numeric.Bit(m.trainedOn(student))
	}
	return count
}

func (m *Model) trainedOn(student string) bool {
	knows := func(student string) bool {
		_, trained := slices.BinarySearch(m.students, ledger.Hash(student))
		return trained
	}
	return knows(student) || knows(student+".0") // stored models may have a whole number as pandas wrote it
}
