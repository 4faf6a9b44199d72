package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// practice is students who learn five skills as BKT says, and names no items.
func practice(seed uint64, students, length int) (answers []datasets.Answer) {
	random := rand.New(rand.NewPCG(seed, 0))
	for s := range students {
		var known [5]bool
		for range length {
			skill := random.IntN(len(known))
			known[skill] = known[skill] || random.Float64() < 0.05*float64(1+skill)
			answers = append(answers, datasets.Answer{
				Student: fmt.Sprint(seed, "-", s), Skills: []string{fmt.Sprint(skill)}, Correct: known[skill] != (random.Float64() < 0.15),
			})
		}
	}
	return answers
}

// quiz is students who all meet the same items in one order, and names no skills.
func quiz(seed uint64, students, length int) (answers []datasets.Answer) {
	random := rand.New(rand.NewPCG(seed, 0))
	for s := range students {
		ability := random.NormFloat64()
		for item := range length {
			answers = append(answers, datasets.Answer{
				Student: fmt.Sprint(seed, "-", s), Item: fmt.Sprint(item), Correct: random.Float64() < model.Logistic(ability+float64(item%7-2)/2),
			})
		}
	}
	return answers
}

func lossByDefault(t *testing.T, name string, train, test []datasets.Answer) float64 {
	t.Helper()
	m := fit(t, must(engine.Defaults(name))(t), train, 1)
	return float64(must(m.Evaluate(t.Context(), datasets.Holdout{Log: logOf(test)}, model.Compute{Threads: 1}))(t).LogLoss)
}

func TestTheDefaultModelKeepsUpWithBestLROnOneClass(t *testing.T) {
	var sum float64
	for kind, class := range []func(uint64, int, int) []datasets.Answer{practice, quiz, classroom} {
		for i, size := range [][2]int{{20, 12}, {25, 40}, {60, 20}} {
			train, test := class(uint64(1+i), size[0], size[1]), class(9, 200, size[1])
			behind := lossByDefault(t, "lcirt-plus", train, test) - lossByDefault(t, "best-lr", train, test)
			if sum += behind; !(behind <= 0.015) {
				t.Errorf("class %d of size %v: the log loss is %.3f above best-lr's", kind, size, behind)
			}
		}
	}
	if !(sum <= 0) {
		t.Errorf("the log losses are %.3f above best-lr's in all", sum)
	}
}

func TestEveryNetworkBeatsTheBaseRateOnOneClass(t *testing.T) {
	train, test := practice(1, 30, 40), practice(2, 200, 40)
	right := float64(len(slices.DeleteFunc(slices.Clone(test), func(a datasets.Answer) bool { return !a.Correct }))) / float64(len(test))
	base := -right*math.Log(right) - (1-right)*math.Log(1-right)
	for _, name := range []string{"dkt", "dkvmn", "dkt-irt", "dkt-lc", "dkt-lcirt"} {
		if loss := lossByDefault(t, name, train, test); !(loss < base-0.01) {
			t.Errorf("%s has a log loss of %.3f, and the base rate %.3f", name, loss, base)
		}
	}
}

func TestOnlyTheDefaultPatienceWaitsForSteps(t *testing.T) {
	train, valid := logOf(quiz(1, 30, 50)), logOf(quiz(2, 30, 50)) // one step an epoch
	for patience, want := range map[int]int{2: 2, 4: 15, 5: 5} {
		settings := must(engine.Defaults("dkvmn"))(t)
		settings.Network.Patience = patience
		_, report, err := engine.Fit(t.Context(), train, settings, engine.Options{Valid: valid})
		if waited := len(must(report, err)(t).Epochs) - report.BestEpoch; waited != want {
			t.Errorf("a patience of %d waited %d epochs, not %d", patience, waited, want)
		}
	}
}

func TestTheLastFitLeavesValidationScoresHonest(t *testing.T) {
	var twice []datasets.Answer // each answer under two skills, as some exports have it
	for _, a := range quiz(1, 40, 30) {
		for _, half := range []string{"a", "b"} {
			twice = append(twice, datasets.Answer{Student: a.Student, Skills: []string{a.Item + half}, Correct: a.Correct})
		}
	}
	for hasRepeats, answers := range map[bool][]datasets.Answer{false: quiz(1, 40, 30), true: twice} {
		log, settings := logOf(answers), must(engine.Defaults("lcirt-plus"))(t)
		settings.Network.Epochs = 2
		m, report, err := engine.Fit(t.Context(), log, settings, engine.Options{})
		valid := must(engine.Validation(log, settings, engine.Options{}))(t)
		valid.AsIs = true
		now := must(must(m, err)(t).Evaluate(t.Context(), valid, model.Compute{}))(t).LogLoss
		if gain := float64(report.Epochs[report.BestEpoch-1].ValidLoss - now); hasRepeats && math.Abs(gain) > 1e-5 || !hasRepeats && gain < 1e-3 {
			t.Errorf("with repeats: %v; the finished model is %.5f better on the validation answers than its epoch was", hasRepeats, gain)
		}
	}
}

func TestABrokenFitOfOneClassEndsInTheSameModel(t *testing.T) {
	settings, answers, checkpoints := must(engine.Defaults("lcirt-plus"))(t), practice(1, 40, 30), &keptInMemory{}
	for breaks := 0; ; breaks++ {
		ctx, cancel := context.WithCancel(t.Context())
		m, _, err := engine.Fit(ctx, logOf(answers), settings, engine.Options{
			Checkpoints: checkpoints, Compute: model.Compute{Threads: 3}, Progress: func(p model.Progress) {
				if p.Epoch != nil {
					cancel()
				}
			},
		})
		if cancel(); errors.Is(err, context.Canceled) && breaks < 200 {
			continue
		}
		if !bytes.Equal(encode(t, must(m, err)(t)), encode(t, fit(t, settings, answers, 1))) || breaks < 3 {
			t.Errorf("after %d breaks the model differs", breaks)
		}
		return
	}
}
