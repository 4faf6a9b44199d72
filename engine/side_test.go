package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// changed returns a classroom with a change to each answer.
func changed(seed uint64, students int, change func(*rand.Rand, *datasets.Answer)) []datasets.Answer {
	answers, random := classroom(seed, students, 70), rand.New(rand.NewPCG(seed, 9))
	for a := range answers {
		change(random, &answers[a])
	}
	return answers
}

func aucOf(t *testing.T, m *engine.Model, answers []datasets.Answer) float64 {
	t.Helper()
	return float64(must(m.Evaluate(t.Context(), datasets.Holdout{Log: logOf(answers)}, model.Compute{}))(t).AUC)
}

func withMode(random *rand.Rand, a *datasets.Answer) {
	a.Before = []datasets.Value{datasets.Category("mode", fmt.Sprint("m", random.IntN(3)))}
	a.After = []datasets.Value{datasets.Number("seconds", random.ExpFloat64())}
}

func TestThousandsOfCategoriesHelpIfTheyMatterAndDoNoHarmIfNot(t *testing.T) {
	settings := quickSettings(t, "best-lr")
	for name, c := range map[string]struct {
		matters   bool
		leastGain float64
	}{"they matter": {true, 0.03}, "noise": {false, -0.003}} {
		draw := func(random *rand.Rand, a *datasets.Answer) {
			page := random.IntN(2000)
			if a.Before = []datasets.Value{datasets.Category("page", fmt.Sprint("p", page))}; c.matters && random.IntN(2) == 0 {
				a.Correct = page%2 == 0
			}
		}
		train, test := changed(1, 1000, draw), changed(2, 200, draw)
		plain := slices.Clone(train)
		for a := range plain {
			plain[a].Before = nil
		}
		if gain := aucOf(t, fit(t, settings, train, 1), test) - aucOf(t, fit(t, settings, plain, 1), test); !(gain > c.leastGain) {
			t.Errorf("%s: the gain is %.4f", name, gain)
		}
	}
}

func TestAColumnThatTellsNothingIsLeftOutWithANote(t *testing.T) {
	settings, train := quickSettings(t, "best-lr"), changed(1, 30, func(_ *rand.Rand, a *datasets.Answer) {
		a.Before = []datasets.Value{datasets.Number("year", 2026), datasets.Number("empty", math.NaN())}
		a.After = []datasets.Value{datasets.Category("result", fmt.Sprint(a.Correct))}
	})
	m, report, err := engine.Fit(t.Context(), logOf(train), settings, engine.Options{})
	if !bytes.Equal(encode(t, must(m, err)(t)), encode(t, fit(t, settings, classroom(1, 30, 70), 1))) || len(report.Notes) != 3 {
		t.Errorf("the model is not that without the columns, or the notes are not three: %q", report.Notes)
	}
}

func TestOnlyNamedColumnsAreRefused(t *testing.T) {
	settings, log := quickSettings(t, "pfa"), logOf(changed(1, 30, withMode))
	plain := encode(t, fit(t, settings, classroom(1, 30, 70), 1))
	byDefault := *log
	byDefault.Side = slices.Clone(log.Side)
	for i := range byDefault.Side {
		byDefault.Side[i].Default = true
	}
	for _, log := range []*datasets.Log{&byDefault, engine.Usable(settings, log)} {
		if m, _, err := engine.Fit(t.Context(), log, settings, engine.Options{}); !bytes.Equal(encode(t, must(m, err)(t)), plain) {
			t.Error("the columns changed the model")
		}
	}
	var b datasets.Builder
	b.Add(datasets.Answer{Student: "s", Item: "q"})
	b.Describe("q", datasets.Number("words", 12))
	for name, log := range map[string]*datasets.Log{"known-before": log, "items-file": b.Log()} {
		_, _, err := engine.Fit(t.Context(), log, settings, engine.Options{})
		if refusal, is := errors.AsType[*model.SettingError](err); !is || refusal.Name != name {
			t.Errorf("got %v, want a refusal of %s", err, name)
		}
	}
}

