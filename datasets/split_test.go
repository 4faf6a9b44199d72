package datasets

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
)

// numberedLog names each item after its step, so that a split shows which steps it kept.
func numberedLog(lengths ...int) *Log {
	var b Builder
	for s, length := range lengths {
		for step := range length {
			b.Add(Answer{Student: fmt.Sprint("s", s), Item: strconv.Itoa(step)})
		}
	}
	return b.Log()
}

func mustSplit(t *testing.T, p Plan, log *Log, k int) Split {
	t.Helper()
	split, err := p.Split(log, k)
	if err != nil {
		t.Fatal(err)
	}
	return split
}

func TestStudentFoldsHoldEachStudentOutOnce(t *testing.T) {
	log := numberedLog(3, 1, 4, 1, 5, 9, 2)
	var tested []string
	for k := range 3 {
		split := mustSplit(t, Plan{Kind: ByStudent, Folds: 3, Seed: 1}, log, k)
		if got := split.Train.Len() + split.Test.Log.Len(); got != log.Len() {
			t.Errorf("fold %d has %d answers, want %d", k, got, log.Len())
		}
		for _, student := range split.Test.Log.Students {
			if slices.Contains(split.Train.Students, student) {
				t.Errorf("fold %d trains on its test student %s", k, student)
			}
		}
		tested = append(tested, split.Test.Log.Students...)
	}
	if slices.Sort(tested); !slices.Equal(tested, log.Students) {
		t.Errorf("tested %v, want %v", tested, log.Students)
	}
}

func TestTimeSplitHoldsOutTheLastAnswers(t *testing.T) {
	split := mustSplit(t, Plan{Kind: ByTime, Folds: 5, Seed: 1}, numberedLog(10, 1), 0)
	if want := []int32{0, 1, 2, 3, 4, 5, 6, 7, 0}; !slices.Equal(split.Train.Item, want) {
		t.Errorf("trains on steps %v, want %v", split.Train.Item, want)
	}
	if want := append(make([]bool, 8), true, true, false); !slices.Equal(split.Test.Scored, want) {
		t.Errorf("scores %v, want %v", split.Test.Scored, want)
	}
}

func TestHVBlockLeavesAGap(t *testing.T) {
	split := mustSplit(t, Plan{Kind: HVBlock, Folds: 5, Seed: 1}, numberedLog(20), 2)
	if want := []int32{0, 1, 2, 17, 18, 19}; !slices.Equal(split.Train.Item, want) {
		t.Errorf("trains on steps %v, want %v", split.Train.Item, want)
	}
	for step, scored := range split.Test.Scored {
		if scored != (step >= 8 && step < 12) {
			t.Errorf("step %d: scored is %v", step, scored)
		}
	}
}

func TestTooFewStudentsIsAnError(t *testing.T) {
	if _, err := (Plan{Kind: ByStudent, Folds: 5, Seed: 1}).Split(numberedLog(4, 4), 3); err == nil {
		t.Error("an empty test fold was accepted")
	}
}

func TestBlocksHoldWholeHistories(t *testing.T) {
	var got []string
	for first, block := range numberedLog(3, 1, 5, 1).Blocks(4) {
		got = append(got, fmt.Sprint(first, block.Students, block.Starts, block.Item))
	}
	if want := []string{"0 [s0 s1] [0 3 4] [0 1 2 0]", "4 [s2] [0 5] [0 1 2 3 4]", "9 [s3] [0 1] [0]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
