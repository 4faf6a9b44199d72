package engine_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
	"github.com/knowtrace/knowtrace/engine/model"
)

// forgetful draws students who practise one of four skills at a sitting, and lose some logits for each e-fold of days away from it.
func forgetful(seed uint64, students int, loss float64) (answers []datasets.Answer) {
	random := rand.New(rand.NewPCG(seed, 1))
	for s := range students {
		ability, clock, last := random.NormFloat64(), time.Unix(1_700_000_000, 0), map[int]time.Time{}
		for range 20 {
			clock = clock.Add(time.Duration(math.Exp(6*random.Float64()) * float64(time.Hour)))
			skill := random.IntN(4)
			for range 3 {
				logit := ability + float64(skill)/2
				if before, met := last[skill]; met {
					logit -= loss * math.Log1p(clock.Sub(before).Hours()/24)
				}
				answers = append(answers, datasets.Answer{
					Student: fmt.Sprint(seed, "-", s), Skills: []string{fmt.Sprint("skill ", skill)}, Time: clock, Correct: random.Float64() < model.Logistic(logit),
				})
				last[skill], clock = clock, clock.Add(time.Minute)
			}
		}
	}
	return answers
}

func briefNetwork(t *testing.T) model.Settings {
	settings := quickSettings(t, "dkt")
	settings.Network.Epochs = 1
	return settings
}

// foretell returns, over the answers that open a sitting, the mean mastery as of then, what it lost since the last answer, and the share right.
func foretell(m *engine.Model, answers []datasets.Answer) (mastery, faded, right float64) {
	var student *engine.Tracer
	for n, a := range answers {
		if n == 0 || a.Student != answers[n-1].Student {
			student = m.NewTracer()
		}
		if share := 3 / float64(len(answers)); n%3 == 0 {
			then, _ := student.MasteryAt(a.Skills[0], a.Time)
			last, _ := student.Mastery(a.Skills[0])
			if mastery, faded = mastery+share*then, faded+share*(last-then); a.Correct {
				right += share
			}
		}
		student.Observe(questionOf(a), a.Correct)
	}
	return mastery, faded, right
}

func TestMasteryFadesAtTheRateOfTheData(t *testing.T) {
	var fades []float64
	for _, loss := range []float64{0, 0.6} {
		mastery, faded, right := foretell(fit(t, briefNetwork(t), forgetful(1, 400, loss), 1), forgetful(2, 400, loss))
		if fades = append(fades, faded); !(math.Abs(mastery-right) < 0.03) {
			t.Errorf("with a loss of %v, mastery is %.3f where %.3f are right", loss, mastery, right)
		}
	}
	if !(fades[0] < 0.01 && fades[1] > 0.025) {
		t.Errorf("between sittings, mastery fades by %.4f where nobody forgets, and by %.4f where all do", fades[0], fades[1])
	}
}

func TestMasteryDoesNotFadeWithoutClockTimes(t *testing.T) {
	answers := forgetful(1, 20, 0.6)
	for n := range answers {
		answers[n].Time = time.Time{}
	}
	if _, faded, _ := foretell(fit(t, briefNetwork(t), answers, 1), forgetful(2, 5, 0.6)); faded != 0 {
		t.Errorf("it fades by %v", faded)
	}
}

func TestANightOfOddAnswersLeavesMasteryAlone(t *testing.T) {
	parent, night, test := fit(t, briefNetwork(t), forgetful(1, 400, 0.6), 1), forgetful(3, 2, 0), forgetful(2, 50, 0.6)
	for n := range night {
		night[n].Correct = true
	}
	night[0].Skills = []string{"new skill"}
	child, _, err := engine.Fit(t.Context(), logOf(night), parent.Settings(), engine.Options{Init: parent})
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := foretell(parent, test)
	if got, _, _ := foretell(child, test); !(math.Abs(got-want) < 0.01) {
		t.Errorf("mean mastery goes from %v to %v", want, got)
	}
	enginetest.MasteryFollowsAnswers(t, child.NewTracer(), night[:60])
}

