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
func QuestionAt(log *datasets.Log, answer int) (q Question) {
	q.read(log, answer)
	return q
}

func (q *Question) read(log *datasets.Log, answer int) {
	q.Item, q.Skills, q.Time, q.Before = log.Item[answer], log.SkillsOf(answer), math.NaN(), nil
	if log.Time != nil {
		q.Time = log.Time[answer]
	}
	if log.Side != nil {
		q.Before = sideAt(log, answer, datasets.Before)
	}
}

// OutcomeAt returns the outcome of one answer of a translated log.
func OutcomeAt(log *datasets.Log, answer int) Outcome {
	outcome := Outcome{Correct: log.Correct[answer]}
	if log.Side != nil {
		outcome.After = sideAt(log, answer, datasets.After)
	}
	return outcome
}

func sideAt(log *datasets.Log, answer int, known datasets.Known) (values []float32) {
	for i := range log.Side {
		if column := &log.Side[i]; column.Known == known {
			if values == nil {
				values = make([]float32, 0, len(log.Side)-i)
			}
			values = append(values, column.Numbers[answer])
		}
	}
	return values
}
