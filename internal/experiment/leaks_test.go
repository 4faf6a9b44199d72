package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

const day = 24 * 60 * 60

// timedClassroom has an answer a day from a different start for each student, some without a time, bundles of two, and side columns
// that give outcomes away if they are read too early: the hints of an answer, and the right ones among the four before it.
func timedClassroom(seed uint64, students int) *datasets.Log {
	log, random := classroom(seed, students, 40), rand.New(rand.NewPCG(seed, 1))
	log.Time, log.Bundled = make([]float64, log.Len()), make([]bool, log.Len())
	folds := make([]string, log.Len())
	for s := range log.Students {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			step := a - log.Starts[s]
			log.Time[a], log.Bundled[a], folds[a] = float64(day*(s%7+step)), step%5 == 4, fmt.Sprint(s%3)
			if random.IntN(20) == 0 {
				log.Time[a] = math.NaN()
			}
		}
	}
	log.Kept = []datasets.KeptColumn{{Name: "fold", Text: folds}}
	return withTellingColumns(log)
}

func withTellingColumns(log *datasets.Log) *datasets.Log {
	hints, score := make([]float32, log.Len()), make([]float32, log.Len())
	for s := range log.Students {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			hints[a], score[a] = float32(3*count(!log.Correct[a])+a%2), float32(count(log.Correct[max(log.Starts[s], log.BundleStart(a)-4):log.BundleStart(a)]...))
		}
	}
	log.Side = []datasets.SideColumn{{Name: "hints", Known: datasets.After, Numbers: hints}, {Name: "score", Known: datasets.Before, Numbers: score}}
	return log
}

// withFlips changes the outcomes of some answers, and what is known after them.
func withFlips(log *datasets.Log, is func(answer int) bool) *datasets.Log {
	other := log.WithCorrect(slices.Clone(log.Correct))
	for a := range other.Correct {
		other.Correct[a] = other.Correct[a] != is(a)
	}
	other.Side = []datasets.SideColumn{withTellingColumns(other).Side[0], log.Side[1]}
	return other
}

// fitted runs one job with its mastery, and returns the model's checksum and its predictions.
func fitted(t *testing.T, data *Data, fold int, name string) (string, []float64) {
	t.Helper()
	j := newJob(name, data, fold, quick(t, name))
	j.Model = true
	_, m, predictions, err := j.execute(t.Context(), model.Compute{Threads: 1}, folder(t.TempDir()).checkpoint(j), nil)
	return must(m, err)(t).Checksum(), predictions.Probability
}

// A model's file holds its weights, features, difficulties, mastery and the encoding of side columns.
func TestNothingHeldOutReachesAFit(t *testing.T) {
	log, valid := timedClassroom(1, 21), timedClassroom(2, 7)
	const cut = 25 * day
	byItem := datasets.Plan{Kind: datasets.ByItem, Folds: 3, Seed: 1}
	var heldItems []string
	for a, fold := range byItem.Assign(log) {
		if fold == 0 {
			heldItems = append(heldItems, log.Items.Name(log.Item[a]))
		}
	}
	for _, c := range []struct {
		plan   datasets.Plan
		hidden func(log *datasets.Log, answer int) bool
	}{
		{datasets.Plan{Kind: datasets.ByDate, Cuts: []float64{cut, cut + 10*day}}, func(l *datasets.Log, a int) bool {
			return !(l.Time[a] < cut) || a+1 < l.Len() && l.Bundled[a+1] && l.Time[a+1] >= cut
		}},
		{byItem, func(l *datasets.Log, a int) bool { return slices.Contains(heldItems, l.Items.Name(l.Item[a])) }},
		{must(datasets.GivenPlan(log, "fold"))(t), func(l *datasets.Log, a int) bool { return l == log && l.Kept[0].Text[a] == "0" }},
	} {
		fit := func(name string, valid *datasets.Log, flip func(*datasets.Log, int) bool) string {
			of := func(l *datasets.Log) (s Source) {
				if l != nil {
					s.Log = withFlips(l, func(a int) bool { return flip(l, a) })
				}
				return s
			}
			data := NewData(of(log), of(valid), Source{}, c.plan)
			checksum, _ := fitted(t, data, 0, name)
			if valid != nil { // which may choose the same epoch with a leak as without
				checksum += must(data.split(0))(t).Valid.Hash()
			}
			return checksum
		}
		for name, valid := range map[string]*datasets.Log{"lcirt-plus": valid, "dkt-lcirt": nil, "best-lr": nil, "bkt": nil} {
			plain := fit(name, valid, func(*datasets.Log, int) bool { return false })
			if fit(name, valid, c.hidden) != plain {
				t.Errorf("%s split: held-out outcomes change %s", c.plan.Kind, name)
			}
			if name == "bkt" && fit(name, valid, func(l *datasets.Log, a int) bool { return !c.hidden(l, a) }) == plain {
				t.Errorf("%s split: training outcomes do not change %s", c.plan.Kind, name)
			}
		}
	}
}

