package model

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
)

// Shape is what a family knows of the vocabulary.
type Shape struct {
	Items, Skills int       // each at least 1
	Side          SideShape // empty unless the Kind uses side columns and training had some

	skillQuestions func() []Question
}

// QuestionOn returns the question that names one skill alone, for a model whose mastery is its prediction of that question.
//
// If the data had only skills or only items, the Vocabulary lets each stand for the other, and does so here.
// A question with no item at all would be unlike any in training, and would give another probability.
func (s Shape) QuestionOn(skill int32) Question {
	if s.skillQuestions == nil {
		return Question{Item: datasets.None, Skills: []int32{skill}, Time: math.NaN()}
	}
	return s.skillQuestions()[skill]
}

// SideShape describes the numbers into which the engine encodes side columns and item facts.
//
// Each number lies within ±SideBound, and is 0 where nothing is known. The Side of a translated log is
// Before columns of such numbers and then After more. QuestionAt and OutcomeAt gather those of one answer.
type SideShape struct {
	Before, After int      // the lengths of Question.Before and Outcome.After
	Names         []string // of the numbers, those known before first
	// Columns is where each side column lies. The rest of Question.Before is item facts.
	Columns []SideSpan
}

// SideBound is the largest size of an encoded side value.
const SideBound = 4

// SideSpan is the numbers First to End-1 of a SideShape, which stand for one column.
// The first is 1 if the data has the column. Otherwise all are 0.
type SideSpan struct{ First, End int }
