package neural

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
)

func TestAnEpochHasEveryWindowOnceAndFitsItsGraph(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		log, longest := &datasets.Log{Starts: []int{0}}, 1+random.IntN(3000)
		for range 1 + random.IntN(60) {
			log.Correct = append(log.Correct, make([]bool, 1+random.IntN(1+random.IntN(longest)))...)
			log.Students, log.Starts = append(log.Students, ""), append(log.Starts, log.Len())
		}
		length, batch, parts := 1+random.IntN(1+random.IntN(4000)), random.IntN(2)*random.IntN(9), 1+random.IntN(2)*random.IntN(9)
		s := newSchedule(datasets.Holdout{Log: log}, length, batch, parts, 1)
		capacity, batches := s.capacity(), slices.Concat(s.epoch(1)...)
		for _, b := range batches {
			if len(b) == 0 || len(b) > capacity.Windows || rowsOf(b) > capacity.Answers || !slices.IsSortedFunc(b, longerFirst) {
				t.Fatalf("window %d, batch %d, %d parts: %v does not fit %+v", length, batch, parts, b, capacity)
			}
		}
		if all := slices.SortedFunc(slices.Values(slices.Concat(batches...)), longerFirst); len(batches) != s.steps || !slices.Equal(all, s.windows) {
			t.Fatalf("window %d, batch %d, %d parts: %d steps have %d windows, want %d and %d", length, batch, parts, len(batches), len(all), s.steps, len(s.windows))
		}
	}
}

func TestFilledStepsAreAlikeAndAPartHasFewStudents(t *testing.T) {
	const students, parts = 2000, 5
	log := &datasets.Log{Starts: []int{0}, Students: make([]string, students)}
	for s := range students {
		log.Correct = append(log.Correct, make([]bool, 1+s%40*s%300)...)
		log.Starts = append(log.Starts, log.Len())
	}
	want := answersInStep(log.Len())
	for _, p := range newSchedule(datasets.Holdout{Log: log}, 50, 0, parts, 1).epoch(1) {
		met := map[int32]bool{}
		for _, batch := range p {
			if rows := rowsOf(batch); rows < want-120 || rows > want+120 {
				t.Errorf("a step has %d answers, want about %d", rows, want)
			}
			for _, w := range batch {
				met[w.student] = true
			}
		}
		if len(met) > 1.25*students/parts {
			t.Errorf("a part has %d students", len(met))
		}
	}
}
