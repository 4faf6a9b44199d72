package irt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

var (
	links  = model.Range{Least: -0.99, Most: 0.99}
	drifts = model.Range{Least: 0, Most: 2}
)

// The first values of the population, and the spread of the weak prior about a link's.
const usualLink, linkSpread, usualDrift = 0.7, 0.5, 0.05

// filterFit maximises the likelihood that the filter gives the answers, each from the bundles before it.
type filterFit struct {
	*design
	ctx   context.Context
	log   *datasets.Log
	pool  parallel.Pool[tape]
	spans []parallel.Span

	at            *filtered
	gradients     []filtered // by span; all are added to the first
	free          []unknown
	logLikelihood float64
}

// unknown is a parameter that the optimiser sees as the logit of its place within its limits.
type unknown struct {
	value, gradient *float64
	limit           model.Range
}

func (u unknown) stretch() float64 {
	return (*u.value - u.limit.Least) * (u.limit.Most - *u.value) / (u.limit.Most - u.limit.Least)
}

// fitFilter moves the parameters to the top. The drift is fitted unless it is 0 or known. The result's objective is the log-likelihood.
func fitFilter(ctx context.Context, job model.Job, d *design, log *datasets.Log, counts []tally, at *filtered) (optim.Result, error) {
	f := newFilterFit(ctx, job.Compute, d, log, at)
	lbfgs := optim.LBFGS{Evaluate: f.evaluate, Progress: job.Progress}
	var x []float64
	add := func(value, gradient *float64, limit model.Range, curvature float64) {
		u := unknown{value, gradient, limit}
		margin := 1e-6 * (limit.Most - limit.Least)
		*value = model.Range{Least: limit.Least + margin, Most: limit.Most - margin}.Clamp(*value)
		f.free, x = append(f.free, u), append(x, math.Log((*value-limit.Least)/(limit.Most-*value)))
		lbfgs.Curvature = append(lbfgs.Curvature, curvature*u.stretch()*u.stretch())
	}
	gradient, answers, students := &f.gradients[0], float64(log.Len()), float64(len(log.Students))
	if d.fitsSlope() {
		add(&at.items[0], &gradient.items[0], slopes, 1+students)
	}
	for i, t := range counts {
		item, share := d.item(at.items, i), t.shareNear(0.5, 2)
		for j := numeric.Bit(d.oneSlope); j < d.fitted(len(item)) && !d.isKnown(i); j++ {
			// An answer tells less about a loading than about the intercept, and most about an asymptote.
			information := t.all * share * (1 - share) * []float64{0.4, 0.8, 4, 12}[max(0, j+1-len(item.loadings()))]
			add(&item[j], &d.item(gradient.items, i)[j], d.limit(j, len(item)), information+max(0.4, d.prior(i, item, j).curvature))
		}
	}
	for axis := len(d.known.links); axis < len(at.links); axis++ {
		add(&at.links[axis], &gradient.links[axis], links, 4+min(students, answers/float64(10*d.dims())))
	}
	for _, axis := range d.linked {
		for j, limit := range groupLimits {
			add(&at.group[2*axis+j], &gradient.group[2*axis+j], limit, 1+min(students, answers/float64(5*d.dims())))
		}
	}
	if at.drift > 0 && d.known.drift == 0 {
		add(&at.drift, &gradient.drift, drifts, 100+answers)
	}
	result, err := lbfgs.Maximise(ctx, x, job.Settings.Stop.For(len(x)))
	result.Objective = f.logLikelihood
	return result, err
}

func newFilterFit(ctx context.Context, on model.Compute, d *design, log *datasets.Log, at *filtered) *filterFit {
	f := &filterFit{design: d, ctx: ctx, log: log, pool: parallel.NewPool[tape](on.Workers()), spans: parallel.CutForSums(log.Starts, d.size()/8+1), at: at}
	for range f.spans {
		f.gradients = append(f.gradients, filtered{make([]float64, d.size()), population{links: slices.Clone(at.links), group: slices.Clone(at.group)}})
	}
	return f
}

func (f *filterFit) evaluate(x, gradient []float64) float64 {
	for n, u := range f.free {
		*u.value = u.limit.Least + (u.limit.Most-u.limit.Least)*model.Logistic(x[n])
	}
	f.Project(f.at.items)
	objective := f.differentiate() + f.addPriors()
	for n, u := range f.free {
		gradient[n] = *u.gradient * u.stretch()
	}
	return objective
}

// differentiate returns the log-likelihood. Once ctx ends its results are void.
func (f *filterFit) differentiate() float64 {
	sums := make([]float64, len(f.spans))
	_ = f.pool.Run(f.ctx, len(f.spans), func(part int, t *tape) {
		gradient, sum := f.gradients[part], 0.0 // a copy, so that threads share no cache line
		clear(gradient.items)
		clear(gradient.links)
		clear(gradient.group)
		gradient.drift = 0
		for student := f.spans[part].First; student < f.spans[part].End && f.ctx.Err() == nil; student++ {
			sum += t.run(f.layout, f.at, &gradient, f.log, student)
		}
		sums[part], f.gradients[part].drift = sum, gradient.drift
	})
	total := &f.gradients[0]
	for _, part := range f.gradients[1:] {
		floats.Add(total.items, part.items)
		floats.Add(total.links, part.links)
		floats.Add(total.group, part.group)
		total.drift += part.drift
	}
	f.logLikelihood = floats.Sum(sums)
	return f.logLikelihood
}

func (f *filterFit) addPriors() (logPrior float64) {
	total := &f.gradients[0]
	for i := range f.count() {
		x, gradient := f.item(f.at.items, i), f.item(total.items, i)
		for j := range f.fitted(len(x)) {
			p := f.prior(i, x, j)
			logPrior, gradient[j] = logPrior+p.value, gradient[j]+p.slope
		}
		if f.oneSlope && i > 0 {
			total.items[0] += gradient[0]
		}
	}
	for axis := range len(f.at.links) * numeric.Bit(f.priors) {
		p := normalDensity(f.at.links[axis], usualLink, linkSpread)
		logPrior, total.links[axis] = logPrior+p.value, total.links[axis]+p.slope
	}
	for _, axis := range f.linked {
		value, byMean, bySpread := f.groupPrior(f.at.group, axis)
		logPrior += value
		floats.Add(total.group[2*axis:][:2], []float64{byMean, bySpread})
	}
	return logPrior
}
