// Package enginetest holds a model to the contract that every model keeps. Call Conform in a test of a model that you register.
package enginetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// subject is a fitted model under the conformance test.
type subject struct {
	*engine.Model
	train, test []datasets.Answer
}

// The first test student has this many answers: several windows and intervals.
const longHistory = 450

// Conform fits the model that the settings name on small simulated logs, a few dozen times, so give it small sizes.
// It checks that a prediction sees no outcome of its own bundle or a later one, that bulk and live predictions agree, that models
// and states are restored, and that the fit is repeatable. A model that uses side columns must gain from them, and cope without.
// A network's mastery must keep the guarantees of MasteryFollowsAnswers.
func Conform(t *testing.T, settings model.Settings) {
	s := newSubject(t, settings)
	s.keepsContract(t)
	t.Run("flags unseen ids", s.flagsUnseen)
	t.Run("finds nothing in shuffled labels", s.findsNothingInNoise)
	t.Run("fits awkward data", s.fitsAwkwardData)
	t.Run("stops when cancelled", s.stopsWhenCancelled)
	t.Run("with bundles", s.keepsBundles)
	t.Run("with side columns", s.handlesSideColumns)
}

// ConformBriefly is the main checks of Conform, with three fits, for further settings of a model that conforms.
func ConformBriefly(t *testing.T, settings model.Settings) { newSubject(t, settings).keepsContract(t) }

func newSubject(t *testing.T, settings model.Settings) subject {
	train := Classroom(1, 150, 70)
	return subject{Fit(t, settings, train, 1), train, slices.Concat(Classroom(2, 1, longHistory), Classroom(3, 60, 70))}
}

// keepsContract is the checks that are repeated with bundles and with side columns.
func (s subject) keepsContract(t *testing.T) {
	t.Run("learns", func(t *testing.T) { Learns(t, s.Model, s.test) })
	t.Run("sees only earlier bundles", s.isCausal)
	t.Run("ignores other students", s.ignoresOtherStudents)
	t.Run("tracer agrees with bulk", s.tracerAgrees)
	t.Run("state is saved and restored", s.restoresState)
	t.Run("mastery follows answers", s.keepsMastery)
	t.Run("takes an answer back", s.undoes)
	t.Run("is saved and loaded", s.reloads)
	t.Run("same seed same bytes", s.repeats)
}

// Learns checks that a model of one Classroom predicts the new students of another far better than chance.
func Learns(t *testing.T, m *engine.Model, test []datasets.Answer) {
	if got := must(m.Evaluate(t.Context(), datasets.Holdout{Log: Log(test)}, model.Compute{}))(t); !(got.AUC > 0.62) || got.TrainedStudents != 0 {
		t.Errorf("got %+v", got)
	}
}

// isCausal changes all that the answers of a bundle must not see: their outcomes and the values known after, and all that follows.
func (s subject) isCausal(t *testing.T) {
	before, log := Predict(t, s.Model, s.test).Probability, Log(s.test)
	for _, cut := range []int{0, 1, 19, 20, 21, 199, 200, 260} {
		first, end := log.BundleStart(cut), cut+1
		for log.BundleStart(end) == first {
			end++
		}
		changed := slices.Clone(s.test)
		for a := first; a < longHistory; a++ {
			other := s.test[a+1]
			changed[a].Correct, changed[a].After = !changed[a].Correct, other.After
			if a >= end {
				changed[a].Item, changed[a].Skills, changed[a].Before = other.Item, other.Skills, other.Before
			}
		}
		if after := Predict(t, s.Model, changed).Probability; !slices.Equal(before[:end], after[:end]) {
			t.Errorf("changing answers from %d on changed a prediction before %d", first, end)
		}
	}
}

