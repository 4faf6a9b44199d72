package bkt

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
)

func TestBridgeByHand(t *testing.T) {
	b := &Bridge{items: []float64{math.Log(0.1), 0.2, 0.1, -1, 0.2, 0.1, -2, 0.2, 0.1}, shares: make([]float64, bridgeRates), skillItems: [][]int32{{0, 1}}}
	b.shares[5], b.shares[20] = 0.5, 0.5
	tracer, q := b.prepare().NewTracer(), model.Question{Item: 0}
	var first, second, mastery float64
	for _, rate := range []float64{bridgeLearning[5], bridgeLearning[20]} {
		settled := rate / (rate + 0.1)
		right := 0.2 + 0.7*settled // equation 16
		knew := 0.9 * settled / right
		knows := knew*0.9 + (1-knew)*rate
		first, second, mastery = first+right/2, second+right/2*(0.2+0.7*knows), mastery+right/2*(knows+rate/(rate+math.Exp(-1)))/2
	}
	fittest.Near(t, "the first chance", fittest.Ask(tracer, q).Probability, first, 1e-12)
	tracer.Observe(q, model.Outcome{Correct: true})
	fittest.Near(t, "the second chance", fittest.Ask(tracer, q).Probability, second/first, 1e-12)
	fittest.Near(t, "mastery", fittest.Mastery(tracer, 0), mastery/first, 1e-12)
}

func TestBridgeRecoversPlantedParameters(t *testing.T) {
	item := func(i int) []float64 {
		return []float64{0.04 + 0.05*float64(i), 0.1 + 0.02*float64(i), 0.15 - 0.02*float64(i)}
	}
	log := draw(1200, 6, 12, func(random *rand.Rand) func(int) (chain, emission, datasets.Answer) {
		rate := math.Exp(-0.5 - 3*random.Float64())
		return func(i int) (chain, emission, datasets.Answer) {
			x := item(i)
			return chain{rate / (rate + x[0]), rate, x[0]}, emissionOf(x[1], x[2]), datasets.Answer{Item: strconv.Itoa(i)}
		}
	})
	f := fittest.Fit(t, FitBridge, log, BridgeDefaults)
	for i := range 6 {
		fittest.AllNear(t, "item "+strconv.Itoa(i)+", parameter", f.Row(model.PerItem, strconv.Itoa(i)), item(i), 0.04)
	}
	fittest.Near(t, "the mean ability", fittest.Ask(f.NewTracer(), model.Question{}).Ability, -2, 0.15)
	fittest.Near(t, "the log-likelihood", f.LogLikelihood, f.PredictedLikelihood(t), 1e-5)
}

func TestEquilibrium(t *testing.T) {
	x := []float64{0.4, 0.3, 0.1, 0.25, 0.1}
	m := modelOf(x, x)
	table, err := Equilibrium(m)
	fittest.Check(t, err)
	fittest.AllNear(t, "column", table.Row(0, nil), []float64{1, math.Log(0.1), 0.25, 0.1, math.Log(0.3), 0.75, 0.25 + 0.65*0.75}, 1e-12)
	_, right := m.SkillChains()[0].After(200)
	fittest.Near(t, "the chain's own limit", right, table.Row(0, nil)[6], 1e-12)

	x[forget] = 0
	if _, err := Equilibrium(modelOf(x, x)); err == nil || !strings.Contains(err.Error(), "forgetting is 0") {
		t.Errorf("got %v", err)
	}
}
