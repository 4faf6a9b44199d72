package tutor_test

import (
	"bytes"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/tutor"
	"github.com/knowtrace/knowtrace/internal/modelfile"
)

func advise(t *testing.T, adviser *tutor.Adviser, answers []datasets.Answer) (all []tutor.Recommendation) {
	t.Helper()
	check(t, adviser.Each(t.Context(), tutor.Only(logOf(answers), []string{"pupil 500"}), model.Compute{}, func(r tutor.Recommendation) error {
		all = append(all, r)
		return nil
	}))
	return all
}

// reloaded saves a model and loads it again, without the tensors whose names start with prefix.
func reloaded(t *testing.T, m *engine.Model, prefix string) *engine.Model {
	var saved bytes.Buffer
	check(t, m.Encode(&saved))
	f, err := modelfile.Decode(bytes.Clone(saved.Bytes()), modelfile.ModelFormat)
	check(t, err)
	for name := range f.Tensors.ByName {
		if strings.HasPrefix(name, prefix) {
			delete(f.Tensors.ByName, name)
		}
	}
	saved.Reset()
	check(t, f.Encode(&saved))
	m, err = engine.Decode(saved.Bytes())
	check(t, err)
	return m
}

func TestTheDefaultKeepsToTheCourseAndToKnownItems(t *testing.T) {
	fresh, p := classroomModel(t, "lcirt-plus"), newPupil(500).attend(8) // has met skills 0 to 3
	for label, m := range map[string]*engine.Model{"stored": reloaded(t, fresh, "nothing"), "estimated": reloaded(t, fresh, "curriculum.")} {
		if m.Curriculum().Estimated != (label == "estimated") {
			t.Fatalf("the curriculum is not %s", label)
		}
		adviser, err := tutor.NewAdviser(m, tutor.DefaultRules())
		check(t, err)
		if first := advise(t, adviser, nil)[0]; first.Skills[0] != "skill 0" || !strings.HasPrefix(first.Reason, "next skill") {
			t.Errorf("%s: a new student gets %+v", label, first)
		}
		adviser.At = p.now.AddDate(0, 1, 0)
		skills := map[string]bool{}
		for _, r := range advise(t, adviser, p.answers) {
			skills[r.Skills[0]] = true
			next := datasets.Answer{Student: p.name, Item: r.Item, Skills: r.Skills, Time: adviser.At}
			bulk, err := m.Predict(t.Context(), logOf(append(slices.Clone(p.answers), next)), model.Compute{})
			check(t, err)
			if want := bulk.Probability[len(p.answers)]; math.Abs(r.Probability-want) > 1e-5 {
				t.Errorf("%s: got %+v, but a month later predict gives %v", label, r, want)
			}
			item, skill := m.Vocabulary().Items.Find(r.Item), m.Vocabulary().Skills.Find(r.Skills[0])
			if skill > 4 || fresh.Curriculum().Answers[item] < 5 {
				t.Errorf("%s: got %+v", label, r)
			}
		}
		if len(skills) < 3 {
			t.Errorf("%s: the skills are %v", label, skills)
		}
	}
}

func TestAReasonTellsOfFadingOnlyAfterTimeAway(t *testing.T) {
	var answers []datasets.Answer
	for seed := range uint64(200) { // every other pupil has a long holiday
		p := newPupil(seed).attend(4)
		for range 60 * (seed % 2) {
			p.sleep()
		}
		answers = append(answers, p.attend(4).answers...)
	}
	adviser, err := tutor.NewAdviser(fit(t, "lcirt-plus", logOf(answers), 1), tutor.DefaultRules())
	check(t, err)
	p := newPupil(500).attend(2)
	isFading := func(r tutor.Recommendation) bool { return strings.HasPrefix(r.Reason, "fading skill: "+r.Skills[0]) }
	if got := advise(t, adviser, p.answers); slices.ContainsFunc(got, isFading) {
		t.Errorf("at once: got %+v", got)
	}
	adviser.At = p.now.AddDate(0, 2, 0)
	if got := advise(t, adviser, p.answers); !slices.ContainsFunc(got, isFading) {
		t.Errorf("two months later: got %+v", got)
	}
}

func TestANewItemIsScoredFromItsSkills(t *testing.T) {
	student, rules := follow(classModel(t, "best-lr"), class[:9]), tutor.DefaultRules()
	rules.Items, rules.NewItems = []string{"blank", "new", "item 1"}, []engine.Question{{Item: "new", Skills: []string{"skill 2"}}}
	for _, rules.Policy = range []tutor.Policy{tutor.Tutor, tutor.Target, tutor.Gain} {
		got := next(t, student, rules, "new")
		if !slices.Equal(items(got), []string{"item 1", "new", "blank"}) || got[1].Probability != student.Predict(rules.NewItems[0]).Probability {
			t.Errorf("%s: got %+v", rules.Policy, got)
		}
	}
}

func TestGainAmongThousandsOfItemsIsNearTheBest(t *testing.T) {
	answers := course{students: 150, answers: 80, items: 4000, skills: 20}.draw(1)
	student, rules := follow(fit(t, "lcirt-plus", logOf(answers), 1), answers[:30]), tutor.DefaultRules()
	rules.Policy = tutor.Gain
	few := next(t, student, rules)
	rules.Count = math.MaxInt // so that all are tried
	for i, best := range next(t, student, rules)[:len(few)] {
		if t.Logf("%v of %v", few[i].Score, best.Score); few[i].Score < best.Score-0.1*math.Abs(best.Score) {
			t.Errorf("rank %d gains %v, where %v is possible", i+1, few[i].Score, best.Score)
		}
	}
}

// A pick only lowers the points of others. So an item that was passed over without being predicted would come later, with more points.
func TestTheDefaultPassesOverNoBetterItem(t *testing.T) {
	m, rules := classroomModel(t, "best-lr"), tutor.DefaultRules()
	few, err := tutor.NewAdviser(m, rules)
	check(t, err)
	rules.Count = m.Vocabulary().Items.Len()
	all, err := tutor.NewAdviser(m, rules)
	check(t, err)
	for _, days := range []int{2, 8, 20} {
		p := newPupil(500).attend(days)
		first, ranking := advise(t, few, p.answers), advise(t, all, p.answers)
		if len(ranking) != rules.Count || !reflect.DeepEqual(first, ranking[:len(first)]) {
			t.Fatalf("after %d days, the best are %+v, but a ranking of %d starts %+v", days, first, len(ranking), ranking[:len(first)])
		}
		hasDrawback := regexp.MustCompile("little known|not yet met|a repeat").MatchString
		for i := 1; i < len(ranking) && !hasDrawback(ranking[i].Reason); i++ {
			if ranking[i].Score > ranking[i-1].Score {
				t.Fatalf("after %d days, %+v comes after %+v", days, ranking[i], ranking[i-1])
			}
		}
	}
}
