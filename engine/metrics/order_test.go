package metrics

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRankingSortsAndFindsTies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var ranking Ranking
	for _, n := range []int{0, 1, 50, 10_000, 3000} {
		probability := make([]float64, n)
		for a := range probability {
			probability[a] = []float64{0, 1, random.Float64(), 0.5 + float64(random.IntN(9))*1e-14, random.Float64() * 1e-12}[random.IntN(5)]
		}
		answers, tied := ranking.Sort(probability)
		for i, want := range slices.Sorted(slices.Values(probability)) {
			if probability[answers[i]] != want || tied[i] != (i > 0 && probability[answers[i-1]] == want) {
				t.Fatalf("of %d, place %d has %v, tied %v; want %v", n, i, probability[answers[i]], tied[i], want)
			}
		}
		if slices.Sort(answers); len(slices.Compact(answers)) != n {
			t.Errorf("of %d answers some are lost", n)
		}
	}
}