// undoes has a tracer try out some question before each real answer.
func (s subject) undoes(t *testing.T) {
	log, _, err := s.Vocabulary().Translate(Log(s.test))
	if err != nil {
		t.Fatal(err)
	}
	original, trying := s.Fitted().NewTracer(), s.Fitted().NewTracer()
	if _, can := trying.(model.Undoer); !can {
		t.Skip("the tracer is no model.Undoer")
	}
	for a := range 200 {
		tried := model.QuestionAt(log, 2*a)
		trying.Observe(tried, model.OutcomeAt(log, 2*a))
		trying.(model.Undoer).Undo(tried, original)
		if !bytes.Equal(must(trying.AppendBinary(nil))(t), must(original.AppendBinary(nil))(t)) {
			t.Fatalf("after %d answers, a try left a trace", a)
		}
		original.Observe(model.QuestionAt(log, a), model.OutcomeAt(log, a))
		trying.Observe(model.QuestionAt(log, a), model.OutcomeAt(log, a))
	}
}

func (s subject) ignoresOtherStudents(t *testing.T) {
	all := Predict(t, s.Model, s.test).Probability
	apart := slices.Concat(Predict(t, s.Model, s.test[:longHistory]).Probability, Predict(t, s.Model, s.test[longHistory:]).Probability)
	if !slices.Equal(all, apart) {
		t.Error("predictions depend on who else is in the log")
	}
}

func (s subject) tracerAgrees(t *testing.T) {
	bulk, log := Predict(t, s.Model, s.test), Log(s.test)
	var students sync.WaitGroup
	for student := range 8 {
		students.Go(func() {
			tracer := s.NewTracer()
			for a := log.Starts[student]; a < log.Starts[student+1]; a++ {
				q := Question(s.test[a])
				alone, among := tracer.Predict(q), tracer.PredictAll([]engine.Question{{Item: "item 3", Bundle: "another"}, q, {}})[1]
				gap := math.Abs(alone.Probability-bulk.Probability[a]) + math.Abs(alone.Probability-among.Probability)
				if bulk.Ability != nil {
					gap += math.Abs(alone.Ability - float64(bulk.Ability[a]))
				}
				if bulk.Difficulty != nil {
					gap += math.Abs(alone.Difficulty - float64(bulk.Difficulty[a]))
				}
				if !(gap < 2e-5) || bulk.Group != nil && alone.Group != int(bulk.Group[a]) {
					t.Errorf("answer %d: the tracer says %+v, bulk %v", a, alone, bulk.Probability[a])
					return
				}
				if mastery, known := tracer.Mastery("skill 2"); !known || !(mastery >= 0 && mastery <= 1) {
					t.Errorf("answer %d: mastery is %v, known %v", a, mastery, known)
					return
				}
				observe(tracer, s.test[a])
			}
		})
	}
	students.Wait()
}

func (s subject) restoresState(t *testing.T) {
	first, second := s.NewTracer(), must(engine.Decode(Encode(t, s.Model)))(t).NewTracer()
	for _, a := range s.test[:33] {
		observe(first, a)
	}
	second.Observe(Question(s.test[50]), true)
	state := must(first.MarshalBinary())(t)
	if err := second.UnmarshalBinary(state); err != nil {
		t.Fatal(err)
	}
	if second.UnmarshalBinary(state[:len(state)-1]) == nil {
		t.Error("a truncated state was accepted")
	}
	for _, a := range s.test[33:70] {
		if got, want := second.Predict(Question(a)), first.Predict(Question(a)); got != want {
			t.Fatalf("restored, the tracer says %+v, want %+v", got, want)
		}
		observe(first, a)
		observe(second, a)
	}
	if !bytes.Equal(must(first.MarshalBinary())(t), must(second.MarshalBinary())(t)) {
		t.Error("the same history gives different states")
	}
	if Fit(t, s.Settings(), s.train[:300], 1).NewTracer().UnmarshalBinary(state) == nil {
		t.Error("another model accepted the state")
	}
	own := must(s.Fitted().NewTracer().AppendBinary(nil))(t)
	if s.Fitted().NewTracer().UnmarshalBinary(append(own, 1)) == nil {
		t.Error("the family accepted a state with a byte too many")
	}
}

