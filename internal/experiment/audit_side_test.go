package experiment

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/enginetest"
)

func TestAuditWarnsOfAColumnThatGivesTheOutcomeAway(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		value func(correct bool) datasets.Value
		want  Status
	}{
		"a copy": {func(correct bool) datasets.Value { return datasets.Category("c", fmt.Sprint(correct)) }, Warn},
		"a noisy copy": {func(correct bool) datasets.Value {
			return datasets.Number("c", 3*float64(count(correct))+random.NormFloat64())
		}, Warn},
		"hints": {func(correct bool) datasets.Value {
			return datasets.Number("c", float64(count(!correct)*max(0, random.IntN(8)-5)))
		}, Warn},
		"a weak sign": {func(correct bool) datasets.Value {
			return datasets.Number("c", float64(count(correct))/2+random.NormFloat64())
		}, Pass},
		"an id": {func(bool) datasets.Value { return datasets.Category("c", fmt.Sprint(random.Int())) }, Pass},
	} {
		answers := enginetest.Classroom(1, 100, 60)
		for i, a := range answers {
			answers[i].Before = []datasets.Value{c.value(a.Correct)}
		}
		if got := checkBefore(enginetest.Log(answers)); len(got) != 1 || got[0].Status != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestFlipsCatchWhatABundleOrAnAfterColumnLeaks(t *testing.T) {
	answers := enginetest.Classroom(1, 20, 30)
	for i := range answers {
		answers[i].Bundle, answers[i].After = fmt.Sprint(i/3), []datasets.Value{datasets.Number("seconds", float64(i))}
	}
	log := enginetest.Log(answers)
	for name, c := range map[string]struct {
		read  func(log *datasets.Log, a int) float64
		leaks bool
	}{
		"the last bundle": {func(log *datasets.Log, a int) float64 {
			if start := log.BundleStart(a); !slices.Contains(log.Starts, start) {
				return float64(count(log.Correct[start-1])) + float64(log.Side[0].Numbers[start-1])
			}
			return 0
		}, false},
		"its own bundle": {func(log *datasets.Log, a int) float64 { return float64(count(log.Bundled[a] && log.Correct[a-1])) }, true},
		"its own time":   {func(log *datasets.Log, a int) float64 { return float64(log.Side[0].Numbers[a]) }, true},
	} {
		flips := must(flipLabels(log, 1, func(log *datasets.Log) (predictions []float64, _ error) {
			for a := range log.Len() {
				predictions = append(predictions, c.read(log, a))
			}
			return predictions, nil
		}))(t)
		if (flips.Changed > 0) != c.leaks {
			t.Errorf("reading %s: %+v", name, flips)
		}
	}
}
