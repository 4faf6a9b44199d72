package neural

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
)

func TestTheFactorOfTheLogitsFollowsTheEvidence(t *testing.T) {
	for _, c := range []struct {
		answers     int
		truth, want float64
	}{{400_000, 0.92, 0.92}, {400_000, 1, 1}, {400_000, 0, 0.8}, {300, 0.92, 1}} {
		random := rand.New(rand.NewPCG(1, 1))
		probability, correct := []float64{0, 1}, []bool{true, false}
		for range c.answers {
			logit := 1.5 * random.NormFloat64()
			probability, correct = append(probability, model.Logistic(logit)), append(correct, random.Float64() < model.Logistic(c.truth*logit))
		}
		if got := logitFactor(probability, correct); !(math.Abs(got-c.want) < 0.01) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
