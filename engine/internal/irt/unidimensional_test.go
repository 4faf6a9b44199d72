package irt

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func noPrior(s *model.Settings) { s.IRT.Prior, s.Stop.Tolerance = model.NoPrior, 1e-8 }

func TestSoftplusTable(t *testing.T) {
	for z := -45.0; z < 45; z += 0.0137 {
		softplus, logistic := numeric.Softplus().At(z)
		fittest.Near(t, "softplus", softplus, math.Log1p(math.Exp(z)), 1e-9)
		fittest.Near(t, "logistic", logistic, 1/(1+math.Exp(-z)), 1e-7)
	}
}

// overAbility integrates against the normal density, by another rule than the grid's.
func overAbility(f func(ability float64) float64) float64 {
	return quad.Fixed(func(x float64) float64 { return f(x*math.Sqrt2) / math.SqrtPi }, math.Inf(-1), math.Inf(1), 60, quad.Hermite{}, 0)
}

func TestTracerByHand(t *testing.T) {
	first, second := item{1.2, 0.3, 0.2, 0.1}, item{0.7, -1, 0, 0}
	tracer := (&gridModel{bank: newBank(newLayout(2, 1, nil), slices.Concat(first, second), [][]int32{{0}, {1}}, 2)}).NewTracer()
	means, errors := tracer.(model.AbilityTracer).Abilities()
	fittest.AllNear(t, "the prior's moment", append(means, errors...), []float64{0, 1}, 1e-6)

	tracer.Observe(model.Question{Item: 0}, model.Outcome{Correct: false})
	given := func(f func(float64) float64) float64 {
		wrong := func(x float64) float64 { return 1 - first.curve().At(x) }
		return overAbility(func(x float64) float64 { return wrong(x) * f(x) }) / overAbility(wrong)
	}
	got, ability := fittest.Ask(tracer, model.Question{Item: 1}), given(func(x float64) float64 { return x })
	p := second.curve().At(ability)
	fittest.AllNear(t, "part", []float64{got.Probability, got.Ability, got.Difficulty, got.Information, fittest.Mastery(tracer, 1)},
		[]float64{given(second.curve().At), ability, 1 / 0.7, 0.49 * p * (1 - p), given(second.curve().At)}, 1e-6)
}

func TestLongHistoryKeepsItsPrecision(t *testing.T) {
	tracer := (&gridModel{bank: newBank(newLayout(1, 1, nil), item{1, 0, 0, 0}, [][]int32{{0}}, 1)}).NewTracer()
	const answers = 100_000
	for step := range answers { // the wrong ones come last, when the true ability has long been ruled out
		tracer.Observe(model.Question{}, model.Outcome{Correct: step < 0.63*answers})
	}
	means, errors := tracer.(model.AbilityTracer).Abilities()
	fittest.Near(t, "the ability", means[0], math.Log(63.0/37), 0.003)
	fittest.Near(t, "its error", errors[0], 1/math.Sqrt(answers*0.63*0.37), 2e-4)
}

func curveOf(x []float64) model.ItemCurve {
	return model.ItemCurve{Discrimination: x[0], Difficulty: x[1], Guess: x[2], Slip: x[3]}
}

func TestRecoversPlantedItems(t *testing.T) {
	for variant := Rasch; variant <= FourPL; variant++ {
		planted := simulate.IRT{Students: 4000, Items: 20, Answers: 20, Parameters: int(variant), Dims: 1, Seed: 4}.Simulate()
		f := fittest.Fit(t, variant.Fit, planted.Log, Defaults)
		var squares float64
		for i, name := range planted.Parameters.IDs {
			row, truth := f.Row(model.PerItem, name), planted.Parameters.Rows[i]
			for j := range max(2, int(variant)) {
				z := (row[j] - truth[j]) / row[curveWidth+j]
				squares += z * z / float64(20*max(2, variant))
			}
			for _, ability := range []float64{-1, 0, 1} {
				fittest.Near(t, "item "+name+"'s curve", curveOf(row).At(ability), curveOf(truth).At(ability), 0.05)
			}
		}
		// All errors share those of the scale, so their mean square varies widely.
		fittest.Near(t, "the root mean square z-score", math.Sqrt(squares), 1, 0.55)
		fittest.Near(t, "the log-likelihood", f.LogLikelihood, f.PredictedLikelihood(t), 0.01)
		if want := []int{21, 40, 60, 80}[variant-1]; f.Parameters != want || f.AIC != float64(2*want)-2*f.LogLikelihood || f.Notes != nil {
			t.Errorf("got %+v, %q", f.Likelihood, f.Notes)
		}
	}
}

