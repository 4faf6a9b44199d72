package irt

import (
	"math"
	"testing"

	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func TestTheProductOfWrongAnswersEqualsTheSumOfLogs(t *testing.T) {
	abilities := newGrid(1, axisNodes).abilities[0]
	got, want := make([]float64, axisNodes), make([]float64, axisNodes)
	var w wrongProducts
	for n := range 50 { // enough to overflow many times over
		for _, x := range []item{{1, 0, 0, 0}, {slopes.Most, intercepts.Most, 0, 0}, {slopes.Most, intercepts.Least, 0, 0}, {slopes.Least, -3, 0, 0}} {
			times := 1 + n%2*(mostRepeats-1)
			w.note(x, times)
			for q, ability := range abilities {
				want[q] -= float64(times) * math.Log1p(math.Exp(x[0]*ability+x.intercept()))
			}
		}
	}
	w.addTo(got, abilities)
	fittest.AllNear(t, "node", got, want, 1e-8)
}

func TestACoarseStartEndsAtTheSameTop(t *testing.T) {
	job, _ := fittest.Job(t, simulate.IRT{Students: 50_000, Items: 5, Answers: 5, Parameters: 2, Dims: 1, Seed: 1}.Simulate().Log, Defaults)
	d := TwoPL.design(job)
	f, counts := newGridFit(t.Context(), job.Compute, d, newGrid(1, axisNodes), job.Train), tallies(job.Train, d.count())
	plain, coarse := d.start(counts, job), d.start(counts, job)
	want, err := f.maximise(job, plain)
	fittest.Check(t, err)
	got, err := f.maximiseFromCoarse(job, coarse)
	fittest.Check(t, err)
	fittest.AllNear(t, "parameter", coarse, plain, 1e-3)
	fittest.Near(t, "the log-likelihood", got.Objective, want.Objective, 0.01)
}
