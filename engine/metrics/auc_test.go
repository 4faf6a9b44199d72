package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

func TestAUCTakesScoresOfAnySpread(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	odd := []float64{math.Inf(-1), -1e300, -1, 0, 5e-324, 1e-300, 1, 1 + 1e-15, 1e39, 1e300, math.Inf(1)}
	for name, draw := range map[string]func() float64{
		"constant":   func() float64 { return 0.5 },
		"extreme":    func() float64 { return odd[random.IntN(len(odd))] },
		"tiny":       func() float64 { return 1e-310 * random.Float64() },
		"heavy tail": func() float64 { return math.Exp(9 * random.NormFloat64()) },
	} {
		for range 50 {
			n, share := 2+random.IntN(200), random.Float64()
			score, correct := make([]float64, n), make([]bool, n)
			for a := range score {
				score[a], correct[a] = draw(), a == 0 || a > 1 && random.Float64() < share
			}
			if got, want := AUC(score, correct), aucByPairs(score, correct); !(math.Abs(float64(got)-want) < 1e-12) {
				t.Fatalf("%s scores: AUC is %v, want %v", name, got, want)
			}
		}
	}
}

func aucByPairs(score []float64, correct []bool) float64 {
	var wins, pairs float64
	for a := range score {
		for b := range score {
			if correct[a] && !correct[b] {
				pairs++
				wins += float64(numeric.Bit(score[a] > score[b])+numeric.Bit(score[a] >= score[b])) / 2
			}
		}
	}
	return wins / pairs
}

func BenchmarkAUC(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	score, correct := make([]float32, 300_000), make([]bool, 300_000)
	for a := range score {
		score[a] = float32(random.NormFloat64())
		correct[a] = random.NormFloat64() < float64(score[a])+0.7
	}
	for b.Loop() {
		AUC(score, correct)
	}
}

func TestLogitLossFollowsItsFormula(t *testing.T) {
	for logit := float32(-20); logit < 20; logit += 0.0071 {
		want := math.Log1p(math.Exp(float64(logit)))
		if got := LogitLoss([]float32{logit, -logit}, []bool{false, true}); !(math.Abs(float64(got)-want) < 5e-10) {
			t.Fatalf("the loss at %v is %v, want %v", logit, got, want)
		}
	}
}
