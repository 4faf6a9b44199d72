package features

import (
	"math"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
)

func TestPracticeFeatures(t *testing.T) {
	set := Set{Easiness: &Easiness{}, Practice: true}.Grown(2, 2) // so every chance is 1/2
	set.Easiness.Items[0].Slopes[onLast] = 0.04
	student := set.NewStudent()
	ask := func(item int32, time float64) Question {
		return Question{Item: item, Skills: []int32{item}, Time: time}
	}
	for _, a := range []struct {
		item    int32
		time    float64
		correct bool
	}{{0, 0, false}, {1, 10, true}, {0, 2000, true}, {0, 2020, true}} {
		student.Observe(ask(a.item, a.time), Outcome{Correct: a.correct})
	}
	for _, c := range []struct {
		q    Question
		want map[Feature]float64
	}{
		{ask(0, 2030), map[Feature]float64{
			ItemStrength: 0.5 / 1.75, ItemRecent: 0.1815, ItemStreak: math.Log(3), ItemLag: math.Log(2), ItemPause: 0,
			SkillLastResidual: 0.5, SkillLastGap: math.Log(21) / 4, RunLength: math.Log(3), RunStrength: 1 / 1.5,
			SessionLength: math.Log(3), SessionStrength: 1 / 2.5, FreshStrength: 0, ItemSlopeOnLast: 0.04, LastTimesSlope: 1,
		}},
		{ask(1, 4000), map[Feature]float64{ItemLag: 0, ItemPause: math.Log(5), RunLength: 0, SessionLength: 0, LastTimesSlope: 0}},
	} {
		row := student.AppendHistory(nil, c.q, Outcome{})
		for f, want := range c.want {
			if got := float64(row[f]) * HistoryUnit / definitions[f].scale; math.Abs(got-want) > 0.005 {
				t.Errorf("item %d: %v is %v, want %v", c.q.Item, f, got, want)
			}
		}
	}
}

func TestSlopesFindAnItemThatFollowsTheAnswerBefore(t *testing.T) {
	log := school(400, 24)
	for a, item := range log.Item {
		if item == 7 && a%24 > 0 {
			log.Correct[a] = log.Correct[a-1]
		}
	}
	e := Set{Easiness: &Easiness{}}.Grown(12, 3).With(log).Easiness
	for id, item := range e.Items {
		if slope := item.Slopes[onLast]; id == 7 && slope < 0.1 || id != 7 && slope > 0.04 {
			t.Errorf("item %d has the slope %v", id, slope)
		}
	}
}

func TestOnlyFrequentItemsHaveNumbers(t *testing.T) {
	f := FindFrequent(&datasets.Log{Item: []int32{3, datasets.None, 1, datasets.None, 3, 0, 1, 4}}, 6, 2)
	var got []int32
	for item := datasets.None; item < 6; item++ {
		got = append(got, f.Number(item))
	}
	if want := []int32{0, 0, 1, 0, 2, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, damaged := range [][]int32{{1, 1}, {2, 1}, {-1}, {6}} {
		if _, err := NewFrequent(damaged, 6); err == nil {
			t.Errorf("%v is accepted", damaged)
		}
	}
}

func TestSomeStudentsHaveTheFeaturesThatTheyHaveAmongAll(t *testing.T) {
	log := school(25, 30)
	log.Bundled = make([]bool, log.Len())
	log.Bundled[23*30+5] = true
	set := Set{Difficulty: &Difficulty{}, Easiness: &Easiness{}, Frequent: FindFrequent(log, 12, 1), Practice: true}.Grown(12, 3)
	_, source := set.Folded(datasets.Holdout{Log: log}, 1)
	all, students := source.All(1), []int32{23, 4, 13}
	some := source.Of(students, 2)
	for i, student := range students {
		first, end := log.History(int(student))
		own := some.From(first - 30*i)
		if !slices.Equal(own.Histories(first, end), all.Histories(first, end)) || !slices.Equal(own.Levels(first, end), all.Levels(first, end)) ||
			!slices.Equal(own.Asked().Histories(first, end), all.Asked().Histories(first, end)) {
			t.Errorf("student %d has other features", student)
		}
	}
	for a, number := range all.AppendFrequent(nil, log, 0, log.Len()) {
		if hidden := all.Histories(a, a+1)[ItemEvidence] == 0; hidden != (number == 0) {
			t.Fatalf("answer %d: its item is hidden from the features or from the embeddings, but not from both", a)
		}
	}
}