func TestLaterColumnsAreReadAsInTraining(t *testing.T) {
	m := fit(t, quickSettings(t, "best-lr"), changed(1, 30, withMode), 1)
	one := func(before, after []datasets.Value) *datasets.Log {
		return logOf([]datasets.Answer{{Student: "s", Item: "item 1", Before: before, After: after}})
	}
	chance := func(log *datasets.Log) float64 {
		return must(m.Predict(t.Context(), log, model.Compute{}))(t).Probability[0]
	}
	mode := []datasets.Value{datasets.Category("mode", "m1")}
	if chance(one(mode, nil)) == chance(one(nil, nil)) || chance(one(nil, mode)) != chance(one(nil, nil)) {
		t.Error("the mode should count where it is known before, and only there")
	}
	if _, err := m.Predict(t.Context(), one(nil, []datasets.Value{datasets.Category("seconds", "0:42")}), model.Compute{}); err == nil || !strings.Contains(err.Error(), `"0:42"`) {
		t.Errorf("text for a number gave %v", err)
	}
	tracer, q := m.NewTracer(), engine.Question{Item: "item 1", Before: mode}
	if tracer.Predict(q).Incomplete || !tracer.Predict(engine.Question{Item: "item 1"}).Incomplete || !tracer.ObserveOutcome(q, engine.Outcome{}) ||
		tracer.ObserveOutcome(q, engine.Outcome{After: []datasets.Value{datasets.Number("seconds", 1e38)}}) {
		t.Error("exactly what lacks a column should be incomplete")
	}
}

func TestAnOpenBundleIsHiddenOnlyFromItself(t *testing.T) {
	m := fit(t, quickSettings(t, "pfa"), classroom(1, 60, 70), 1)
	alone := engine.Question{Skills: []string{"skill 1"}, Time: time.Unix(1e9, 0)}
	bundled, next := alone, alone
	bundled.Bundle, next.Bundle = "monday", "tuesday"
	plain, student := m.NewTracer(), m.NewTracer()
	first := plain.Predict(alone)
	for range 3 {
		plain.Observe(alone, true)
		student.Observe(bundled, true)
		later := plain.Predict(alone)
		if got := student.PredictAll([]engine.Question{next, bundled, alone}); !slices.Equal(got, []engine.Prediction{later, first, later}) || later == first {
			t.Fatalf("got %v, want %v within the bundle and %v after it", got, first, later)
		}
	}
	got, _ := student.Mastery("skill 1")
	if want, _ := plain.Mastery("skill 1"); got != want {
		t.Errorf("mastery is %v, want %v", got, want)
	}
	plain.Observe(alone, false)
	student.Observe(alone, false)
	if !bytes.Equal(must(student.MarshalBinary())(t), must(plain.MarshalBinary())(t)) {
		t.Error("a bundle that has ended left a trace in the state")
	}
}

func TestColumnsThatOnlyTellAFewStudentsApartDoNoHarm(t *testing.T) {
	settings, habits := quickSettings(t, "best-lr"), map[string][3]float64{}
	withHabits := func(random *rand.Rand, a *datasets.Answer) {
		if _, has := habits[a.Student]; !has {
			habits[a.Student] = [3]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		}
		for i, habit := range habits[a.Student] {
			a.After = append(a.After, datasets.Number(fmt.Sprint("habit ", i), habit+random.NormFloat64()))
		}
	}
	test := changed(2, 200, withHabits)
	with, plain := aucOf(t, fit(t, settings, changed(1, 12, withHabits), 1), test), aucOf(t, fit(t, settings, classroom(1, 12, 70), 1), test)
	if !(with > plain-0.005) {
		t.Errorf("AUC is %.4f with the columns, and %.4f without", with, plain)
	}
}
