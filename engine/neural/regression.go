package neural

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// regress fits the training answers on their History.
func regress(ctx context.Context, d data, side features.Side) (features.Regression, error) {
	usual, prior := features.RegressionPrior(side)
	correct, history, width := d.train.Correct, d.trainColumns.Asked().Histories(0, d.train.Len()), side.RowWidth()
	row, bias := make([]float64, len(usual)), len(usual)-1
	row[bias] = 1
	read := func(a int) {
		for i, value := range history[a*width:][:bias] {
			row[i] = float64(value) * features.HistoryUnit
		}
	}
	var trained []int
	for a := range correct {
		if d.inContext().Scores(a) {
			trained = append(trained, a)
		}
	}
	const usualVariance, sample = 0.15, 5000
	hessian, stride := mat.NewSymDense(len(row), nil), 1+len(trained)/sample
	for i, precision := range prior {
		hessian.SetSym(i, i, precision)
	}
	for i := 0; i < len(trained); i += stride {
		read(trained[i])
		hessian.SymRankOne(hessian, usualVariance*float64(stride), mat.NewVecDense(len(row), row))
	}
	evaluate := func(weights, gradient []float64) (logPosterior float64) {
		for i, weight := range weights {
			gradient[i] = prior[i] * (usual[i] - weight)
			logPosterior -= gradient[i] * (usual[i] - weight) / 2
		}
		for _, a := range trained {
			read(a)
			sign := -1.0
			if correct[a] {
				sign = 1
			}
			chance := model.Logistic(sign * (row[features.QuestionEasiness] + floats.Dot(weights, row)))
			logPosterior += math.Log(chance)
			floats.AddScaled(gradient, sign*(1-chance), row)
		}
		return logPosterior
	}
	return maximise(ctx, evaluate, usual, hessian, 1e-6*float64(len(trained)))
}

// maximise searches from start in coordinates in which a rough Hessian is the identity.
// The features are so alike that in their own coordinates it takes several times the steps.
func maximise(ctx context.Context, evaluate func(x, gradient []float64) float64, start []float64, hessian *mat.SymDense, tolerance float64) ([]float64, error) {
	var factors mat.Cholesky
	var toWeights mat.TriDense
	if !factors.Factorize(hessian) || toWeights.InverseTri(factors.RawU()) != nil {
		return nil, errors.New("the features of the regression are too large")
	}
	n := len(start)
	x, gradient := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	lbfgs := optim.LBFGS{Curvature: slices.Repeat([]float64{1}, n), Progress: func(model.Progress) {}, Evaluate: func(z, slope []float64) float64 {
		x.MulVec(&toWeights, mat.NewVecDense(n, z))
		floats.Add(x.RawVector().Data, start)
		objective := evaluate(x.RawVector().Data, gradient.RawVector().Data)
		mat.NewVecDense(n, slope).MulVec(toWeights.T(), gradient)
		return objective
	}}
	_, err := lbfgs.Maximise(ctx, make([]float64, n), model.Stopping{Iterations: 100, Tolerance: tolerance})
	return x.RawVector().Data, err // the last evaluation is at the maximum
}
