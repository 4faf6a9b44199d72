package engine_test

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

// classroom draws students of differing ability on 40 items and 6 skills. Some
// items have two skills or none, and some answers have no item.
func classroom(seed uint64, students, longest int) []datasets.Answer {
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

func logOf(answers []datasets.Answer) *datasets.Log {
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

// quickSettings shrinks a network to odd sizes and a short run.
func quickSettings(t testing.TB, name string) model.Settings {
	settings := must(engine.Defaults(name))(t)
	if n := settings.Network; n != nil {
		n.Slots, n.KeyDim, n.ValueDim, n.Hidden = min(n.Slots, 5), min(n.KeyDim, 9), min(n.ValueDim, 19), 17
		n.Epochs, n.Batch, n.Window, n.Rate = 6, 8, 30, 0.02
	}
	return settings
}

func fit(t testing.TB, settings model.Settings, answers []datasets.Answer, threads int) *engine.Model {
	t.Helper()
	m, _, err := engine.Fit(t.Context(), logOf(answers), settings, engine.Options{Compute: model.Compute{Threads: threads}})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func predict(t testing.TB, m *engine.Model, answers []datasets.Answer) engine.Predictions {
	t.Helper()
	p := must(m.Predict(t.Context(), logOf(answers), model.Compute{}))(t)
	for a, probability := range p.Probability {
		if !(probability > 0 && probability < 1) {
			t.Fatalf("answer %d has probability %v", a, probability)
		}
	}
	return p
}

func encode(t testing.TB, m *engine.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := m.Encode(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func questionOf(a datasets.Answer) engine.Question {
	return engine.Question{Item: a.Item, Skills: a.Skills, Time: a.Time}
}

// subject is a fitted model under the conformance test.
type subject struct {
	*engine.Model
	train, test []datasets.Answer
}

// The first test student has this many answers: several windows and intervals.
const longHistory = 450

// TestConformance holds every row of the table of models to the same contract.
func TestConformance(t *testing.T) {
	train, test := classroom(1, 150, 70), classroom(2, 1, longHistory)
	test = append(test, classroom(3, 60, 70)...)
	for _, kind := range engine.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			s := subject{fit(t, quickSettings(t, kind.Name), train, 1), train, test}
			t.Run("learns", s.learns)
			t.Run("sees only earlier answers", s.isCausal)
			t.Run("ignores other students", s.ignoresOtherStudents)
			t.Run("tracer agrees with bulk", s.tracerAgrees)
			t.Run("state is saved and restored", s.restoresState)
			t.Run("takes an answer back", s.undoes)
			t.Run("is saved and loaded", s.reloads)
			t.Run("same seed same bytes", s.repeats)
			t.Run("flags unseen ids", s.flagsUnseen)
			t.Run("finds nothing in shuffled labels", s.findsNothingInNoise)
			t.Run("fits awkward data", s.fitsAwkwardData)
			t.Run("stops when cancelled", s.stopsWhenCancelled)
		})
	}
}

func (s subject) learns(t *testing.T) {
	if got := must(s.Evaluate(t.Context(), datasets.Holdout{Log: logOf(s.test)}, model.Compute{}))(t); !(got.AUC > 0.62) || got.TrainedStudents != 0 {
		t.Errorf("got %+v", got)
	}
}

func (s subject) isCausal(t *testing.T) {
	before := predict(t, s.Model, s.test).Probability
	for _, from := range []int{0, 1, 19, 20, 21, 199, 200, 260} {
		changed := slices.Clone(s.test)
		for a := from; a < longHistory; a++ {
			changed[a].Correct = !changed[a].Correct
			if a > from {
				changed[a].Item, changed[a].Skills = s.test[a-1].Item, s.test[a-1].Skills
			}
		}
		if after := predict(t, s.Model, changed).Probability; !slices.Equal(before[:from+1], after[:from+1]) {
			t.Errorf("changing answers from %d on changed a prediction up to it", from)
		}
	}
}

// undoes has a tracer try out some question before each real answer.
func (s subject) undoes(t *testing.T) {
	log, _, err := s.Vocabulary().Translate(logOf(s.test))
	if err != nil {
		t.Fatal(err)
	}
	original, trying := s.Fitted().NewTracer(), s.Fitted().NewTracer()
	for a := range 200 {
		tried := model.QuestionAt(log, 2*a)
		trying.Observe(tried, model.Outcome{Correct: a%3 == 0})
		trying.(model.Undoer).Undo(tried, original)
		if !bytes.Equal(must(trying.AppendBinary(nil))(t), must(original.AppendBinary(nil))(t)) {
			t.Fatalf("after %d answers, a try left a trace", a)
		}
		original.Observe(model.QuestionAt(log, a), model.OutcomeAt(log, a))
		trying.Observe(model.QuestionAt(log, a), model.OutcomeAt(log, a))
	}
}

func (s subject) ignoresOtherStudents(t *testing.T) {
	all := predict(t, s.Model, s.test).Probability
	apart := slices.Concat(predict(t, s.Model, s.test[:longHistory]).Probability, predict(t, s.Model, s.test[longHistory:]).Probability)
	if !slices.Equal(all, apart) {
		t.Error("predictions depend on who else is in the log")
	}
}

func (s subject) tracerAgrees(t *testing.T) {
	bulk, log := predict(t, s.Model, s.test), logOf(s.test)
	var students sync.WaitGroup
	for student := range 8 {
		students.Go(func() {
			tracer := s.NewTracer()
			for a := log.Starts[student]; a < log.Starts[student+1]; a++ {
				q := questionOf(s.test[a])
				alone, among := tracer.Predict(q), tracer.PredictAll([]engine.Question{{Item: "item 3"}, q, {}})[1]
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
				tracer.Observe(q, s.test[a].Correct)
			}
		})
	}
	students.Wait()
}

func (s subject) restoresState(t *testing.T) {
	first, second := s.NewTracer(), must(engine.Decode(encode(t, s.Model)))(t).NewTracer()
	for _, a := range s.test[:33] {
		first.Observe(questionOf(a), a.Correct)
	}
	second.Observe(questionOf(s.test[50]), true)
	state := must(first.MarshalBinary())(t)
	if err := second.UnmarshalBinary(state); err != nil {
		t.Fatal(err)
	}
	if second.UnmarshalBinary(state[:len(state)-1]) == nil {
		t.Error("a truncated state was accepted")
	}
	for _, a := range s.test[33:70] {
		if got, want := second.Predict(questionOf(a)), first.Predict(questionOf(a)); got != want {
			t.Fatalf("restored, the tracer says %+v, want %+v", got, want)
		}
		first.Observe(questionOf(a), a.Correct)
		second.Observe(questionOf(a), a.Correct)
	}
	if !bytes.Equal(must(first.MarshalBinary())(t), must(second.MarshalBinary())(t)) {
		t.Error("the same history gives different states")
	}
	if fit(t, s.Settings(), s.train[:300], 1).NewTracer().UnmarshalBinary(state) == nil {
		t.Error("another model accepted the state")
	}
	own := must(s.Fitted().NewTracer().AppendBinary(nil))(t)
	if s.Fitted().NewTracer().UnmarshalBinary(append(own, 1)) == nil {
		t.Error("the family accepted a state with a byte too many")
	}
}

func (s subject) reloads(t *testing.T) {
	file := encode(t, s.Model)
	loaded := must(engine.Decode(file))(t)
	if !slices.Equal(predict(t, loaded, s.test).Probability, predict(t, s.Model, s.test).Probability) {
		t.Error("the loaded model predicts differently")
	}
	if !bytes.Equal(encode(t, loaded), file) {
		t.Error("the loaded model is saved differently")
	}
}

func (s subject) repeats(t *testing.T) {
	if !bytes.Equal(encode(t, fit(t, s.Settings(), s.train, 3)), encode(t, s.Model)) {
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
	got, tracer := predict(t, s.Model, answers), s.NewTracer()
	if want := []bool{false, true, true, true, false}; !slices.Equal(got.Unseen, want) {
		t.Errorf("unseen is %v, want %v", got.Unseen, want)
	}
	for a, answer := range answers {
		live := tracer.Predict(questionOf(answer))
		if live.Unseen != got.Unseen[a] || !(math.Abs(live.Probability-got.Probability[a]) < 1e-5) || live.Probability == 0.5 {
			t.Errorf("answer %d: the tracer says %+v, bulk %v", a, live, got.Probability[a])
		}
		tracer.Observe(questionOf(answer), answer.Correct)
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
	m := fit(t, s.Settings(), shuffled(s.train), 1)
	// Four standard errors of an AUC over these answers.
	if got := must(m.Evaluate(t.Context(), datasets.Holdout{Log: logOf(shuffled(s.test))}, model.Compute{}))(t); !(math.Abs(float64(got.AUC)-0.5) < 0.047) {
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
			predict(t, must(engine.Decode(encode(t, fit(t, s.Settings(), answers, 1))))(t), answers)
		})
	}
	predict(t, fit(t, s.Settings(), s.train[:1], 1), s.test)
}

func (s subject) stopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := engine.Fit(ctx, logOf(s.train), s.Settings(), engine.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
