package features

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// logOf takes each student's outcomes on the one item "i" of the one skill "s".
func logOf(outcomes ...string) *datasets.Log {
	var b datasets.Builder
	for s, history := range outcomes {
		for _, outcome := range history {
			b.Add(datasets.Answer{Student: fmt.Sprint(s), Item: "i", Skills: []string{"s"}, Correct: outcome == '1'})
		}
	}
	return b.Log()
}

func TestLevelIsTheShareOfWrongFirstAttempts(t *testing.T) {
	for want, outcomes := range map[uint8][]string{
		0: {"10", "10", "1", "1"},
		2: {"011", "1", "1", "1"},
		5: {"0", "0", "0"}, // under four students
		6: {"0", "0", "0", "1", "1"},
		9: {"0", "0", "0", "0"},
	} {
		d := Set{Difficulty: &Difficulty{}}.Grown(1, 1).With(logOf(outcomes...)).Difficulty
		// The one item, its skill and the whole log all have the same attempts.
		for _, q := range []Question{{Item: 0}, {Item: datasets.None, Skills: []int32{0}}, {Item: datasets.None}} {
			if got := d.Level(q); got != want {
				t.Errorf("%v: %+v has level %d, want %d", outcomes, q, got, want)
			}
		}
	}
}

// school has strong and weak students, in turn, on 12 items of 3 skills. Higher items are harder.
func school(students, length int) *datasets.Log {
	random := rand.New(rand.NewPCG(1, 1))
	var b datasets.Builder
	for s := range students {
		for step := range length {
			item := (step + s/2) % 12
			if s < 2 {
				item = step % 12 // so that ids are numbered in order
			}
			logit := float32(3*(s%2)) - 1.5 - float32(item-6)/4
			b.Add(datasets.Answer{
				Student: fmt.Sprint(s), Item: fmt.Sprint(item), Skills: []string{fmt.Sprint(item % 3)}, Correct: random.Float32() < numeric.Logistic(logit),
			})
		}
	}
	return b.Log()
}

func TestAStudentsOwnAnswersStayOutOfTrainingFeatures(t *testing.T) {
	log, empty := school(12, 30), Set{Difficulty: &Difficulty{}, Easiness: &Easiness{}}.Grown(12, 3)
	first, end := log.History(5)
	flipped := slices.Clone(log.Correct)
	for a := first; a < end; a++ {
		flipped[a] = !flipped[a]
	}
	set, before := empty.Train(log, 1)
	changedSet, after := empty.Train(log.WithCorrect(flipped), 3)
	if slices.Equal(set.Difficulty.Items, changedSet.Difficulty.Items) || slices.Equal(set.Easiness.Items, changedSet.Easiness.Items) {
		t.Fatal("the student does not count for prediction either")
	}
	for a := first; a < end; a++ {
		if before.Levels(a, a+1)[0] != after.Levels(a, a+1)[0] || !slices.Equal(before.Histories(a, a+1)[:len(OfQuestion)], after.Histories(a, a+1)[:len(OfQuestion)]) {
			t.Fatalf("the difficulty of answer %d follows the student's own outcomes", a)
		}
	}
}

func TestEasinessFindsPlantedDifficulty(t *testing.T) {
	e := Set{Easiness: &Easiness{}}.Grown(12, 3).With(school(600, 48)).Easiness
	for item := range int32(12) {
		got := e.ofSkills([]int32{item % 3}) + e.Items[item].Logit
		if want := -float32(item-6) / 4; !(math.Abs(float64(got-want)) < 0.3) {
			t.Errorf("item %d has the logit %v, want %v", item, got, want)
		}
	}
}

func TestAGroupComesFromEarlierIntervalsOnly(t *testing.T) {
	// On one skill, centroid k lies at (k-4)/4.
	set := Set{Groups: NewGroups([]float32{-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75})}
	log := logOf("11111111111111100000" + "00000000000000000000" + "0")
	intervals := func(groups ...uint8) []uint8 {
		return append(append(slices.Repeat(groups[:1], Interval), slices.Repeat(groups[1:2], Interval)...), groups[2])
	}
	if got, want := set.Compute(log, 1).Groups(0, log.Len()), intervals(FirstGroup, 6, 3); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	set.LeakGroups = true
	if got, want := set.Compute(log, 1).Groups(0, log.Len()), intervals(6, 3, 3); !slices.Equal(got, want) {
		t.Errorf("with the leak: got %v, want %v", got, want)
	}
}

func TestGroupsSeparateWeakFromStrongStudents(t *testing.T) {
	log := school(200, 81)
	groups := FitGroups(log, 3, 1, 2)
	if again := FitGroups(log, 3, 1, 2); !slices.Equal(groups.values, again.values) {
		t.Error("the same seed gives other centroids")
	}
	columns := Set{Groups: groups}.Compute(log, 2)
	highestWeak, lowestStrong := uint8(0), uint8(GroupCount)
	for s := range log.Students {
		if last := columns.Groups(0, log.Len())[log.Starts[s+1]-1]; s%2 == 0 {
			highestWeak = max(highestWeak, last)
		} else {
			lowestStrong = min(lowestStrong, last)
		}
	}
	if highestWeak >= lowestStrong {
		t.Errorf("weak students reach group %d, and strong ones start at %d", highestWeak, lowestStrong)
	}
}

func TestTheTimeThatAnAnswerTakesIsNoFeatureOfIt(t *testing.T) {
	student := Set{Easiness: &Easiness{}}.Grown(1, 1).NewStudent()
	at := func(time float64) Question { return Question{Skills: []int32{0}, Time: time} }
	student.Observe(at(1000), Outcome{Correct: true})
	row := func(time float64) []int16 { return student.AppendHistory(nil, at(time), Outcome{}) }
	quick, slow, nextDay := row(1003), row(1400), row(90000)
	if !slices.Equal(quick, slow) || slices.Equal(quick, nextDay) {
		t.Errorf("after 3 s %v\nafter 400 s %v\nafter a day %v", quick, slow, nextDay)
	}
}