func TestFormat1ModelsAndStatesGetAMasteryThatFollowsAnswers(t *testing.T) {
	for _, name := range []string{"dkt", "dkvmn", "dkt-irt", "dkt-lc", "dkt-lcirt", "lcirt-plus", "best-lr"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(storedDir, name)
			m := must(engine.Load(path + ".safetensors"))(t)
			var stored storedResults
			if err := json.Unmarshal(must(os.ReadFile(path+".json"))(t), &stored); err != nil {
				t.Fatal(err)
			}
			restored := m.NewTracer()
			if err := restored.UnmarshalBinary(stored.State); err != nil {
				t.Fatal(err)
			}
			again := m.NewTracer()
			if err := again.UnmarshalBinary(must(restored.MarshalBinary())(t)); err != nil {
				t.Fatal(err)
			}
			for _, student := range []*engine.Tracer{m.NewTracer(), restored, again} {
				// It starts from what format 1 called mastery.
				for skill, got := range student.MasteriesAt(nil, time.Time{}) {
					if want := student.Predict(engine.Question{Skills: []string{skill}}).Probability; !(math.Abs(got-want) < 0.025) {
						t.Errorf("the mastery of %s is %v, and was %v", skill, got, want)
					}
				}
				enginetest.MasteryFollowsAnswers(t, student, classroom(4, 1, 200))
			}
			if saved := must(engine.Decode(encode(t, m)))(t); saved.Checksum() != m.Checksum() {
				t.Error("saved again, the model has another checksum, and would refuse its states")
			}
		})
	}
}

func TestTriedMasteryIsThatOfObserving(t *testing.T) {
	m := fit(t, briefNetwork(t), classroom(1, 30, 40), 1)
	log, _, _ := m.Vocabulary().Translate(logOf(classroom(2, 1, 100)))
	student, twin := m.NewStudent(), m.NewStudent()
	for a := range log.Len() {
		q, outcome := model.QuestionAt(log, a), model.OutcomeAt(log, a)
		got, want := make([]float64, len(q.Skills)), make([]float64, len(q.Skills))
		twin.Observe(q, model.Outcome{Correct: !outcome.Correct})
		twin.Undo(q, student)
		twin.Observe(q, outcome)
		twin.Mastery(q.Skills, want)
		if !student.MasteryAfter(q, outcome.Correct, got) || !slices.Equal(got, want) {
			t.Fatalf("answer %d: tried %v, observed %v", a, got, want)
		}
		student.Observe(q, outcome)
	}
}

func TestSkippingMasteryChangesNoPrediction(t *testing.T) {
	answers := classroom(1, 30, 40)
	whole := fit(t, briefNetwork(t), answers, 1)
	skipped, _, err := engine.Fit(t.Context(), logOf(answers), briefNetwork(t), engine.Options{SkipMastery: true})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(predict(t, whole, answers).Probability, predict(t, skipped, answers).Probability) ||
		maps.Equal(whole.NewTracer().MasteriesAt(nil, time.Time{}), skipped.NewTracer().MasteriesAt(nil, time.Time{})) {
		t.Error("the predictions differ, or mastery does not")
	}
	enginetest.MasteryFollowsAnswers(t, skipped.NewTracer(), answers[:40])
}

func TestAQuestionWithoutTimeIsAskedNow(t *testing.T) {
	m, history := fit(t, quickSettings(t, "lcirt-plus"), classroom(1, 30, 40), 1), classroom(2, 1, 30)
	student, monthAgo := m.NewTracer(), time.Now().Add(-30*24*time.Hour-5*time.Minute)
	for _, a := range history {
		a.Time = monthAgo
		student.Observe(questionOf(a), a.Correct)
	}
	plain := engine.Question{Item: "item 2"}
	got, want := student.Predict(plain), student.Predict(engine.Question{Item: "item 2", Time: time.Now()})
	if got != want || got == student.Predict(engine.Question{Item: "item 2", Time: monthAgo}) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if student.Observe(plain, true); student.LastTime().Before(monthAgo.Add(30 * 24 * time.Hour)) {
		t.Errorf("the last answer is at %v", student.LastTime())
	}

	for n := 0; n < len(history); n += 3 {
		history[n].Time = time.Time{}
	}
	bulk, student := predict(t, m, history).Probability, m.NewTracer()
	for n, a := range history {
		if got := student.Predict(questionOf(a)).Probability; !(math.Abs(got-bulk[n]) < 1e-5) {
			t.Fatalf("with blank times, answer %d gets %v live and %v in bulk", n, got, bulk[n])
		}
		student.Observe(questionOf(a), a.Correct)
	}
}
