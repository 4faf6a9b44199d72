package enginetest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Classroom draws students of differing ability on 40 items and 6 skills. Some
// items have two skills or none, and some answers have no item.
func Classroom(seed uint64, students, longest int) []datasets.Answer {
	random := rand.New(rand.NewPCG(seed, 0))
	var answers []datasets.Answer
	for s := range students {
		ability, clock := 1.5*random.NormFloat64(), time.Unix(1_700_000_000, 0)
		length := 1 + random.IntN(longest)
		if s == 0 {
			length = longest
		}
		for step := range length {
			item := random.IntN(40)
			clock = clock.Add(time.Duration(1+random.IntN(5000)) * time.Second)
			logit := ability + min(0.02*float64(step), 1) - float64(item%6-3)/2 - float64(item%5-2)/2
			a := datasets.Answer{
				Student: fmt.Sprint(seed, "-", s), Item: fmt.Sprint("item ", item), Time: clock,
				Skills: []string{fmt.Sprint("skill ", item%6)}, Correct: random.Float64() < model.Logistic(logit),
			}
			switch {
			case item == 39:
				a.Skills = nil
			case item%7 == 0:
				a.Skills = append(a.Skills, fmt.Sprint("skill ", (item+1)%6))
			case random.IntN(50) == 0:
				a.Item = ""
			}
			answers = append(answers, a)
		}
	}
	return answers
}

// Log makes a log of answers.
func Log(answers []datasets.Answer) *datasets.Log {
	var b datasets.Builder
	for _, a := range answers {
		b.Add(a)
	}
	return b.Log()
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Fit fits a model, or ends the test.
func Fit(t testing.TB, settings model.Settings, answers []datasets.Answer, threads int) *engine.Model {
	t.Helper()
	m, _, err := engine.Fit(t.Context(), Log(answers), settings, engine.Options{Compute: model.Compute{Threads: threads}})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Predict predicts answers in bulk, and ends the test unless each has a probability.
func Predict(t testing.TB, m *engine.Model, answers []datasets.Answer) engine.Predictions {
	t.Helper()
	p := must(m.Predict(t.Context(), Log(answers), model.Compute{}))(t)
	for a, probability := range p.Probability {
		if !(probability > 0 && probability < 1) {
			t.Fatalf("answer %d has probability %v", a, probability)
		}
	}
	return p
}

// Encode returns a model's file.
func Encode(t testing.TB, m *engine.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := m.Encode(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// Question returns what is known before an answer.
func Question(a datasets.Answer) engine.Question {
	return engine.Question{Item: a.Item, Skills: a.Skills, Time: a.Time, Untimed: a.Time.IsZero(), Bundle: a.Bundle, Before: a.Before}
}

func observe(tracer *engine.Tracer, a datasets.Answer) {
	tracer.ObserveOutcome(Question(a), engine.Outcome{Correct: a.Correct, After: a.After})
}
