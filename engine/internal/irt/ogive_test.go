package irt

import (
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

// sparseFit has too many items for tables, and posteriors much narrower than the grid.
func sparseFit(t *testing.T, u Unidimensional) (f *gridFit, values []float64) {
	job, _ := fittest.Job(t, simulate.IRT{Students: 200, Items: 6000, Answers: 100, Parameters: 2, Dims: 1, Seed: 1}.Simulate().Log, Defaults)
	d := u.design(job)
	return newGridFit(t.Context(), job.Compute, d, newGrid(1, axisNodes), job.Train), d.start(tallies(job.Train, d.count()), job)
}

func TestTheClosedFormsTakeTheGeneralStep(t *testing.T) {
	for _, u := range []Unidimensional{Rasch, TwoPL} {
		f, values := sparseFit(t, u)
		f.Step(values, make([]float64, len(values)))
		s, taken := &gridScratch{}, 0
		f.prepare(s)
		for i := range f.count() {
			got, want, e := slices.Clone(f.item(values, i)), slices.Clone(f.item(values, i)), f.gather(i, s)
			if !f.updateOgive(i, got, &e) {
				continue
			}
			taken++
			r := f.byItem[i]
			f.updateItem(i, want, &e, s)
			general := f.byItem[i]
			fittest.AllNear(t, "parameter", got, want, 1e-5)
			fittest.AllNear(t, "result", []float64{r.logPrior, r.slopeGain, r.slopeInformation}, []float64{general.logPrior, general.slopeGain, general.slopeInformation}, 1e-5)
			q, c := f.expand(i, want, &e, s, expected), f.ogiveCovariance(i, want, &e)
			fittest.Near(t, "information times covariance", q.information[0][0]*c[0][0]+q.information[1][0]*c[1][0], 1, 1e-5)
			fittest.Near(t, "information times covariance", q.information[1][0]*c[0][1]+q.information[1][1]*c[1][1], 1, 1e-5)
		}
		if taken < f.count()/2 {
			t.Errorf("only %d of %d items took the closed form", taken, f.count())
		}
	}
}

func TestAStepDoesNotDependOnWhereTheLastOneWas(t *testing.T) {
	for _, shift := range []float64{0.01, 3} { // posteriors stay in their windows, or leave them
		f, values := sparseFit(t, TwoPL)
		got, want := make([]float64, len(values)), make([]float64, len(values))
		f.Step(values, got)
		for i := range f.count() {
			f.item(values, i)[1] += shift
		}
		fresh, _ := sparseFit(t, TwoPL)
		fittest.Near(t, "the objective", f.Step(values, got), fresh.Step(values, want), 1e-6)
		fittest.AllNear(t, "parameter", got, want, 1e-6)
	}
}
