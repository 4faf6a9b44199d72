package bkt

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
)

func TestTheRunningMasteryIsTheMeanOverTheItems(t *testing.T) {
	b := (&Bridge{
		items:  []float64{-1, 0.2, 0.1, -2, 0.1, 0.1, -3, 0.3, 0.05, -2, 0.2, 0.1, -2, 0.2, 0.1},
		shares: slices.Repeat([]float64{1.0 / bridgeRates}, bridgeRates), skillItems: [][]int32{{0, 1, 2}, {2, 3}},
	}).prepare()
	s, restored, random := b.newStudent(), b.newStudent(), rand.New(rand.NewPCG(1, 1))
	ask := func() model.Question { return model.Question{Item: random.Int32N(5) - 1} }
	for step := range 200 {
		if s.Observe(ask(), model.Outcome{Correct: random.IntN(3) > 0}); step%10 == 9 {
			s.Reset()
		}
		saved, err := s.AppendBinary(nil)
		fittest.Check(t, err)
		fittest.Check(t, restored.UnmarshalBinary(saved))
		tried := ask()
		restored.Observe(tried, model.Outcome{})
		restored.Mastery(0)
		restored.Undo(tried, s)
		for skill, items := range b.skillItems {
			var want float64
			for _, item := range items {
				want += s.student.Mastery(item) / float64(len(items))
			}
			got := s.Mastery(int32(skill))
			if fittest.Near(t, "mastery", got, want, 1e-10); restored.Mastery(int32(skill)) != got {
				t.Fatalf("at step %d a restored student has another mastery", step)
			}
		}
	}
}
