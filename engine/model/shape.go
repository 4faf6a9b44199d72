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
