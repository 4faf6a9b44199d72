package logistic

import (
	"context"
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// chooseStiffness returns the factor on the ridge of the weights on values known after.
//
// Those are dozens of features that tell students apart, so a few students are learnt by heart, and no one factor suits all small
// logs. It is chosen by cross-validation over students: from one that all but turns them off, downwards for as long as every fold gains.
// On a large log the factor hardly matters, and would cost the most to choose.
func chooseStiffness(ctx context.Context, job model.Job, l *layout) (float64, error) {
	const folds, usual, largeLog = 3, 100, 100_000
	if l.side.After == 0 || job.Train.Len() >= largeLog || len(job.Train.Students) < folds {
		return usual, nil
	}
	var trials [folds]trial
	job.Context = datasets.Holdout{} // the folds are cut from the training answers alone
	for fold := range trials {
		train, held, m := job, job, &Model{layout: l}
		train.Train = l.side.Hide(job.Train.Select(func(s, _ int) bool { return s%folds != fold }), job.Settings.Seed)
		held.Train = job.Train.Select(func(s, _ int) bool { return s%folds == fold })
		t := &trials[fold]
		var err error
		if t.train, err = newRegression(ctx, train, m); err != nil {
			return 0, err
		}
		if t.held, err = newRegression(ctx, held, m); err != nil {
			return 0, err
		}
		t.weights, t.best = make([]float64, l.size()), math.Inf(-1)
	}
	best := 0.0
	for _, stiffness := range []float64{1e5, 1000, 100, 10} {
		for fold := range trials {
			t := &trials[fold]
			t.train.stiffen(l, stiffness*job.Settings.Logistic.Ridge)
			lbfgs := optim.LBFGS{Evaluate: t.train.evaluate, Curvature: t.train.curvature(), Progress: func(model.Progress) {}}
			if _, err := lbfgs.Maximise(ctx, t.weights, job.Settings.Stop.For(l.size())); err != nil {
				return 0, err
			}
			t.held.evaluate(t.weights, make([]float64, l.size()))
			if t.held.logLikelihood <= t.best {
				return best, nil
			}
			t.best = t.held.logLikelihood
		}
		best = stiffness
	}
	return best, nil
}

// trial is one fold. Each fit starts from the weights of the last.
type trial struct {
	train, held *regression
	weights     []float64
	best        float64 // held-out log-likelihood
}

// stiffen sets the ridge of the weights on values known after.
func (r *regression) stiffen(l *layout, ridge float64) {
	for w := l.side.first + l.side.Before; w < l.size(); w++ {
		r.ridge[w] = ridge
	}
}
