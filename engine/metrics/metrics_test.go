package metrics

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
)

func TestSummaryOfACaseWorkedOnPaper(t *testing.T) {
	got := Summarize([]float64{0.8, 0.8, 0.4, 0.2, 0.9}, []bool{true, false, true, false, false}, []bool{true, true, true, true, false})
	for name, pair := range map[string][2]Score{
		"auc":         {got.AUC, 2.5 / 4},
		"accuracy":    {got.Accuracy, 0.5},
		"log loss":    {got.LogLoss, Score(-math.Log(0.8*0.2*0.4*0.8) / 4)},
		"rmse":        {got.RMSE, Score(math.Sqrt((0.04 + 0.64 + 0.36 + 0.04) / 4))},
		"calibration": {got.CalibrationError, (2*0.3 + 0.6 + 0.2) / 4},
		"answers":     {Score(got.Answers), 4},
	} {
		if !(math.Abs(float64(pair[0]-pair[1])) < 1e-12) {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestAUCCountsPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{20, 6000} {
		score, correct := make([]float64, n), make([]bool, n)
		for a := range score {
			score[a] = math.Round(30*random.NormFloat64()) / 7 // ties, signs and both zeros
			if a%3 == 0 {
				score[a] *= 1 + 1e-12*random.Float64() // apart only in float64
			}
			correct[a] = 4*random.NormFloat64() < score[a]
		}
		if got, want := AUC(score, correct), aucByPairs(score, correct); !(math.Abs(float64(got)-want) < 1e-12) {
			t.Errorf("%d answers: AUC is %v, want %v", n, got, want)
		}
		rounded := make([]float32, n)
		for a := range score {
			rounded[a] = float32(score[a])
			score[a] = float64(rounded[a])
		}
		if got, want := AUC(rounded, correct), AUC(score, correct); got != want {
			t.Errorf("%d answers: AUC is %v in float32, want %v", n, got, want)
		}
	}
}

func TestAnUndefinedMetricIsNull(t *testing.T) {
	text, err := json.Marshal(AUC([]float64{0.2, 0.7}, []bool{true, true}))
	if err != nil || string(text) != "null" {
		t.Fatalf("got %s, %v", text, err)
	}
	var back Summary
	if err := json.Unmarshal([]byte(`{"auc":null,"rmse":0.5}`), &back); err != nil || back.AUC.Defined() || back.RMSE != 0.5 {
		t.Errorf("got %+v, %v", back, err)
	}
}
