package neural

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/internal/optim"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
)

// regress fits the training answers on their History.
func regress(ctx context.Context, d data) (features.Regression, error) {
	const width, usualVariance = features.HistoryWidth, 0.15
	usual, prior := features.RegressionPrior()
	correct := d.train.Correct
	rows, curvature := make([]features.Regression, len(correct)), prior
	for a := range rows {
		for i, value := range d.trainColumns.Histories(a, a+1) {
			rows[a][i] = float64(value) * features.HistoryUnit
		}
		rows[a][width] = 1
		for i, x := range rows[a] {
			curvature[i] += usualVariance * x * x
		}
	}
	evaluate := func(weights, gradient []float64) (logPosterior float64) {
		for i, weight := range weights {
			gradient[i] = prior[i] * (usual[i] - weight)
			logPosterior -= gradient[i] * (usual[i] - weight) / 2
		}
		for a := range rows {
			row, sign := rows[a][:], -1.0
			if correct[a] {
				sign = 1
			}
			chance := model.Logistic(sign * (row[0] + floats.Dot(weights, row)))
			logPosterior += math.Log(chance)
			floats.AddScaled(gradient, sign*(1-chance), row)
		}
		return logPosterior
	}
	weights := usual
	lbfgs := optim.LBFGS{Evaluate: evaluate, Curvature: curvature[:], Progress: func(model.Progress) {}}
	_, err := lbfgs.Maximise(ctx, weights[:], model.Stopping{Iterations: 100, Tolerance: 1e-6 * float64(len(rows))})
	return weights, err
}
