package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

func TestAskedQuestionsArePredictedAsTheNextAnswerAtTheirTime(t *testing.T) {
	random, start := rand.New(rand.NewPCG(1, 0)), time.Unix(1_700_000_000, 0)
	draw := func(student, hour int) datasets.Answer {
		item := random.IntN(12)
		return datasets.Answer{
			Student: fmt.Sprint("s", student), Item: fmt.Sprint("q", item), Skills: []string{fmt.Sprint("k", item%3)},
			Correct: random.IntN(12) >= item, Time: start.Add(time.Duration(hour) * time.Hour),
			Before: []datasets.Value{datasets.Number("level", float64(item%2))},
		}
	}
	build := func(answers []datasets.Answer) *datasets.Log {
		var b datasets.Builder
		for _, a := range answers {
			b.Add(a)
		}
		return b.Log()
	}
	var history, asked []datasets.Answer
	for n := range 20 * 15 {
		history = append(history, draw(n/15, 10*(n%15)))
	}
	for n := range 6 * 8 { // students 20 to 22 have no answers
		asked = append(asked, draw(17+n/8, 5*random.IntN(50)-10))
	}
	asked[1].Item = "new"
	for range 2500 { // so that workers share a student
		asked = append(asked, asked[random.IntN(8)])
	}
	for _, kind := range engine.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			settings, _ := engine.Defaults(kind.Name)
			if settings.Network != nil {
				settings.Network.Epochs = 1
			}
			m, _, err := engine.Fit(t.Context(), engine.Usable(settings, build(history)), settings, engine.Options{})
			if err != nil {
				t.Fatal(err)
			}
			questions := build(asked)
			got, err := m.Ask(t.Context(), build(history), questions, model.Compute{Threads: 2})
			if err != nil {
				t.Fatal(err)
			}
			for s, student := range questions.Students {
				own := slices.DeleteFunc(slices.Clone(asked), func(a datasets.Answer) bool { return a.Student != student })
				for i := 0; i < len(own); i += 1 + i/8 {
					seen := slices.DeleteFunc(slices.Clone(history), func(a datasets.Answer) bool { return a.Student != student || a.Time.After(own[i].Time) })
					want, err := m.Predict(t.Context(), build(append(seen, own[i])), model.Compute{})
					if err != nil {
						t.Fatal(err)
					}
					if q := questions.Starts[s] + i; !(math.Abs(got.Probability[q]-want.Probability[len(seen)]) < 1e-5) || int(got.Answers[q]) != len(seen) {
						t.Fatalf("%+v: got %v after %d answers, want %v after %d", own[i], got.Probability[q], got.Answers[q], want.Probability[len(seen)], len(seen))
					}
				}
			}
		})
	}
}
