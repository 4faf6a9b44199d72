// Package model holds the contracts that every model family implements: Model,
// Tracer, their settings, and the tensors that they are stored as.
//
// A family never sees text ids. Every log and question that reaches it has been
// through its Vocabulary: ids are below the counts in Shape, and an unknown item
// is datasets.None. The set of skills may be empty.
package model

import (
	"context"
	"math"

	"github.com/knowtrace/knowtrace/datasets"
)

// Model is a fitted model. It never changes, and is safe for concurrent use.
type Model interface {
	// Predict gives every answer a probability, from the same student's earlier bundles only: each
	// answer of a bundle is predicted as if it were the first.
	Predict(ctx context.Context, log *datasets.Log, on Compute) (*Predictions, error)
	// NewTracer returns a tracer for a student with no answers yet.
	NewTracer() Tracer
	// Traits says what predictions hold besides a probability.
	Traits() Traits
	// Store adds all that was fitted to a model file.
	Store(*Tensors)
}

// Traits marks the optional parts of a prediction.
type Traits struct {
	Ability    bool // and Information
	Difficulty bool
	Group      bool
}

// Prediction is what a model says before one answer.
type Prediction struct {
	Probability float64 // of a right answer; strictly between 0 and 1
	Ability     float64
	Difficulty  float64
	Information float64 // Fisher information of the answer about Ability
	Group       int
}

// Predictions has an entry for each answer of a log. The columns outside the model's Traits are nil.
type Predictions struct {
	Probability         []float64
	Ability, Difficulty []float32
	Group               []uint8
}

// NewPredictions returns the columns that a model with these traits fills.
func NewPredictions(answers int, traits Traits) *Predictions {
	p := &Predictions{Probability: make([]float64, answers)}
	if traits.Ability {
		p.Ability = make([]float32, answers)
	}
	if traits.Difficulty {
		p.Difficulty = make([]float32, answers)
	}
	if traits.Group {
		p.Group = make([]uint8, answers)
	}
	return p
}

// Set stores the prediction for one answer.
func (p *Predictions) Set(answer int, value Prediction) {
	p.Probability[answer] = value.Probability
	if p.Ability != nil {
		p.Ability[answer] = float32(value.Ability)
	}
	if p.Difficulty != nil {
		p.Difficulty[answer] = float32(value.Difficulty)
	}
	if p.Group != nil {
		p.Group[answer] = uint8(value.Group)
	}
}

// Bound keeps a probability strictly between 0 and 1.
func Bound(p float64) float64 {
	const margin = 1e-12
	// Comparisons, because min and max of floats are slow enough to show in bulk prediction.
	if p < margin {
		return margin
	}
	if p > 1-margin {
		return 1 - margin
	}
	return p
}

// Logistic turns a logit into a bounded probability.
func Logistic(logit float64) float64 { return Bound(1 / (1 + math.Exp(-logit))) }
