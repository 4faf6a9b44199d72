package irt

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func TestFilterByHand(t *testing.T) {
	m := &filterModel{newBank(newLayout(1, 1, nil), item{1, 0, 0, 0}, [][]int32{{0}}, 1), population{drift: 0.1}, true}
	tracer, flat := m.NewTracer(), 1/math.Sqrt(1+math.Pi/8)
	tracer.Observe(model.Question{}, model.Outcome{Correct: true})
	means, errors := tracer.(model.AbilityTracer).Abilities()
	fittest.AllNear(t, "moment", []float64{means[0], errors[0] * errors[0]}, []float64{flat / 2, 1 - flat*flat/4 + 0.01}, 1e-12)
	fittest.Near(t, "the mean, beside the exact one", means[0], 2*overAbility(func(x float64) float64 { return x * model.Logistic(x) }), 0.015)
}

func TestGradientMatchesDifferences(t *testing.T) {
	job, _ := fittest.Job(t, fittest.Log("a/x+ b/y,z- c/z+ a/x- b/y,z+", "c/z- b/y,z+ c/z+"), DefaultsMIRT)
	d := newDesign(job, nil, model.BothAsymptotes)
	d.layout = newLayout(3, 3, d.itemSkills)
	x := []float64{1.2, 0.3, 0.1, 0.05, 0.8, 1.5, -0.4, 0.2, 0.1, 0.6, 0.9, 0.15, 0.2, 0.5, 0.7, -0.3, 0.2, 0.4, 1.3, -0.2, 0.7, 0.1, 1.1}
	differentiate := func(x []float64) (float64, filtered) {
		f := newFilterFit(t.Context(), job.Compute, d, job.Train, &filtered{x[:13], population{x[13:16], x[16], x[17:]}})
		return f.differentiate(), f.gradients[0]
	}
	for _, job.Train.Bundled = range [][]bool{nil, {false, true, true, false, true, false, false, true}} {
		_, got := differentiate(x)
		want := fd.Gradient(nil, func(x []float64) float64 { value, _ := differentiate(x); return value }, x, &fd.Settings{Formula: fd.Central})
		fittest.AllNear(t, "derivative", slices.Concat(got.items, got.links, []float64{got.drift}, got.group), want, 1e-7)
	}
}

func TestRecoversDrift(t *testing.T) {
	for _, drift := range []float64{0, 0.15} {
		planted := simulate.IRT{Students: 800, Items: 10, Answers: 80, Parameters: 1, Dims: 1, Drift: drift, Seed: 7}.Simulate()
		f := fittest.Fit(t, FitDynamic, planted.Log, Defaults)
		fittest.Near(t, "the drift", f.Row(model.PerModel, "")[1], drift, 0.02)
		for i, name := range planted.Parameters.IDs {
			fittest.AllNear(t, "item "+name+", parameter", f.Row(model.PerItem, name), planted.Parameters.Rows[i][:2], 0.2)
		}
		fittest.Near(t, "the log-likelihood", f.LogLikelihood, f.PredictedLikelihood(t), 1e-6)
	}
}

// The loadings are compared by their products with each other, which no rotation changes.
func TestRecoversLoadings(t *testing.T) {
	for name, c := range map[string]struct {
		dims         int
		confirmatory bool
	}{"on the grid": {2, false}, "by the filter": {8, false}, "confirmatory": {8, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			planted := simulate.IRT{Students: 2000, Items: 5 * c.dims, Answers: 5 * c.dims, Parameters: 2, Dims: c.dims, Seed: 8}.Simulate()
			f := fittest.Fit(t, FitMIRT, planted.Log, DefaultsMIRT, func(s *model.Settings) { s.MIRT.Dims, s.MIRT.Confirmatory = c.dims, c.confirmatory })
			var squares, intercepts float64
			truth := planted.Parameters
			for i, x := range truth.Rows {
				row := f.Row(model.PerItem, truth.IDs[i])
				gap := row[4] + x[0]*x[1]
				intercepts += gap * gap
				for k, other := range truth.Rows {
					squares += math.Pow(floats.Dot(row[5:], f.Row(model.PerItem, truth.IDs[k])[5:])-x[0]*other[0]*float64(numeric.Bit(x[4] == other[4])), 2)
				}
			}
			items := float64(len(truth.Rows))
			fittest.Near(t, "the error of the products", math.Sqrt(squares)/items, 0, 0.22)
			fittest.Near(t, "the error of the intercepts", math.Sqrt(intercepts/items), 0, 0.12)
			if m := f.Model.(*filterModel); c.confirmatory {
				fittest.Near(t, "a correlation", m.links[0]*m.links[1], 0, 0.1)
				var file model.Tensors
				m.Store(&file)
				var err error
				f.Model, err = LoadMIRT(f.Job.Settings, f.Job.Shape, &file)
				fittest.Check(t, err)
				fittest.Near(t, "the log-likelihood after loading", f.PredictedLikelihood(t), f.LogLikelihood, 1e-6)
			}
		})
	}
}

func TestOneDimensionIsThe3PL(t *testing.T) {
	log := simulate.IRT{Students: 500, Items: 8, Answers: 8, Parameters: 3, Dims: 1, Seed: 9}.Simulate().Log
	line := fittest.Fit(t, ThreePL.Fit, log, Defaults)
	f := fittest.Fit(t, FitMIRT, log, DefaultsMIRT, func(s *model.Settings) { s.MIRT.Dims, s.MIRT.Asymptotes = 1, model.LowerAsymptote })
	fittest.AllNear(t, "parameter", f.Row(model.PerItem, "1"), line.Row(model.PerItem, "1")[:curveWidth], 0.01)
	fittest.Near(t, "the filter's log-likelihood", f.PredictedLikelihood(t), line.LogLikelihood, 1.5)
}

func TestDriftIsFittedOnWhatBundlesAllow(t *testing.T) {
	log := simulate.IRT{Students: 50, Items: 10, Answers: 20, Parameters: 1, Dims: 1, Drift: 0.1, Seed: 7}.Simulate().Log
	log.Bundled = make([]bool, log.Len())
	for a := range log.Bundled {
		log.Bundled[a] = a%4 > 0
	}
	f := fittest.Fit(t, FitDynamic, log, Defaults)
	fittest.Near(t, "the log-likelihood", f.LogLikelihood, f.PredictedLikelihood(t), 1e-6)
}
