package enginetest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// withSide gives answers columns of every kind: with a heavy tail, with blanks, with few categories and with many.
func withSide(answers []datasets.Answer) []datasets.Answer {
	answers = slices.Clone(answers)
	random := rand.New(rand.NewPCG(5, 5))
	for i := range answers {
		a, hints := &answers[i], math.NaN()
		if !a.Correct && random.IntN(2) == 0 {
			hints = float64(random.IntN(4))
		}
		a.Before = []datasets.Value{
			datasets.Category("mode", []string{"quiz", "homework", ""}[random.IntN(3)]),
			datasets.Category("school", fmt.Sprint(random.IntN(300))),
			datasets.Number("hour", float64(random.IntN(24))),
		}
		a.After = []datasets.Value{datasets.Number("seconds", math.Exp(5*random.NormFloat64())), datasets.Number("hints", hints)}
	}
	return answers
}

func withoutSide(answers []datasets.Answer) []datasets.Answer {
	answers = slices.Clone(answers)
	for a := range answers {
		answers[a].Before, answers[a].After = nil, nil
	}
	return answers
}

func (s subject) handlesSideColumns(t *testing.T) {
	if !must(engine.KindNamed(s.Settings().Model))(t).UsesSide() {
		_, _, err := engine.Fit(t.Context(), Log(withSide(s.train)), s.Settings(), engine.Options{})
		if refusal, is := errors.AsType[*model.SettingError](err); !is || !strings.HasPrefix(refusal.Name, "known-") {
			t.Errorf("the model does not use side columns, but got %v", err)
		}
		return
	}
	s.train, s.test = withSide(withBundles(s.train)), withSide(withBundles(s.test))
	s.Model = Fit(t, s.Settings(), s.train, 1)
	s.keepsContract(t)
	t.Run("time taken reveals mastery", func(t *testing.T) { s.gainsFrom(t, timedPractice) })
	t.Run("a mode shifts difficulty", func(t *testing.T) { s.gainsFrom(t, testsInModes) })
	t.Run("a copy of the outcome gains nothing", s.gainsNothingFromOutcome)
	t.Run("item vectors help on new items", s.gainsOnNewItems)
}

// simulate draws 40 answers for each student. newStudent returns what fills in the rest of that student's answer to an item.
func simulate(seed uint64, students, items int, newStudent func(*rand.Rand) func(item int, a *datasets.Answer)) (answers []datasets.Answer) {
	random := rand.New(rand.NewPCG(seed, 6))
	for s := range students {
		answer := newStudent(random)
		for range 40 {
			item := random.IntN(items)
			a := datasets.Answer{Student: fmt.Sprint(seed, "-", s), Item: fmt.Sprint("item ", item), Skills: []string{fmt.Sprint("skill ", item%6)}}
			answer(item, &a)
			answers = append(answers, a)
		}
	}
	return answers
}

// timedPractice has students who master skills one by one. Outcomes show that poorly, but a mastered skill is answered faster.
func timedPractice(seed uint64) []datasets.Answer {
	return simulate(seed, 300, 30, func(random *rand.Rand) func(int, *datasets.Answer) {
		var mastered [6]bool
		for skill := range mastered {
			mastered[skill] = random.Float64() < 0.3
		}
		return func(item int, a *datasets.Answer) {
			chance, seconds := 0.3, 40*math.Exp(0.4*random.NormFloat64())
			if mastered[item%6] {
				chance, seconds = 0.8, seconds/4
			}
			if random.IntN(50) == 0 { // the student walked away
				seconds *= 1000
			}
			a.Correct, a.After = random.Float64() < chance, []datasets.Value{datasets.Number("seconds", seconds)}
			mastered[item%6] = mastered[item%6] || random.Float64() < 0.07
		}
	})
}

// testsInModes has items that are harder in an exam than in practice.
func testsInModes(seed uint64) []datasets.Answer {
	return simulate(seed, 300, 30, func(random *rand.Rand) func(int, *datasets.Answer) {
		ability := random.NormFloat64()
		return func(item int, a *datasets.Answer) {
			mode := random.IntN(3)
			a.Before = []datasets.Value{datasets.Category("mode", []string{"exam", "homework", "practice"}[mode])}
			a.Correct = random.Float64() < model.Logistic(ability-float64(item%5-2)/2+float64(mode-1))
		}
	})
}

