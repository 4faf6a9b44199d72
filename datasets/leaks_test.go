package datasets

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRepeatedRowsAreThoseThatMergingRemoves(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var answers []Answer
	for range 2000 {
		letter := func(of string) string { return string(of[random.IntN(len(of))]) }
		answers = append(answers, Answer{Student: letter("ab"), Item: letter("12"), Skills: []string{letter("xyz")}, Correct: random.IntN(2) == 0})
	}
	rows := build(answers)
	merged := readText(t, written(t, rows, "a.csv"))
	if repeated := (Holdout{Log: rows, AsIs: true}).Repeats().Mergeable; repeated == 0 || repeated != rows.Len()-merged.Len() {
		t.Errorf("%d rows count as repeated, and merging removed %d", repeated, rows.Len()-merged.Len())
	}
	if len(Warnings(rows, AsIs)) != 1 || Warnings(merged, Merged) != nil {
		t.Errorf("the warnings are %q before merging and %q after", Warnings(rows, AsIs), Warnings(merged, Merged))
	}
}

func TestSharedStudents(t *testing.T) {
	if shared := SharedStudents(numberedLog(1, 1), numberedLog(1, 1, 1)); !slices.Equal(shared, []string{"s0", "s1"}) {
		t.Errorf("shared are %v", shared)
	}
}

func TestSummaryOfASubset(t *testing.T) {
	log := readText(t, plain+"a,1,x~~y,1\na,,x,0\nb,2,,1\nc,3,z,1\n")
	got := Summarize(log.Select(func(student, _ int) bool { return student < 2 }))
	want := Summary{Students: 2, Answers: 3, Correct: 2, Items: 2, Skills: 2, WithoutItem: 1, WithoutSkill: 1, SeveralSkills: 1, History: Spread{1, 1, 1, 1, 2, 1.5}}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
