package tutor_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

func next(t testing.TB, student *engine.Tracer, rules tutor.Rules, answered ...string) []tutor.Recommendation {
	t.Helper()
	adviser, err := tutor.NewAdviser(student.Model(), rules)
	check(t, err)
	recommendations, err := adviser.Next(student, answered)
	check(t, err)
	return recommendations
}

// merit scores an item the slow way, by replaying the history. Higher is better.
func merit(m *engine.Model, history []datasets.Answer, policy tutor.Policy, r tutor.Recommendation) float64 {
	p := follow(m, history).Predict(engine.Question{Item: r.Item})
	mastery := func(answers ...datasets.Answer) (sum float64) {
		tracer := follow(m, slices.Concat(history, answers))
		for _, skill := range r.Skills {
			mastery, _ := tracer.Mastery(skill)
			sum += mastery
		}
		return sum
	}
	switch policy {
	case tutor.Information:
		return p.Information
	case tutor.Gain:
		return p.Probability*mastery(datasets.Answer{Item: r.Item, Correct: true}) + (1-p.Probability)*mastery(datasets.Answer{Item: r.Item}) - mastery()
	}
	return -math.Abs(p.Probability - 0.6)
}

func TestPoliciesRankAsTheySay(t *testing.T) {
	history := class[:9]
	everyModel(t, func(t *testing.T, m *engine.Model) {
		student := follow(m, history)
		before, _ := student.MarshalBinary()
		for _, policy := range []tutor.Policy{tutor.Target, tutor.Gain, tutor.Information} {
			rules := tutor.Rules{Policy: policy, Target: 0.6, Count: 1000}
			if _, err := tutor.NewAdviser(m, rules); policy == tutor.Information && !m.Fitted().Traits().Ability {
				if err == nil || !strings.Contains(err.Error(), m.Settings().Model+" has none") {
					t.Errorf("a model without an ability gives %v", err)
				}
				continue
			}
			all, previous := next(t, student, rules), math.Inf(1)
			for _, r := range all {
				want := merit(m, history, policy, r)
				if !(math.Abs(math.Abs(r.Score)-math.Abs(want)) < 1e-5) || want > previous+1e-5 {
					t.Fatalf("%s: got %+v, want a merit of %v, after one of %v", policy, r, want, previous)
				}
				previous = want
			}
			rules.Count = 3
			if few := next(t, student, rules); len(all) != 30 || !slices.Equal(items(few), items(all[:3])) {
				t.Errorf("%s: the best three are %v, but all are %v", policy, items(few), items(all))
			}
		}
		if after, _ := student.MarshalBinary(); !bytes.Equal(before, after) {
			t.Error("advice changed the student")
		}
	})
}

func items(recommendations []tutor.Recommendation) (names []string) {
	for _, r := range recommendations {
		names = append(names, r.Item)
	}
	return names
}

func TestGainOfBKTIsTheChanceOfLearning(t *testing.T) {
	m := classModel(t, "bkt")
	student, rules := follow(m, class[:9]), tutor.DefaultRules()
	rules.Policy, rules.Items = tutor.Gain, []string{"item 2"}
	mastery, _ := student.Mastery("skill 2")
	want := (1 - mastery) * m.Fitted().(model.Curves).SkillChains()[m.Vocabulary().Skills.Find("skill 2")].Learn
	if got := next(t, student, rules)[0].Score; want < 1e-4 || math.Abs(got-want) > 1e-6 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCandidatesAreRestricted(t *testing.T) {
	student, rules := follow(classModel(t, "dkt-lcirt"), class[:9]), tutor.DefaultRules()
	rules.Policy = tutor.Target
	rules.Items, rules.Skills = []string{"item 1", "item 2", "item 7", "item 8", "item 9"}, []string{"skill 2"}
	fresh := items(next(t, student, rules))
	if want := []string{"item 2", "item 7", "item 8"}; !slices.Equal(slices.Sorted(slices.Values(fresh)), want) {
		t.Fatalf("got %v, want %v", fresh, want)
	}
	got := next(t, student, rules, fresh[0], "unknown")
	if want := slices.Concat(fresh[1:], fresh[:1]); !slices.Equal(items(got), want) || !strings.Contains(got[2].Reason, "repeat") {
		t.Errorf("with the best one answered: got %+v, want %v", got, want)
	}
	rules.Repeats = true
	if got := items(next(t, student, rules, fresh[0])); !slices.Equal(got, fresh) {
		t.Errorf("with repeats: got %v, want %v", got, fresh)
	}
}

func TestAdviceForALogIsThatForEachStudent(t *testing.T) {
	m, log, rules := classModel(t, "dkt-lcirt"), logOf(class), tutor.DefaultRules()
	adviser, err := tutor.NewAdviser(m, rules)
	check(t, err)
	var got, want []string
	check(t, adviser.Each(t.Context(), log, model.Compute{Threads: 4}, func(r tutor.Recommendation) error {
		got = append(got, r.Student+r.Item+r.Reason)
		return nil
	}))
	for s, name := range log.Students {
		history := class[log.Starts[s]:log.Starts[s+1]]
		var answered []string
		for _, a := range history {
			answered = append(answered, a.Item)
		}
		for _, r := range next(t, follow(m, history), rules, answered...) {
			want = append(want, name+r.Item+r.Reason)
		}
	}
	if len(got) != 5*len(log.Students) || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := adviser.Next(classModel(t, "bkt").NewTracer(), nil); err == nil {
		t.Error("the tracer of another model was accepted")
	}
}