// gainsFrom compares fits with and without the side columns of a simulation, and then takes them away from the first.
func (s subject) gainsFrom(t *testing.T, simulation func(seed uint64) []datasets.Answer) {
	train, test := simulation(1), simulation(2)
	m := Fit(t, s.Settings(), train, 1)
	plain, with, lacking := auc(t, Fit(t, s.Settings(), withoutSide(train), 1), test), auc(t, m, test), auc(t, m, withoutSide(test))
	t.Logf("AUC is %.4f without the column, %.4f with it, and %.4f if only training has it", plain, with, lacking)
	if !(with >= plain+0.03 && lacking >= plain-0.02) {
		t.Error("the column should gain 0.03, and its absence lose less than 0.02")
	}
	if m.Vocabulary().Notes(Log(test)) != nil || len(m.Vocabulary().Notes(Log(withoutSide(test)))) != 1 {
		t.Error("there should be a note exactly where the column is missing")
	}
	subject{m, train, withoutSide(test)}.tracerAgrees(t)
}

func (s subject) gainsNothingFromOutcome(t *testing.T) {
	// The engine drops an exact copy, so this one is blurred enough to reach the model.
	withCopy := func(answers []datasets.Answer) []datasets.Answer {
		answers = withoutSide(answers)
		for i, a := range answers {
			score := float64(i%7) / 100
			if a.Correct {
				score++
			}
			answers[i].After = []datasets.Value{datasets.Number("score", score)}
		}
		return answers
	}
	train, test := withoutSide(testsInModes(1)), withoutSide(testsInModes(2))
	plain, with := auc(t, Fit(t, s.Settings(), train, 1), test), auc(t, Fit(t, s.Settings(), withCopy(train), 1), withCopy(test))
	if t.Logf("AUC is %.4f without the copy, and %.4f with it", plain, with); !(with < plain+0.01) {
		t.Error("the copy gains")
	}
}

// gainsOnNewItems has items whose difficulty is one direction among the 48 of their vectors. Training meets half of them.
func (s subject) gainsOnNewItems(t *testing.T) {
	const items, dims = 300, 48
	random, facts, easiness := rand.New(rand.NewPCG(8, 8)), make([][]datasets.Value, 2*items), make([]float64, 2*items)
	for item := range facts {
		for d := range dims {
			x := random.NormFloat64()
			facts[item], easiness[item] = append(facts[item], datasets.Number(fmt.Sprint("v", d), x)), easiness[item]+1.2*x/math.Sqrt(dims)
		}
	}
	draw := func(seed uint64, first int) (answers []datasets.Answer, described *datasets.Log) {
		answers = simulate(seed, 300, items, func(random *rand.Rand) func(int, *datasets.Answer) {
			ability := random.NormFloat64()
			return func(item int, a *datasets.Answer) {
				a.Item, a.Correct = fmt.Sprint("item ", first+item), random.Float64() < model.Logistic(ability+easiness[first+item])
			}
		})
		var b datasets.Builder
		for _, a := range answers {
			b.Add(a)
		}
		for item := first; item < first+items; item++ {
			b.Describe(fmt.Sprint("item ", item), facts[item]...)
		}
		return answers, b.Log()
	}
	train, describedTrain := draw(1, 0)
	test, describedTest := draw(2, items)
	m, _, err := engine.Fit(t.Context(), describedTrain, s.Settings(), engine.Options{Compute: model.Compute{Threads: 1}})
	m = must(engine.Decode(Encode(t, must(m, err)(t))))(t)
	bulk := must(m.Predict(t.Context(), describedTest, model.Compute{}))(t)
	plain, with := auc(t, Fit(t, s.Settings(), train, 1), test), float64(m.Score(bulk, datasets.Holdout{Log: describedTest}).AUC)
	if t.Logf("AUC is %.4f without the vectors, and %.4f with them", plain, with); !(with >= plain+0.03) {
		t.Error("the vectors should gain 0.03")
	}
	tracer := m.NewTracer()
	for a, answer := range test[:40] {
		q := Question(answer)
		q.Before = facts[must(strconv.Atoi(strings.TrimPrefix(q.Item, "item ")))(t)]
		if live := tracer.Predict(q); live.Incomplete || !(math.Abs(live.Probability-bulk.Probability[a]) < 2e-5) {
			t.Fatalf("answer %d: the tracer says %+v, bulk %v", a, live, bulk.Probability[a])
		}
		tracer.Observe(q, answer.Correct)
	}
}
