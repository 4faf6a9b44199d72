package side

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// awkward has a column of each kind, and so many facts for each of so many items. The last item has no answer.
func awkward(items, facts int, scale func(float64) float64) *datasets.Log {
	var b datasets.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for a := range 2000 {
		b.Add(datasets.Answer{
			Student: fmt.Sprint(a / 20), Item: fmt.Sprint("q", a%(items-1)), Correct: random.IntN(2) == 0,
			Before: []datasets.Value{datasets.Category("school", fmt.Sprint("s\xff", random.IntN(100))), datasets.Category("mode", []string{"a", "b", ""}[a%3])},
			After:  []datasets.Value{datasets.Number("seconds", scale(random.NormFloat64()))},
		})
	}
	for item := range items {
		b.Describe(fmt.Sprint("q", item), datasets.Category("kind", fmt.Sprint(item%3)))
		for f := range facts {
			b.Describe(fmt.Sprint("q", item), datasets.Number(fmt.Sprint("f", f), scale(random.NormFloat64())))
		}
	}
	return b.Log()
}

func unscaled(x float64) float64 { return x }

func fitted(t *testing.T, log *datasets.Log) *Encoder {
	t.Helper()
	e, _, err := Fit(log)
	fittest.Check(t, err)
	return e
}

func numbersOf(encoded []datasets.SideColumn, name string) []float32 {
	return encoded[slices.IndexFunc(encoded, func(c datasets.SideColumn) bool { return c.Name == name })].Numbers
}

func TestATailDoesNotChangeTheScores(t *testing.T) {
	normal, heavy := awkward(9, 1, unscaled), awkward(9, 1, func(x float64) float64 { return 1e20 * math.Exp(2*x) })
	truth := numbersOf(normal.Side, "seconds")
	for _, log := range []*datasets.Log{normal, heavy} {
		for a, score := range numbersOf(fitted(t, log).Encode(log), "seconds") {
			if math.Abs(float64(truth[a])) < 2 {
				fittest.Near(t, "the score", float64(score), float64(truth[a]), 0.15)
			}
		}
	}
}

func TestNumbersAreBoundedAndSurviveTheFile(t *testing.T) {
	for _, size := range [][2]int{{9, 2}, {2, 40}, {4, 40}, {200, 100}} {
		log := awkward(size[0], size[1], func(x float64) float64 { return 1 / (x * x * x) })
		e, tensors := fitted(t, log), &model.Tensors{}
		e.Store(tensors)
		loaded, err := Load(tensors)
		fittest.Check(t, err)
		encoded := e.Encode(log)
		if !reflect.DeepEqual(loaded.Encode(log), encoded) || e.Shape().Facts > widestFacts {
			t.Errorf("%v: the loaded encoder differs, or has %d facts", size, e.Shape().Facts)
		}
		for _, c := range encoded {
			if !allBounded(c.Numbers) {
				t.Errorf("%v: %s is out of bounds", size, c.Name)
			}
		}
	}
}

func TestUnseenIsAverageAndBlankIsNotMissing(t *testing.T) {
	e := fitted(t, awkward(9, 0, unscaled))
	first := slices.Index(e.Shape().Names, "mode:given")
	for want, values := range map[[4]float32][]datasets.Value{
		{0, 0, 0, 0}:      nil,
		{1, 1, 0, 0}:      {datasets.Category("mode", "")},
		{1, 0, 0, 0}:      {datasets.Category("mode", "new")},
		{1, 0, 0.5, -0.5}: {datasets.Category("mode", "a")},
	} {
		if got, _ := e.Before("", values); [4]float32(got[first:]) != want {
			t.Errorf("%v gives %v, want %v", values, got[first:][:4], want)
		}
	}
}

func TestNoTrainingAnswerSeesItsOwnOutcome(t *testing.T) {
	log := awkward(9, 0, unscaled)
	effects := func(log *datasets.Log) []float32 {
		e := fitted(t, log)
		encoded := e.Encode(log)
		e.WithholdOwnOutcomes(log, encoded)
		return numbersOf(encoded, "school:effect")
	}
	// Within one student, so that the share right stays.
	swapped := slices.Clone(log.Correct)
	slices.Reverse(swapped[:20])
	if before, after := effects(log), effects(log.WithCorrect(swapped)); !slices.Equal(before[:20], after[:20]) || slices.Equal(before, after) {
		t.Error("a student's outcomes should change the numbers of other students, and only those")
	}
}

func TestAContinuedEncoderKeepsItsScaleAndLearnsOfNewItems(t *testing.T) {
	early, late := awkward(9, 2, unscaled), awkward(12, 2, math.Exp)
	old := fitted(t, early)
	continued := old.Extended(late)
	if !reflect.DeepEqual(continued.Encode(early), old.Encode(early)) {
		t.Error("the old data is encoded anew")
	}
	late.ItemFacts = nil
	if notes := old.Notes(late); len(notes) != 1 || !strings.Contains(notes[0], "none for 2 ") || continued.Notes(late) != nil {
		t.Errorf("the notes are %q, and then %q", notes, continued.Notes(late))
	}
}

func TestADamagedDescriptionIsRefusedOrHarmless(t *testing.T) {
	log, tensors, random, refused := awkward(5, 2, unscaled), &model.Tensors{}, rand.New(rand.NewPCG(2, 2)), 0
	fitted(t, log).Store(tensors)
	good := tensors.ByName[columnsTensor].Data
	log = log.Select(func(s, _ int) bool { return s == 0 })
	for range 500 {
		text := slices.Clone(good)
		text[random.IntN(len(text))] = "09-,e"[random.IntN(5)]
		model.Put(tensors, columnsTensor, text)
		e, err := Load(tensors)
		if refused += numeric.Bit(err != nil); err != nil {
			continue
		}
		for _, c := range e.Encode(log) {
			if !allBounded(c.Numbers) {
				t.Fatalf("%s is out of bounds after %s", c.Name, text)
			}
		}
	}
	if refused == 0 {
		t.Error("nothing was refused")
	}
}
