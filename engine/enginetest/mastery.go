package enginetest

import (
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// MasteryFollowsAnswers gives a student's tracer some answers, and checks the guarantees of a network's mastery at each.
// A right answer raises its skills and lowers none, a wrong one does the opposite, each skill that was asked moves
// further than any other, and time away raises none.
func MasteryFollowsAnswers(t testing.TB, student *engine.Tracer, answers []datasets.Answer) {
	t.Helper()
	for n, a := range answers {
		last, before := student.MasteriesAt(nil, time.Time{}), student.MasteriesAt(nil, a.Time)
		observe(student, a)
		after, later := student.MasteriesAt(nil, a.Time), student.MasteriesAt(nil, a.Time.AddDate(0, 1, 0))
		sign, leastAsked, mostOther := -1.0, math.Inf(1), 0.0
		if a.Correct {
			sign = 1
		}
		for skill := range after {
			move := sign * (after[skill] - before[skill])
			if !(move >= 0 && before[skill] <= last[skill] && later[skill] <= after[skill] && later[skill] > 0 && after[skill] < 1) {
				t.Fatalf("answer %d, right %v: %s goes from %v to %v by then, to %v with it, and to %v in a month", n, a.Correct, skill, last[skill], before[skill], after[skill], later[skill])
			}
			if slices.Contains(a.Skills, skill) { // against its last reading too, whatever has faded since
				leastAsked = min(leastAsked, move, sign*(after[skill]-last[skill]))
			} else {
				mostOther = max(mostOther, move)
			}
		}
		if !(leastAsked > mostOther) {
			t.Fatalf("answer %d, right %v: a skill that was asked moves by %v, and another by %v", n, a.Correct, leastAsked, mostOther)
		}
	}
}

func (s subject) keepsMastery(t *testing.T) {
	if !s.NewStudent().MasteryAfter(model.Question{Item: datasets.None}, true, nil) {
		t.Skip("mastery is the model's own")
	}
	for _, outcomes := range []func(n int) bool{
		func(n int) bool { return s.test[n].Correct },
		func(n int) bool { return n < longHistory-50 },
		func(n int) bool { return n >= longHistory-50 },
	} {
		answers := slices.Clone(s.test[:longHistory])
		for n := range answers {
			answers[n].Correct = outcomes(n)
		}
		MasteryFollowsAnswers(t, s.NewTracer(), answers)
	}

	student, restored := s.NewTracer(), must(engine.Decode(Encode(t, s.Model)))(t).NewTracer()
	for _, a := range s.test[:60] {
		observe(student, a)
	}
	if err := restored.UnmarshalBinary(must(student.MarshalBinary())(t)); err != nil || !restored.LastTime().Equal(s.test[59].Time) {
		t.Fatalf("restored, the last answer is at %v: %v", restored.LastTime(), err)
	}
	later := student.LastTime().AddDate(0, 1, 0)
	if got, want := restored.MasteriesAt(nil, later), student.MasteriesAt(nil, later); !maps.Equal(got, want) {
		t.Errorf("restored, mastery is %v, want %v", got, want)
	}
	now, _ := student.Mastery("skill 2")
	if faded, _ := student.MasteryAt("skill 2", later); !(faded < now) {
		t.Errorf("in a month, mastery goes from %v to %v", now, faded)
	}
}
