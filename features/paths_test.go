package features

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/state"
)

// wandering has students who meet six items, each its own skill, in any order. outcome sees the items and outcomes so far, the last of them being asked.
func wandering(students int, outcome func(items []int, earlier []bool, coin bool) bool) *datasets.Log {
	random := rand.New(rand.NewPCG(2, 2))
	var b datasets.Builder
	for s := range students {
		var items []int
		var earlier []bool
		for step := range 30 {
			item := random.IntN(6)
			if s == 0 {
				item = step % 6 // so that ids are numbered in order
			}
			items = append(items, item)
			earlier = append(earlier, outcome(items, earlier, random.IntN(2) == 0))
			b.Add(datasets.Answer{Student: fmt.Sprint(s), Item: fmt.Sprint(item), Skills: []string{fmt.Sprint(item)}, Correct: earlier[step]})
		}
	}
	return b.Log()
}

func byChance(_ []int, _ []bool, coin bool) bool { return coin }

func withPractice() Set { return Set{Easiness: &Easiness{}, Practice: true}.Grown(6, 6) }

func on(item int32) Question { return Question{Item: item, Skills: []int32{item}, Time: math.NaN()} }

// after returns a feature, unscaled, of the last of some items. The others were all answered alike.
func after(set Set, f Feature, correct bool, items ...int32) float64 {
	student, last := set.NewStudent(), len(items)-1
	for _, item := range items[:last] {
		student.Observe(on(item), Outcome{Correct: correct})
	}
	return float64(student.AppendHistory(nil, on(items[last]), Outcome{})[f]) * HistoryUnit / definitions[f].scale
}

func TestPathsFindAStepThatIsHardAfterAnother(t *testing.T) {
	set := withPractice().With(wandering(400, func(items []int, _ []bool, coin bool) bool {
		return coin && !slices.Equal(items[max(len(items)-2, 0):], []int{1, 2})
	}))
	for _, f := range []Feature{TwoSkillsEffect, TwoItemsEffect, AfterOutcomeEffect, ThreeSkillsEffect, ThreeItemsEffect} {
		if planted, reversed := after(set, f, true, 0, 1, 2), after(set, f, true, 0, 2, 1); planted > -1 || math.Abs(reversed) > 0.5 {
			t.Errorf("%v is %v on the hard path, and %v on its reverse", f, planted, reversed)
		}
	}
}

func TestPathsTellTheAttemptsAtAnItemApart(t *testing.T) {
	set := withPractice().With(wandering(400, func(items []int, _ []bool, coin bool) bool {
		last := len(items) - 1
		return coin && (items[last] != 4 || slices.Contains(items[:last], 4))
	}))
	if first, second := after(set, AttemptEffect, true, 4), after(set, AttemptEffect, true, 4, 0, 4); first > -1 || second < 0.2 {
		t.Errorf("the effect is %v at the first attempt, and %v at the second", first, second)
	}
	// Four attempts in five are repeats, of which half are right.
	if logit := after(set, QuestionEasiness, true, 4); math.Abs(logit-math.Log(0.4/0.6)) > 0.15 {
		t.Errorf("the item's easiness is %v", logit)
	}
}

func TestLinksFindItemsThatGoRightTogether(t *testing.T) {
	set := withPractice().With(wandering(400, func(items []int, earlier []bool, coin bool) bool {
		if last := len(earlier); last >= 3 && items[last] == 5 && items[last-3] == 0 {
			return earlier[last-3]
		}
		return coin
	}))
	right, wrong, other := after(set, LinkedResiduals, true, 0, 5), after(set, LinkedResiduals, false, 0, 5), after(set, LinkedResiduals, true, 1, 5)
	// These students do not differ, so their strength overstates each outcome, and unrelated items have a slope below 0.
	if right < 0.08 || wrong > -0.08 || other > 0 {
		t.Errorf("the feature is %v after a right answer, %v after a wrong one, and %v after another item", right, wrong, other)
	}
}

