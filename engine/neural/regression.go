package neural

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// regress fits the training answers on their History.
func regress(ctx context.Context, d data, side features.Side) (features.Regression, error) {
	const usualVariance = 0.15
	usual, prior := features.RegressionPrior(side)
	correct, history, width := d.train.Correct, d.trainColumns.Asked().Histories(0, d.train.Len()), side.RowWidth()
	row, bias := make([]float64, len(usual)), len(usual)-1
	row[bias] = 1
	read := func(a int) {
		for i, value := range history[a*width:][:bias] {
			row[i] = float64(value) * features.HistoryUnit
		}
	}
	curvature := slices.Clone(prior)
	var trained []int
	for a := range correct {
		if d.inContext().Scores(a) {
			trained = append(trained, a)
		}
	}
	for _, a := range trained {
		read(a)
		for i, x := range row {
			curvature[i] += usualVariance * x * x
		}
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
	weights := slices.Clone(usual)
	lbfgs := optim.LBFGS{Evaluate: evaluate, Curvature: curvature, Progress: func(model.Progress) {}}
	_, err := lbfgs.Maximise(ctx, weights, model.Stopping{Iterations: 100, Tolerance: 1e-6 * float64(len(trained))})
	return weights, err
}
