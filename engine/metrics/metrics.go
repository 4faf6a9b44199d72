// Package metrics scores predicted probabilities against outcomes.
package metrics

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Score is the value of a metric. An undefined one is NaN, and null in JSON.
type Score float64

// Defined reports whether the metric has a value.
func (s Score) Defined() bool { return !math.IsNaN(float64(s)) }

// MarshalJSON implements json.Marshaler.
func (s Score) MarshalJSON() ([]byte, error) {
	if !s.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(s))
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Score) UnmarshalJSON(text []byte) error {
	*s = Score(math.NaN()) // null leaves it so
	return json.Unmarshal(text, (*float64)(s))
}

// Summary holds every metric of one set of predictions.
type Summary struct {
	Answers  int   `json:"answers"`
	AUC      Score `json:"auc"`
	Accuracy Score `json:"accuracy"` // a probability of 0.5 or more predicts a right answer
	LogLoss  Score `json:"log_loss"`
	RMSE     Score `json:"rmse"`
	// CalibrationError is the gap between mean probability and share of right
	// answers, averaged over the bins of Calibration by their size.
	CalibrationError Score `json:"calibration_error"`
}

// Summarize scores the answers that are marked in scored, or all if it is nil.
func Summarize(probability []float64, correct, scored []bool) Summary {
	probability, correct = Keep(probability, scored), Keep(correct, scored)
	var hits, squares, gap float64
	for a, p := range probability {
		if (p >= 0.5) == correct[a] {
			hits++
		}
		if !correct[a] {
			p = 1 - p
		}
		squares += (1 - p) * (1 - p)
	}
	for _, bin := range Calibration(probability, correct) {
		gap += float64(bin.Answers) * math.Abs(bin.Predicted-bin.Observed)
	}
	n := float64(len(probability))
	return Summary{
		Answers: len(probability), AUC: AUC(probability, correct), Accuracy: Score(hits / n),
		LogLoss: LogLoss(probability, correct), RMSE: Score(math.Sqrt(squares / n)), CalibrationError: Score(gap / n),
	}
}

// LogLoss is the mean of minus the logarithm of the probability that each outcome was given.
func LogLoss(probability []float64, correct []bool) Score {
	loss := 0.0
	for a, p := range probability {
		loss -= math.Log([2]float64{1 - p, p}[numeric.Bit(correct[a])])
	}
	return Score(loss / float64(len(probability)))
}

// LogitLoss is the log loss of predictions given as finite logits, to nine decimals.
func LogitLoss(logits []float32, correct []bool) Score {
	return Score(numeric.Softplus().Sum(logits, correct) / float64(len(logits)))
}

// Keep returns the values that are marked in scored, or all if it is nil.
func Keep[T any](values []T, scored []bool) []T {
	if scored == nil {
		return values
	}
	count := 0
	for _, is := range scored {
		count += numeric.Bit(is)
	}
	kept := slices.Grow([]T(nil), count)
	for a, value := range values {
		if scored[a] {
			kept = append(kept, value)
		}
	}
	return kept
}

// Bin is one point of a calibration curve.
type Bin struct {
	Answers   int     `json:"answers"`
	Predicted float64 `json:"predicted"`
	Observed  float64 `json:"observed"`
}

// Bins is the number of calibration bins. They have equal widths.
const Bins = 10

// BinOf returns the calibration bin of a probability.
func BinOf(p float64) int { return max(0, min(int(p*Bins), Bins-1)) }

// Calibration sorts answers into bins by probability, and returns those in use.
func Calibration(probability []float64, correct []bool) []Bin {
	var sums [Bins]Bin
	for a, p := range probability {
		bin := &sums[BinOf(p)]
		bin.Answers++
		bin.Predicted += p
		if correct[a] {
			bin.Observed++
		}
	}
	var bins []Bin
	for _, sum := range sums {
		if n := float64(sum.Answers); n > 0 {
			bins = append(bins, Bin{sum.Answers, sum.Predicted / n, sum.Observed / n})
		}
	}
	return bins
}
