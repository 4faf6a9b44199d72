package logistic

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
)

func TestWindowsCountAsARecountDoes(t *testing.T) {
	type answer struct {
		skill   int32
		time    float64
		correct bool
	}
	random, r, now := rand.New(rand.NewPCG(1, 2)), newTimeline(), 0.0
	var history []answer
	for range 600 {
		now += []float64{0, 60, 60, hour, hour, day, 9 * day}[random.IntN(7)]
		skill := random.Int32N(3)
		var want recentCounts
		for _, a := range history {
			for w, seconds := range []float64{30 * day, 7 * day, day, hour} {
				if a.skill == skill && now-a.time < seconds {
					want[2*w+map[bool]int{false: 1}[a.correct]]++
				}
			}
		}
		if got := r.count(skill, now); got != want {
			t.Fatalf("after %d answers the counts are %v, want %v", len(history), got, want)
		}
		a := answer{skill, now, random.IntN(3) > 0}
		if random.IntN(10) == 0 {
			a.time = math.NaN()
		}
		r.observe(model.Question{Skills: []int32{skill}, Time: a.time}, a.correct)
		history = append(history, a)
		var err error
		if r, err = decodeTimeline(r.encode(), 3); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWithoutTimesDAS3HSaysSoAndIsBestLR(t *testing.T) {
	job, _ := fittest.Job(t, fittest.Log(slices.Repeat([]string{"a/x+ b/x,y- a/x+", "c/y- b/x,y+ a/x-"}, 5)...), Defaults)
	job.Train.Time = nil
	predict := func(terms Features) ([]float64, string) {
		m, report, err := terms.Fit(t.Context(), job)
		if err != nil {
			t.Fatal(err)
		}
		p, err := m.Predict(t.Context(), job.Train, model.Compute{})
		if err != nil {
			t.Fatal(err)
		}
		return p.Probability, strings.Join(report.Notes, "\n")
	}
	got, notes := predict(DAS3H)
	want, _ := predict(BestLR)
	if fittest.AllNear(t, "the probability", got, want, 1e-6); !strings.Contains(notes, "no clock times") {
		t.Errorf("the notes are %q", notes)
	}
}
