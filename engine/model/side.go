package model

import (
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
)

// SideShape describes the numbers into which the engine encodes side columns and item facts.
//
// Each number lies within ±SideBound, and is 0 where nothing is known. The Side of a translated log is
// Before columns of such numbers and then After more. QuestionAt and OutcomeAt gather those of one answer.
type SideShape struct {
	Before, After int        // the lengths of Question.Before and Outcome.After
	Names         []string   // of the numbers, those known before first
	Facts         int        // how many of Before, the last ones, are item facts
	Columns       []SideSpan // where each side column lies
}

// SideBound is the largest size of an encoded side value.
const SideBound = 4

// SideSpan is the numbers First to End-1 of a SideShape, which stand for one column.
// The first is 1 if the data has the column. Otherwise all are 0.
type SideSpan struct{ First, End int }

// Hide returns a translated log in which some students lack side columns: a tenth lack all, and a tenth of the others each single one.
// A model that is trained on it copes with data that lacks a column. Item facts stay, since the model keeps them.
func (s SideShape) Hide(log *datasets.Log, seed uint64) *datasets.Log {
	const share = 0.1
	if len(s.Columns) == 0 {
		return log
	}
	hidden, random := *log, rand.New(rand.NewPCG(seed, 12))
	hidden.Side = slices.Clone(log.Side)
	for _, span := range s.Columns {
		for i := span.First; i < span.End; i++ {
			hidden.Side[i].Numbers = slices.Clone(log.Side[i].Numbers)
		}
	}
	for student := range log.Students {
		first, end := log.History(student)
		all := random.Float64() < share
		for _, span := range s.Columns {
			if all || len(s.Columns) > 1 && random.Float64() < share {
				for _, column := range hidden.Side[span.First:span.End] {
					clear(column.Numbers[first:end])
				}
			}
		}
	}
	return &hidden
}

// SideEncoder is the part of a Vocabulary that turns side columns and item facts into numbers. The engine fits it.
type SideEncoder interface {
	Shape() SideShape
	// Check reports a column that cannot be read as it was in training.
	Check(*datasets.Log) error
	// Notes tells of the columns and facts that a log lacks.
	Notes(*datasets.Log) []string
	// Encode returns the Side of the translated log.
	Encode(*datasets.Log) []datasets.SideColumn
	// Before and After encode the values of one live answer, and report whether they had all that the model reads.
	Before(item string, values []datasets.Value) (encoded []float32, complete bool)
	After(values []datasets.Value) (encoded []float32, complete bool)
}
