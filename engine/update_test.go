package engine_test

import (
	"bytes"
	"context"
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

const pupils, answersADay = 60, 10

// days returns the answers of some days of a course. From day 4 on, every other one is to a new item.
func days(first, end int, timed bool) (answers []datasets.Answer) {
	for day := first; day < end; day++ {
		random := rand.New(rand.NewPCG(uint64(day), 3))
		for s := range pupils {
			for n := range answersADay {
				item := random.IntN(20)
				if day >= 4 && n%2 == 1 {
					item += 20
				}
				a := datasets.Answer{
					Student: fmt.Sprint("pupil-", s), Item: fmt.Sprint("q", item), Skills: []string{fmt.Sprint("k", item%4)},
					Correct: random.Float64() < model.Logistic(float64(s%3-1)+float64(item%5-2)),
				}
				if timed {
					a.Time = time.Date(2025, 1, 1+day, 9, n, 1, 0, time.UTC)
				}
				answers = append(answers, a)
			}
		}
	}
	return answers
}

func update(t *testing.T, parent *engine.Model, answers []datasets.Answer, options engine.Options) (*engine.Model, *model.Update) {
	t.Helper()
	options.Init = parent
	m, report, err := engine.Fit(t.Context(), logOf(answers), parent.Settings(), options)
	return must(engine.Decode(encode(t, must(m, err)(t))))(t), report.Update
}

func lossOn(t *testing.T, m *engine.Model, answers, history []datasets.Answer) float64 {
	return float64(must(m.Evaluate(t.Context(), datasets.WithHistory(logOf(history), logOf(answers)), model.Compute{}))(t).LogLoss)
}

func TestAnUpdateHelpsAndNoAnswerCountsTwice(t *testing.T) {
	for _, timed := range []bool{true, false} {
		term := days(0, 4, timed)
		parent := fit(t, quickSettings(t, "lcirt-plus"), term, 1)
		child, _ := update(t, parent, days(4, 5, timed), engine.Options{History: logOf(term), Compute: model.Compute{Threads: 1}})
		alone, _ := update(t, parent, days(4, 5, timed), engine.Options{})
		for _, m := range []*engine.Model{child, alone} {
			later, history := days(5, 8, timed), days(0, 5, timed)
			if before, after := lossOn(t, parent, later, history), lossOn(t, m, later, history); after > before-0.02 {
				t.Errorf("timed %v: the log loss went from %v to %v", timed, before, after)
			}
		}
		whole, _ := update(t, parent, days(0, 5, timed), engine.Options{Compute: model.Compute{Threads: 3}})
		if !bytes.Equal(encode(t, whole), encode(t, child)) {
			t.Errorf("timed %v: the whole log gives another model than its new rows with their history", timed)
		}
		for _, c := range []struct{ first, end, newDays int }{{0, 6, 1}, {4, 6, 1}, {5, 7, 2}, {0, 4, 0}, {3, 5, 0}} {
			m, u := update(t, alone, days(c.first, c.end, timed), engine.Options{})
			if want := c.newDays * pupils * answersADay; u.Answers > want || u.Answers < want-3 || timed && u.Answers != want || u.ValidAnswers > u.Answers {
				t.Errorf("timed %v, days %d to %d: %+v, but %d answers are new", timed, c.first, c.end, u, want)
			}
			if c.newDays == 0 && m.Checksum() != alone.Checksum() {
				t.Error("old answers changed the model")
			}
		}
		if bytes.Contains(encode(t, child), []byte("pupil-")) {
			t.Error("the model holds the students' ids")
		}
	}
}

func TestAnUpdateIsValidatedOnNewAnswersAndNeverEndsWorseOnThem(t *testing.T) {
	for _, name := range []string{"dkt", "dkt-lcirt", "lcirt-plus"} {
		term, valid := days(0, 4, true), days(5, 6, true)
		parent, night := fit(t, quickSettings(t, name), term, 1), days(4, 5, true)
		for _, isWrong := range []bool{false, true} {
			for a := range night {
				night[a].Correct = night[a].Correct != isWrong
			}
			m, u := update(t, parent, night, engine.Options{Valid: logOf(slices.Concat(term, valid))})
			before, after := lossOn(t, parent, valid, term), lossOn(t, m, valid, term)
			if u.ValidAnswers != len(valid) || after > before || math.Abs(float64(u.ParentLoss)-before) > 1e-5 || math.Abs(float64(u.ValidLoss)-after) > 1e-5 {
				t.Errorf("%s: the log loss went from %v to %v, and the report is %+v", name, before, after, u)
			}
			if name == "lcirt-plus" && (u.Rejected != isWrong || (m.Checksum() == parent.Checksum()) != isWrong) {
				t.Errorf("with wrong outcomes %v: %+v", isWrong, u)
			}
		}
	}
}

// lastSaved keeps a checkpoint in memory.
type lastSaved struct {
	last *model.Tensors
}

func (s *lastSaved) Last() *model.Tensors { return s.last }

func (s *lastSaved) Save(state *model.Tensors) error {
	s.last = state
	return nil
}

func TestABrokenUpdateGoesOnBitForBit(t *testing.T) {
	parent := fit(t, quickSettings(t, "dkt"), days(0, 4, true), 1)
	want, _ := update(t, parent, days(0, 6, true), engine.Options{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	saved := &lastSaved{}
	_, _, err := engine.Fit(ctx, logOf(days(0, 6, true)), parent.Settings(), engine.Options{Init: parent, Checkpoints: saved, Progress: func(p model.Progress) {
		if p.Round == 2 {
			stop()
		}
	}})
	if err == nil || saved.last == nil {
		t.Fatal("the fit did not break")
	}
	if got, _ := update(t, parent, days(0, 6, true), engine.Options{Checkpoints: saved}); got.Checksum() != want.Checksum() {
		t.Error("it ends in another model")
	}
}

func TestHistoryIsContextAndIsNeverLearnt(t *testing.T) {
	// In the history everyone is right, and some items occur nowhere else.
	history, data := days(0, 3, true), days(3, 4, true)
	for a := range history {
		if history[a].Correct = true; a%7 == 0 {
			history[a].Item = "only in the history"
		}
	}
	for _, name := range []string{"dkt", "dkt-lcirt", "lcirt-plus", "best-lr"} {
		settings := quickSettings(t, name)
		m, _, err := engine.Fit(t.Context(), logOf(data), settings, engine.Options{History: logOf(history)})
		predictions := must(must(m, err)(t).Predict(t.Context(), datasets.WithHistory(logOf(history), logOf(data)).Log, model.Compute{}))(t)
		var sum float64
		for _, p := range predictions.Probability[3*answersADay:][:answersADay] {
			sum += p
		}
		if sum/answersADay > 0.7 || m.Vocabulary().Items.Find("only in the history") != datasets.None {
			t.Errorf("%s learnt from the history: it expects %v right", name, sum/answersADay)
		}
		if without := fit(t, settings, data, 1); lossOn(t, m, data, history) == lossOn(t, without, data, history) {
			t.Errorf("%s did not read the history", name)
		}
	}
}

func TestAModelThatKnowsOnlyItsStudentsCountsWhatMustBeNew(t *testing.T) {
	parent := engine.WithoutLedger(fit(t, quickSettings(t, "lcirt-plus"), days(0, 4, true), 1))
	parent = must(engine.Decode(encode(t, parent)))(t)
	// Each student's second answer of day 4 is to a new item, so it and all after it are new.
	if _, u := update(t, parent, days(0, 5, true), engine.Options{}); u.Answers != pupils*(answersADay-1) {
		t.Errorf("%+v", u)
	}
	same, report, err := engine.Fit(t.Context(), logOf(days(3, 4, true)), parent.Settings(), engine.Options{Init: parent})
	if must(same, err)(t); report.Update.Answers != 0 || !strings.Contains(report.Notes[0], "knows its students but not their answers") {
		t.Errorf("%+v", report)
	}
	if _, u := update(t, same, days(0, 5, true), engine.Options{}); u.Answers != pupils*answersADay {
		t.Errorf("after one update: %+v", u)
	}
}

func TestAModelThatKnowsOnlyItsStudentsLearnsAtOnceGivenItsAnswers(t *testing.T) {
	for _, timed := range []bool{true, false} {
		term := days(0, 3, timed)
		parent := engine.WithoutLedger(fit(t, quickSettings(t, "dkt"), term, 1))
		if _, u := update(t, parent, days(0, 4, timed), engine.Options{InitAnswers: logOf(term)}); u.Answers != pupils*answersADay {
			t.Errorf("timed %v: %+v", timed, u)
		}
		if _, u := update(t, parent, days(0, 4, timed), engine.Options{InitAnswers: logOf(term[:answersADay])}); u.Answers != 0 {
			t.Errorf("timed %v, with the answers of one student: %+v", timed, u)
		}
	}
}