func TestTrainingFeaturesHoldNoLaterOutcomeOfTheirStudent(t *testing.T) {
	const asked = 10
	log := wandering(60, byChance)
	flipped := slices.Clone(log.Correct)
	for a := asked; a < 30; a++ {
		flipped[a] = !flipped[a]
	}
	_, before := withPractice().Train(log, 1)
	_, changed := withPractice().Train(log.WithCorrect(flipped), 3)
	if !slices.Equal(before.Histories(0, asked+1), changed.Histories(0, asked+1)) {
		t.Error("a student's features follow their own later outcomes")
	}
	if before.Histories(35, 36)[TwoSkillsEffect] == 0 || slices.Equal(before.Histories(30, 60), changed.Histories(30, 60)) {
		t.Error("the outcomes do not reach another student's features")
	}
}

func TestOnlyPathsOfTwoStudentsAreKept(t *testing.T) {
	if n := len(withPractice().With(wandering(1, byChance)).Paths.List()); n > 0 {
		t.Errorf("one student leaves %d paths", n)
	}
	log := wandering(30, byChance)
	first, second := log.Select(func(s, _ int) bool { return s < 15 }), log.Select(func(s, _ int) bool { return s >= 15 })
	parent := withPractice().With(first)
	old := parent.Paths.List()
	child := parent.With(second).Paths.List()
	if !slices.Equal(parent.Paths.List(), old) || len(child) <= len(old) {
		t.Fatalf("an update changed its parent, or went from %d paths to %d", len(old), len(child))
	}
	for _, path := range old {
		if !slices.ContainsFunc(child, func(p Path) bool { return p.Key == path.Key && p.Weight >= path.Weight }) {
			t.Fatalf("an update lost %+v", path)
		}
	}
}

func TestTheTableFindsEachKeyAndNoOther(t *testing.T) {
	list := []Path{{0, 1, 1}, {1, 2, 1}, {2, 3, 1}, {noKey / 2, 4, 1}, {noKey - 4, 5, 1}, {noKey - 2, 6, 1}, {noKey - 1, 7, 1}} // crowded at both ends
	p, err := NewPaths(list)
	if err != nil || !slices.Equal(p.List(), list) {
		t.Fatalf("got %v, %v", p, err)
	}
	k := keys{2, 3, noKey - 1, noKey - 3, noKey, noKey / 2, noKey - 4}
	for i, want := range []float32{3, 0, 7, 0, 0, 4, 5, 1} {
		if got := p.slots[p.find(&k)[i]].Residual; got != want {
			t.Errorf("key %d finds %v, want %v", k[i], got, want)
		}
	}
	for _, damaged := range [][]Path{{{Key: 1}, {Key: 1}}, {{Key: -1}}, {{Key: noKey}}, {{Weight: -1}}} {
		if _, err := NewPaths(damaged); err == nil {
			t.Errorf("%v is accepted", damaged)
		}
	}
}

func TestKeysStayAsModelsStoreThem(t *testing.T) {
	var r route
	var k keys
	r.add(3, hashOfSkills([]int32{1, 2}), true)
	r.keys(5, 1, hashOfSkills([]int32{2}), &k)
	if want := []int32{949036847, 198417254, 352442487, 188266569, 205518997, 118565288, 628499622, 315904621, noKey}; !slices.Equal(k[:pathKinds+2], want) {
		t.Errorf("got %#v", k[:pathKinds+2])
	}
}

func TestAStudentsOwnPathsAndTraces(t *testing.T) {
	trace := func(age float64) float64 {
		return 2*math.Exp(-age/10) + 0.8*math.Exp(-age/100) + 0.4*math.Exp(-age/1000)
	}
	long := slices.Concat([]int32{0}, slices.Repeat([]int32{1}, 299), []int32{0})
	const chance = 0.5553 // of the second answer, at a strength of 0.5 / 2.25
	set := withPractice()
	set.Paths = set.With(wandering(40, byChance)).Paths // and every chance stays 1/2
	if got := after(withPractice(), TwoSkillsAnswers, true, 0, 1, 0, 1); got != 0 {
		t.Errorf("a path without training answers has a record: %v", got)
	}
	for _, c := range []struct {
		f     Feature
		items []int32
		want  float64
	}{
		{ItemRightTrace, []int32{0, 0, 1, 0}, math.Log1p(trace(3) + trace(2))},
		{SkillRightTrace, long, math.Log1p(trace(300))},
		{ItemWrongTrace, []int32{0, 0}, 0},
		{TwoSkillsAnswers, []int32{0, 1, 2, 0, 1, 0, 1}, math.Log(3)},
		{ThreeSkillsAnswers, []int32{0, 1, 2, 0, 1, 0, 1}, 0},
		{TwoSkillsStrength, []int32{0, 1, 0, 1}, (1 - chance) / (chance*(1-chance) + prior)},
		{AttemptStrength, []int32{0, 1}, 0.5 / 2.25},
		{AttemptStrength, []int32{0, 0}, 0},
	} {
		if got := after(set, c.f, true, c.items...); math.Abs(got-c.want) > 0.003 {
			t.Errorf("%v is %v, want %v", c.f, got, c.want)
		}
	}
}