// logPosterior is written out plainly: curves holds each item's discrimination, difficulty, guess and slip.
func logPosterior(d *design, log *datasets.Log, curves []float64) (sum float64) {
	g := newGrid(1, axisNodes)
	chances := make([][axisNodes][2]float64, d.count())
	for i := range chances {
		c := curves[i*curveWidth:]
		x := item{c[0], -c[0] * c[1], c[2], c[3]}
		for j := range x {
			sum += d.prior(i, x, j).value
		}
		for node, ability := range g.abilities[0] {
			chances[i][node] = [2]float64{1 - x.curve().At(ability), x.curve().At(ability)}
		}
	}
	for s := range log.Students {
		var marginal float64
		for node, mass := range axisPrior() {
			for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
				mass *= chances[log.Item[a]][node][numeric.Bit(log.Correct[a])]
			}
			marginal += mass
		}
		sum += math.Log(marginal)
	}
	return sum
}

func TestEstimateIsTheTopAndErrorsAreItsCurvature(t *testing.T) {
	for _, variant := range []Unidimensional{Rasch, TwoPL, FourPL} {
		// Sparse, with repeated attempts.
		log := simulate.IRT{Students: 200, Items: 3, Answers: 7, Parameters: int(variant), Dims: 1, Seed: 5}.Simulate().Log
		f := fittest.Fit(t, variant.Fit, log, Defaults, noPrior, func(s *model.Settings) {
			if variant == FourPL {
				s.IRT.Prior = model.WeakPrior
			}
		})
		m, d := f.Model.(*gridModel), variant.design(f.Job)
		d.start(tallies(f.Job.Train, 3), f.Job)
		var curves, top, errors []float64
		var places []int
		for i, curve := range m.ItemCurves() {
			curves = curve.Append(curves)
			for j := numeric.Bit(variant == Rasch && i > 0); j < d.fitted(curveWidth); j++ {
				places, top, errors = append(places, i*curveWidth+j), append(top, curves[i*curveWidth+j]), append(errors, m.errors[i*curveWidth+j])
			}
		}
		objective := func(x []float64) float64 {
			for n, place := range places {
				curves[place] = x[n]
			}
			if variant == Rasch {
				curves[curveWidth], curves[2*curveWidth] = x[0], x[0]
			}
			return -logPosterior(d, f.Job.Train, curves)
		}
		fittest.AllNear(t, "derivative", fd.Gradient(nil, objective, top, &fd.Settings{Formula: fd.Central}), make([]float64, len(top)), 0.01)
		var hessian mat.SymDense
		var inverse mat.Dense
		fd.Hessian(&hessian, objective, top, &fd.Settings{Formula: fd.Central, Step: 1e-4})
		fittest.Check(t, inverse.Inverse(&hessian))
		for n, got := range errors {
			fittest.Near(t, "the ratio of standard errors", got/math.Sqrt(inverse.At(n, n)), 1, map[bool]float64{false: 0.002, true: 0.1}[variant == FourPL])
		}
	}
}

func TestApproximateErrorsAreNearTheFullOnes(t *testing.T) {
	job, _ := fittest.Job(t, simulate.IRT{Students: 1500, Items: 60, Answers: 60, Parameters: 2, Dims: 1, Seed: 6}.Simulate().Log, Defaults)
	d := TwoPL.design(job)
	values, f := d.start(tallies(job.Train, d.count()), job), newGridFit(t.Context(), job.Compute, d, newGrid(1, axisNodes), job.Train)
	_, err := f.maximise(job, values)
	fittest.Check(t, err)
	exact, full := f.standardErrors()
	if !full {
		t.Fatal("the full information was not used")
	}
	for i, approximate := range f.approximateErrors() {
		fittest.Near(t, "the ratio of standard errors", approximate/exact[i], 1, 0.1)
	}
}

func TestPriorsKeepConstantItemsFinite(t *testing.T) {
	log := fittest.Log(slices.Repeat([]string{"easy+ hard- a+ b+", "easy+ hard- a- b-", "easy+ hard- a+ b-", "a+"}, 25)...)
	for variant := Rasch; variant <= FourPL; variant++ {
		f := fittest.Fit(t, variant.Fit, log, Defaults)
		if easy, hard := f.Row(model.PerItem, "easy")[1], f.Row(model.PerItem, "hard")[1]; !(easy > -10 && easy < -2 && hard > 2 && hard < 10) {
			t.Errorf("model %d: the difficulties are %v and %v", variant, easy, hard)
		}
		plain := fittest.Fit(t, variant.Fit, log, Defaults, noPrior).Model.(*gridModel)
		if easy := plain.item(plain.values, 0); !model.Finite(plain.values) || easy.flags() == "" {
			t.Errorf("model %d without priors: %v is not flagged", variant, easy)
		}
	}
}

func TestDiscriminationStaysPositive(t *testing.T) {
	log := fittest.Log(slices.Repeat([]string{"a+ b+ c+ odd-", "a- b- c- odd+", "a+ b- c+ odd-", "a- b+ c- odd+", "a- b+ c+ odd+"}, 20)...)
	m := fittest.Fit(t, TwoPL.Fit, log, Defaults, noPrior).Model.(*gridModel)
	if odd := m.item(m.values, 3); odd[0] <= 0 || odd.flags() != "flat" {
		t.Errorf("got %v", odd)
	}
}
