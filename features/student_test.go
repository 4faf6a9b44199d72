package features

import (
	"errors"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/internal/state"
)

func TestEachFeatureHasANameOfItsOwn(t *testing.T) {
	seen := map[string]bool{"": true}
	for _, f := range All {
		if seen[f.String()] || definitions[f].scale == 0 {
			t.Errorf("feature %d is %+v", int(f), definitions[f])
		}
		seen[f.String()] = true
	}
	if len(All) != Count {
		t.Errorf("All has %d features", len(All))
	}
}

func TestAskedFeaturesHoldNoOutcomeOfTheirBundle(t *testing.T) {
	const first, end = 15, 25 // of a bundle that spans the end of an interval
	log := school(20, 30)
	log.Bundled = make([]bool, log.Len())
	for a := first + 1; a < end; a++ {
		log.Bundled[a] = true
	}
	flipped := slices.Clone(log.Correct)
	for a := first; a < end; a++ {
		flipped[a] = !flipped[a]
	}
	set := Set{Groups: FitGroups(log, 3, 1, 1), Difficulty: &Difficulty{}, Easiness: &Easiness{}}.Grown(12, 3)
	_, before := set.Train(log, 1)
	_, after := set.Train(log.WithCorrect(flipped), 1)
	if !slices.Equal(before.Asked().Histories(0, end), after.Asked().Histories(0, end)) || slices.Max(before.Asked().Groups(0, end)) != slices.Min(before.Asked().Groups(0, end)) {
		t.Error("a bundle's features follow its outcomes")
	}
	if slices.Equal(before.Histories(0, end), after.Histories(0, end)) || !slices.Equal(before.Asked().Histories(end, end+1), before.Histories(end, end+1)) {
		t.Error("the answers of a bundle do not reach the state")
	}
}

func TestSideValuesInARow(t *testing.T) {
	side := Side{Before: 2, Facts: 1, After: 1}
	set := Set{Easiness: &Easiness{}, Side: side}.Grown(1, 2)
	set.Easiness.Items[0].Weight = 3 * prior // so its certainty is 3/4
	student := set.NewStudent()
	student.Observe(Question{Skills: []int32{0}}, Outcome{After: []float32{2}})
	student.Observe(Question{Skills: []int32{1}}, Outcome{})
	row := student.AppendHistory(nil, Question{Skills: []int32{0}, Before: []float32{1, -2}}, Outcome{After: []float32{3}})
	for part, values := range map[SidePart][]float32{KnownBefore: {1, -2, -0.5}, KnownEarlier: {2, 0.6, 0.18, 0, 0, 0, 0}, KnownAfter: {3}} {
		want := make([]int16, len(values))
		if putFixed(want, values, 1); !slices.Equal(side.of(row, part), want) {
			t.Errorf("part %d is %v, want %v", part, side.of(row, part), want)
		}
	}
}

func TestStandInsRepeatTheirFeaturesWhereTheColumnsAreMissing(t *testing.T) {
	side, q := Side{After: 1}, Question{Skills: []int32{0}}
	student := Set{Easiness: &Easiness{}, Side: side}.Grown(1, 1).NewStudent()
	student.Observe(q, Outcome{Correct: true})
	row := student.AppendHistory(nil, q, Outcome{})
	for i, f := range StandIns {
		if got := side.of(row, KnownEarlier)[summaries+i]; got != row[f] || got == 0 {
			t.Errorf("%v is %d, and its stand-in %d", f, row[f], got)
		}
	}
}

func TestAStateWithAnIDThatTheModelLacksIsRefused(t *testing.T) {
	set := Set{Easiness: &Easiness{}, Side: Side{After: 1}}
	student := set.Grown(1, 5).NewStudent()
	student.Observe(Question{Skills: []int32{4}}, Outcome{})
	saved, _ := student.AppendBinary(nil)
	for skills, want := range map[int]error{5: nil, 4: state.ErrRange} {
		r := state.NewReader(saved)
		if set.Grown(1, skills).ReadStudent(r); !errors.Is(r.End(), want) {
			t.Errorf("with %d skills: got %v", skills, r.End())
		}
	}
}