func TestAForecastSeesNoneOfItsOutcomes(t *testing.T) {
	train, test := timedClassroom(1, 12), timedClassroom(2, 4)
	// Longer than a network's window, so that the forecast spans several.
	long := withTellingColumns(test.Gather([]string{"long"}, []int{0, 3 * test.Len()}, slices.Repeat(rowsOf(test), 3)))
	long.Time = nil
	for _, name := range engine.Names() {
		predict := func(test *datasets.Log, share float64) []float64 {
			data := NewData(Source{Log: train}, Source{}, Source{Log: test}, datasets.Plan{})
			data.Forecast(share)
			_, probability := fitted(t, data, 0, name)
			return probability
		}
		const share, ahead = 0.85, 459 // of 540
		changed := withTellingColumns(withFlips(long, func(a int) bool { return a >= long.Len()-ahead }))
		want := predict(long, share)
		if len(want) != ahead || !slices.Equal(predict(changed, share), want) {
			t.Errorf("%s: the outcomes or running scores of a forecast of %d answers reach it", name, len(want))
		}
		if name == "best-lr" && slices.Equal(predict(withFlips(long, func(a int) bool { return a < 50 }), share), want) {
			t.Errorf("%s: the forecast ignores the answers before it", name)
		}
	}
}

func rowsOf(log *datasets.Log) (rows []int32) {
	for a := range int32(log.Len()) {
		rows = append(rows, a)
	}
	return rows
}

func TestTrialsNeverSeeTheirFoldsTestAnswers(t *testing.T) {
	log, pfa := timedClassroom(1, 30), quick(t, "pfa")
	tuned := func(data *Data) Tuned {
		result, _ := compared(t, Contest{Sets: []*Data{data}, Entries: []Entry{{"pfa", pfa, KnobsOf(pfa)}}, Trials: 10})
		m := result.Models[0]
		for i := range m.Tuned[0].Trials {
			m.Tuned[0].Trials[i].Seconds = 0
		}
		if len(m.Tuned) != data.splits() || len(m.Tuned[0].Trials) != 10 || !(m.Tuned[0].Trials[0].AUC > m.Tuned[0].Trials[9].AUC) {
			t.Fatalf("the trials are %+v", m.Tuned)
		}
		byHand := newJob("", data, 0, m.Tuned[0].Settings)
		if outcome, _, _, err := byHand.execute(t.Context(), model.Compute{Threads: 1}, folder(t.TempDir()).checkpoint(byHand), nil); err != nil || outcome.Test.Summary != m.Fits[0].Test.Summary {
			t.Errorf("the fold was not fitted with its best settings (%v)", err)
		}
		return m.Tuned[0]
	}
	log.Side[0].Default, log.Side[1].Default = true, true
	for _, plan := range []datasets.Plan{
		{Kind: datasets.ByStudent, Folds: 2}, {Kind: datasets.ByItem, Folds: 2}, {Kind: datasets.ByTime, Folds: 4}, {Kind: datasets.ByDate, Cuts: []float64{30 * day}},
	} {
		folds, other := plan.Assign(log), log.WithCorrect(slices.Clone(log.Correct))
		for a, fold := range folds {
			other.Correct[a] = other.Correct[a] != (fold == 0)
		}
		if !reflect.DeepEqual(tuned(NewData(Source{Log: log}, Source{}, Source{}, plan)), tuned(NewData(Source{Log: other}, Source{}, Source{}, plan))) {
			t.Errorf("%s split: the test outcomes change the trials", plan.Kind)
		}
	}
	given := must(datasets.GivenPlan(log, "fold"))(t)
	if !reflect.DeepEqual(tuned(NewData(Source{Log: log}, Source{}, Source{Log: timedClassroom(2, 6)}, given)), tuned(NewData(Source{Log: log}, Source{}, Source{Log: timedClassroom(3, 6)}, given))) {
		t.Error("the test file changes the trials")
	}
}

func TestTwinsAreFoundInASampleOfLargeData(t *testing.T) {
	log := classroom(1, 300, 500)
	names, starts := slices.Clone(log.Students), slices.Clone(log.Starts)
	for s, name := range log.Students[:100] {
		names, starts = append(names, "twin of "+name), append(starts, log.Len()+log.Starts[s+1])
	}
	doubled := log.Gather(names, starts, append(rowsOf(log), rowsOf(log)[:log.Starts[100]]...))
	for _, data := range []*Data{folded(doubled, datasets.ByStudent), NewData(Source{Log: log}, Source{}, Source{Log: doubled.Select(func(s, _ int) bool { return s >= 300 })}, datasets.Plan{})} {
		var twins int
		if found := data.sharedStudents(doubled.Len() / 10); len(found) == 1 && strings.Contains(found[0].Detail, inSample) {
			_, _ = fmt.Sscan(found[0].Detail, &twins)
		}
		if twins < 5 { // a tenth of the students by chance would hold one pair
			t.Errorf("%d twins were found in a tenth of the data", twins)
		}
	}
}
