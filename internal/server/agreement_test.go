package server

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/tutor"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// A network sums in another order for one answer than for a window.
const rounding = 1e-5

func near(a, b float64) bool { return math.Abs(a-b) <= rounding }

// TestNumbersAreThoseOfTheCommands follows a student call by call, so that every bundle spans calls.
func TestNumbersAreThoseOfTheCommands(t *testing.T) {
	history := classroom(7, 1, 40)
	history[10].Item, history[20].Skills = "new item", []string{"new skill"}
	log := enginetest.Log(history)
	for _, kind := range engine.Names() {
		t.Run(kind, func(t *testing.T) {
			m := small(t, kind)
			s, want := newServer(m), enginetest.Predict(t, m, history)
			var stepwise []byte
			for i, a := range history {
				reply := call(t, s, object{"state": stepwise, "answers": answersOf(history[max(0, i-1):i]...), "ask": []object{questionOf(a)}})
				if got := reply.Predictions[0]; !near(got.Probability, want.Probability[i]) || got.Unseen != want.Unseen[i] || got.Incomplete {
					t.Fatalf("answer %d: got %+v, and predict gives %v", i, got, want.Probability[i])
				}
				stepwise = reply.State
			}
			stepwise = call(t, s, object{"state": stepwise, "answers": answersOf(history[len(history)-1])}).State
			backward := slices.Clone(history)
			slices.Reverse(backward)
			if atOnce := call(t, s, object{"answers": answersOf(backward...)}).State; !slices.Equal(atOnce, stepwise) {
				t.Error("the history in one call, backward, gives another state")
			}
			var inBulk []byte
			if err := (tutor.States{Model: m}).Each(t.Context(), log, func(saved tutor.Saved) error { inBulk = saved.State; return nil }); err != nil {
				t.Fatal(err)
			}
			for _, state := range [][]byte{stepwise, inBulk} {
				for _, at := range []time.Time{{}, history[len(history)-1].Time.AddDate(0, 2, 0)} {
					agreesWithTrace(t, s, m, log, state, at)
					for _, policy := range []tutor.Policy{tutor.Tutor, tutor.Gain} {
						agreesWithRecommend(t, s, m, log, state, at, policy)
					}
				}
			}
		})
	}
}

func withTime(request object, at time.Time) object {
	if !at.IsZero() {
		request["at"] = at
	}
	return request
}

func agreesWithTrace(t *testing.T, s *Server, m *engine.Model, log *datasets.Log, state []byte, at time.Time) {
	t.Helper()
	readings := 0
	err := tutor.Trace{Model: m, At: at}.Each(t.Context(), log, func(r tutor.Reading) error {
		skill := m.Vocabulary().Skills.Name(r.Skill)
		reply := call(t, s, withTime(object{"state": state, "mastery": true, "ask": []object{{"skills": skill}}}, at))
		if readings++; !near(reply.Mastery[skill], r.Mastery) || !near(reply.Predictions[0].Probability, r.Chance) {
			t.Errorf("%s as of %v: got %v and %+v, and trace gives %+v", skill, at, reply.Mastery[skill], reply.Predictions[0], r)
		}
		return nil
	})
	if err != nil || readings == 0 {
		t.Fatal(readings, err)
	}
}

func agreesWithRecommend(t *testing.T, s *Server, m *engine.Model, log *datasets.Log, state []byte, at time.Time, policy tutor.Policy) {
	t.Helper()
	rules := tutor.DefaultRules()
	rules.Policy, rules.Count = policy, 20 // so many that answered items must fill places
	adviser := must(tutor.NewAdviser(m, rules))(t)
	adviser.At = at
	next := call(t, s, withTime(object{"state": state, "recommend": rules.Count, "rules": object{"policy": policy}}, at)).Next
	err := adviser.Each(t.Context(), log, model.Compute{}, func(want tutor.Recommendation) error {
		if got := next[want.Rank-1]; got.Item != want.Item || got.Reason != want.Reason || !near(got.Probability, want.Probability) || !near(got.Score, want.Score) {
			t.Errorf("%s as of %v: got %+v, and recommend gives %+v", policy, at, got, want)
		}
		return nil
	})
	if err != nil || len(next) != rules.Count {
		t.Fatal(len(next), err)
	}
}

