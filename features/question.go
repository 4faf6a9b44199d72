package features

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
)

// Question is all that is known of an answer before it is given, in a model's own ids.
type Question struct {
	Item   int32   // or datasets.None
	Skills []int32 // ascending; may be empty
	Time   float64 // as in datasets.Log; NaN if unknown
	// Before is the encoded side values that are known before, or nil, which stands for all zeros.
	Before []float32
}

// Outcome is what becomes known with an answer. Only predictions of later bundles may depend on it.
type Outcome struct {
	Correct bool
	// After is the encoded side values that are known after, or nil, which stands for all zeros.
	After []float32
}

// QuestionAt returns the question of one answer of a translated log.
func QuestionAt(log *datasets.Log, answer int) Question {
	q := Question{Item: log.Item[answer], Skills: log.SkillsOf(answer), Time: math.NaN()}
	if log.Time != nil {
		q.Time = log.Time[answer]
	}
	return q
}

// OutcomeAt returns the outcome of one answer of a translated log.
func OutcomeAt(log *datasets.Log, answer int) Outcome {
	return Outcome{Correct: log.Correct[answer]}
}
