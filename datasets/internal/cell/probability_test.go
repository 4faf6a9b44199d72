package cell

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestProbabilitiesAreRoundedAsStrconvRounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	texts := []string{"0.0", "0.5", "0.9999999999999999999", "0.0000000000000000001", "0.5000000000000000555", "0.5000000000000000556"}
	for range 100_000 {
		texts = append(texts, fmt.Sprintf("0.%019d", random.Uint64N(1e19)>>random.IntN(60))[:3+random.IntN(19)], fmt.Sprint(0.01+0.98*random.Float64()))
	}
	for _, text := range texts {
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := Probability(text); !ok || got != want {
			t.Fatalf("%s is %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{"", "0.", "1.5", "0.5e-3", "0.-1", "0.12345678901234567890"} {
		if _, ok := Probability(text); ok {
			t.Errorf("%q is taken", text)
		}
	}
}