func TestMasteryIsOfTheSkillsMet(t *testing.T) {
	s := newServer(small(t, "bkt"))
	state := call(t, s, `{"answers": [{"item": "item 1", "correct": true}]}`).State
	for _, c := range []struct {
		request object
		skills  int
	}{{object{"mastery": true}, 6}, {object{"state": state, "mastery": true}, 1}, {object{"state": state, "all_skills": true}, 6}, {object{"state": state}, 0}} {
		if got := call(t, s, c.request).Mastery; len(got) != c.skills {
			t.Errorf("%v: got %v", c.request, got)
		}
	}
}

func TestAdviceRemembersNewItems(t *testing.T) {
	s := newServer(small(t, "bkt"))
	state := call(t, s, `{"answers": [{"item": "a", "skills": "skill 1", "correct": true}]}`).State
	candidates := []any{object{"item": "a", "skills": "skill 1"}, object{"item": "b", "skills": "skill 1"}}
	next := call(t, s, object{"state": state, "recommend": 5, "rules": object{"candidates": candidates}}).Next
	if len(next) != 2 || next[0].Item != "b" || !strings.Contains(next[1].Reason, "a repeat") {
		t.Errorf("got %+v", next)
	}
}

func TestStatesPassBetweenTheServerAndATracer(t *testing.T) {
	m, history := small(t, "lcirt-plus"), classroom(7, 1, 9)
	s, tracer, last := newServer(m), m.NewTracer(), history[8]
	served := call(t, s, object{"answers": answersOf(history[:8]...), "ask": []object{questionOf(last)}})
	if err := tracer.UnmarshalBinary(served.State); err != nil {
		t.Fatal(err)
	}
	back := call(t, s, object{"state": must(tracer.MarshalBinary())(t), "ask": []object{questionOf(last)}, "recommend": 1})
	if want := tracer.Predict(enginetest.Question(last)).Probability; served.Predictions[0].Probability != want || back.Predictions[0].Probability != want {
		t.Errorf("got %v and %v, and the tracer gives %v", served.Predictions, back.Predictions, want)
	}
	if len(back.Notes) != 1 || !strings.Contains(back.Notes[0], "advice knows only") {
		t.Errorf("notes: %q", back.Notes)
	}
}

func TestAStateStopsGrowing(t *testing.T) {
	s := newServer(small(t, "lcirt-plus"))
	sizeAfter := func(answers int) int {
		history := classroom(7, 1, answers)
		for i := range history {
			if history[i].Bundle = ""; i%2 == 0 {
				history[i].Item = history[i].Time.String()
			}
		}
		return len(call(t, s, object{"answers": answersOf(history...)}).State)
	}
	if short, long := sizeAfter(1500), sizeAfter(5000); short != long {
		t.Errorf("%d bytes, and later %d", short, long)
	}
}

func TestStatesOfFormat1AreServed(t *testing.T) {
	history := enginetest.Classroom(9, 1, 24) // a stored state has seen the first half
	for _, kind := range engine.Names() {
		path := filepath.Join("..", "..", "engine", "testdata", "format1", kind)
		stored := must(atomicfile.ReadJSON[struct {
			Probabilities []float64
			State         []byte
		}](path + ".json"))(t)
		s := newServer(must(engine.Load(path + ".safetensors"))(t))
		state := call(t, s, object{"state": stored.State, "answers": answersOf(history[12:20]...)}).State
		reply := call(t, s, object{"state": state, "ask": []object{questionOf(history[20])}, "mastery": true, "recommend": 1})
		if !near(reply.Predictions[0].Probability, stored.Probabilities[20]) || len(reply.Mastery) != 6 || len(reply.Next) != 1 {
			t.Errorf("%s: got %+v, want %v", kind, reply, stored.Probabilities[20])
		}
	}
}
