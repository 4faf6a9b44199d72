package enginetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// withBundles puts most answers into bundles of a few. One is longer than a network's window.
func withBundles(answers []datasets.Answer) []datasets.Answer {
	answers = slices.Clone(answers)
	random, name := rand.New(rand.NewPCG(4, 4)), ""
	for a := range answers {
		switch {
		case a == 18 || a == 31 || a == 195:
			name = fmt.Sprint("test ", a)
		case a > 18 && a < 23 || a > 31 && a < 36 || a > 195 && a < 240: // where other checks cut
		case random.IntN(3) == 0:
			name = []string{"", "a", "b", "c"}[random.IntN(4)]
		}
		answers[a].Bundle = name
	}
	return answers
}

func (s subject) keepsBundles(t *testing.T) {
	s.train, s.test = withBundles(s.train), withBundles(s.test)
	s.Model = Fit(t, s.Settings(), s.train, 1)
	s.keepsContract(t)
	t.Run("finds nothing in coin flips that agree within bundles", s.findsNothingInBundledNoise)
}

func (s subject) findsNothingInBundledNoise(t *testing.T) {
	coinFlips := func(seed uint64, answers []datasets.Answer) []datasets.Answer {
		answers = slices.Clone(answers)
		random, correct := rand.New(rand.NewPCG(seed, 5)), false
		for a := range answers {
			if a%4 == 0 {
				correct = random.IntN(2) == 0
			}
			answers[a].Bundle, answers[a].Correct, answers[a].Skills = fmt.Sprint(a/4), correct, []string{fmt.Sprint("skill ", a/4%6)}
		}
		return answers
	}
	// Four standard errors of an AUC over these bundles.
	if got := auc(t, Fit(t, s.Settings(), coinFlips(1, s.train), 1), coinFlips(2, s.test)); !(math.Abs(got-0.5) < 0.094) {
		t.Errorf("AUC is %v", got)
	}
}

func auc(t testing.TB, m *engine.Model, answers []datasets.Answer) float64 {
	t.Helper()
	return float64(must(m.Evaluate(t.Context(), datasets.Holdout{Log: Log(answers)}, model.Compute{}))(t).AUC)
}