func TestATrailIsSavedAndUndone(t *testing.T) {
	log := wandering(40, byChance)
	set := withPractice().With(log)
	student := set.NewStudent()
	for a := range log.Len() {
		saved, _ := student.AppendBinary(nil)
		r := state.NewReader(saved)
		restored, q := set.ReadStudent(r), QuestionAt(log, a)
		if r.End() != nil || !slices.Equal(restored.AppendHistory(nil, q, Outcome{}), student.AppendHistory(nil, q, Outcome{})) {
			t.Fatalf("answer %d: the restored student differs: %v", a, r.End())
		}
		restored.Observe(q, Outcome{})
		restored.Undo(q, student)
		if undone, _ := restored.AppendBinary(nil); !slices.Equal(undone, saved) {
			t.Fatalf("answer %d is not undone", a)
		}
		student.Observe(q, OutcomeAt(log, a))
	}
}

func TestPathsDoNotDependOnTheThreads(t *testing.T) {
	answers := datasets.Holdout{Log: wandering(300, byChance)}
	want := withPractice().WithScored(answers, 1).Paths.List()
	for _, workers := range []int{2, 7, 40} {
		if got := withPractice().WithScored(answers, workers).Paths.List(); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%d threads give other paths than one: %d and %d", workers, len(got), len(want))
		}
	}
}

func TestPathsThatDoNotAllFitNeedMoreTakers(t *testing.T) {
	paths := []common{{1, 2}, {2, 9}, {3, 3}, {4, 2}, {5, 3}}
	for room, want := range []int32{10, 4, 4, 3, 3, 2, 2} {
		if got := fewestThatFit(paths, room); got != want {
			t.Errorf("with room for %d, a path needs %d takers, want %d", room, got, want)
		}
	}
}

func TestAFoldKnowsThePathsThatItsStudentsWouldMeetAsNewcomers(t *testing.T) {
	log := wandering(25, byChance)
	_, source := withPractice().Folded(datasets.Holdout{Log: log}, 2)
	known := func(s Set) (keys []int32) {
		for _, path := range s.Paths.List() {
			if path.Weight > 0 {
				keys = append(keys, path.Key)
			}
		}
		return keys
	}
	got, want := known(source.sets[3]), known(withPractice().With(log.Select(func(s, _ int) bool { return s%folds != 3 })))
	if !slices.Equal(got, want) || len(want) == 0 {
		t.Errorf("it knows %d paths, want %d", len(got), len(want))
	}
}

func TestLaterAnswersAreTrainedOnWithTheEarlierStatisticsAndThenJoinThem(t *testing.T) {
	earlier, later := withPractice().With(wandering(25, byChance)), wandering(40, byChance)
	trained, source := earlier.Ahead(datasets.Holdout{Log: later}, 2)
	for fold, s := range source.sets {
		if s.Easiness != earlier.Easiness || s.Paths != earlier.Paths || !s.hideItems {
			t.Errorf("fold %d has other statistics than the earlier ones, or hides no items", fold)
		}
	}
	got := trained.Paths.List()
	if _, err := NewPaths(got); err != nil || len(got) <= len(earlier.Paths.List()) || trained.hideItems {
		t.Errorf("%d paths became %d: %v; items hidden: %v", len(earlier.Paths.List()), len(got), err, trained.hideItems)
	}
}