func (s subject) reloads(t *testing.T) {
	file := Encode(t, s.Model)
	loaded := must(engine.Decode(file))(t)
	if !slices.Equal(Predict(t, loaded, s.test).Probability, Predict(t, s.Model, s.test).Probability) {
		t.Error("the loaded model predicts differently")
	}
	if !bytes.Equal(Encode(t, loaded), file) {
		t.Error("the loaded model is saved differently")
	}
}

func (s subject) repeats(t *testing.T) {
	if !bytes.Equal(Encode(t, Fit(t, s.Settings(), s.train, 3)), Encode(t, s.Model)) {
		t.Error("three threads give another model than one")
	}
}

func (s subject) flagsUnseen(t *testing.T) {
	answers := []datasets.Answer{
		{Student: "new", Item: "item 1", Skills: []string{"skill 1"}},
		{Student: "new", Item: "novel", Skills: []string{"skill 1"}},
		{Student: "new", Item: "item 1", Skills: []string{"skill 1", "novel"}},
		{Student: "new", Item: "novel", Skills: []string{"novel"}},
		{Student: "new"},
	}
	got, tracer := Predict(t, s.Model, answers), s.NewTracer()
	if want := []bool{false, true, true, true, false}; !slices.Equal(got.Unseen, want) {
		t.Errorf("unseen is %v, want %v", got.Unseen, want)
	}
	for a, answer := range answers {
		live := tracer.Predict(Question(answer))
		if live.Unseen != got.Unseen[a] || !(math.Abs(live.Probability-got.Probability[a]) < 1e-5) || live.Probability == 0.5 {
			t.Errorf("answer %d: the tracer says %+v, bulk %v", a, live, got.Probability[a])
		}
		observe(tracer, answer)
	}
}

func (s subject) findsNothingInNoise(t *testing.T) {
	shuffled := func(answers []datasets.Answer) []datasets.Answer {
		answers = slices.Clone(answers)
		rand.New(rand.NewPCG(7, 7)).Shuffle(len(answers), func(i, j int) {
			answers[i].Correct, answers[j].Correct = answers[j].Correct, answers[i].Correct
		})
		return answers
	}
	m := Fit(t, s.Settings(), shuffled(s.train), 1)
	// Four standard errors of an AUC over these answers.
	if got := must(m.Evaluate(t.Context(), datasets.Holdout{Log: Log(shuffled(s.test))}, model.Compute{}))(t); !(math.Abs(float64(got.AUC)-0.5) < 0.047) {
		t.Errorf("AUC is %v", got.AUC)
	}
}

func (s subject) fitsAwkwardData(t *testing.T) {
	for name, change := range map[string]func(n int, a *datasets.Answer){
		"items only":      func(_ int, a *datasets.Answer) { a.Skills = nil },
		"skills only":     func(_ int, a *datasets.Answer) { a.Item = "" },
		"no times":        func(_ int, a *datasets.Answer) { a.Time = time.Time{} },
		"all right":       func(_ int, a *datasets.Answer) { a.Correct = true },
		"one student":     func(_ int, a *datasets.Answer) { a.Student = "only" },
		"one answer each": func(n int, a *datasets.Answer) { a.Student = fmt.Sprint(n) },
	} {
		t.Run(name, func(t *testing.T) {
			answers := slices.Clone(s.train[:200])
			for n := range answers {
				change(n, &answers[n])
			}
			Predict(t, must(engine.Decode(Encode(t, Fit(t, s.Settings(), answers, 1))))(t), answers)
		})
	}
	Predict(t, Fit(t, s.Settings(), s.train[:1], 1), s.test)
}

func (s subject) stopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := engine.Fit(ctx, Log(s.train), s.Settings(), engine.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
