package numeric

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestLogisticRoundsAsTheFormulaDoes(t *testing.T) {
	logits := []float32{0, oddsReach, -oddsReach, math.Nextafter32(oddsReach, 0), math.Nextafter32(-oddsReach, 0), 1e30, -1e30}
	for random := rand.New(rand.NewPCG(1, 1)); len(logits) < 100_000; {
		logits = append(logits, float32(6*random.NormFloat64()))
	}
	for _, logit := range logits {
		if got, want := Logistic(logit), float32(1/(1+math.Exp(-float64(logit)))); got != want {
			t.Fatalf("Logistic(%v) is %v, want %v", logit, got, want)
		}
	}
}
