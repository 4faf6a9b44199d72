package ising

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Options says which network to fit.
type Options struct {
	By    model.Scope // PerItem or PerSkill; by default skills, if the log has any
	Nodes int         // at most so many are kept, those that most students met
	// Penalty is the lasso's, in standard errors: a pair gets an edge only if it
	// depends on each other by more than that, given all other nodes.
	Penalty float64
	Compute model.Compute
}

// Fit maximises the penalised pseudo-likelihood: the product of each node's chance
// given the others. A node that a student did not meet counts as its mean.
func Fit(ctx context.Context, log *datasets.Log, options Options) (*Network, error) {
	if options.By == "" {
		options.By = model.PerItem
		if slices.ContainsFunc(log.Set, func(set int32) bool { return set != datasets.NoSkills }) {
			options.By = model.PerSkill
		}
	}
	o, err := observe(log, options.By, options.Nodes)
	if err != nil {
		return nil, err
	}
	p := newProblem(ctx, o, options)
	if err := p.checkSize(options.Penalty); err != nil {
		return nil, err
	}
	converged, weights := p.solve(), p.weights
	network := &Network{By: options.By, Nodes: o.names, LeftOut: o.all - p.n, Converged: converged, weights: weights, together: p.together}
	for i := range p.n {
		row := weights[i*p.n:][:p.n]
		intercept := row[i]
		row[i] = 0
		network.Thresholds = append(network.Thresholds, intercept-floats.Dot(row, p.means))
	}
	return network, ctx.Err()
}

// mostChanceEdges bounds the edges that a low penalty would keep even if all nodes were independent.
const mostChanceEdges = 200_000

func (p *problem) checkSize(penalty float64) error {
	entries := 0
	for _, penalty := range p.penalties {
		entries += numeric.Bit(!math.IsInf(penalty, 1))
	}
	if pairs := float64(entries / 2); pairs*math.Erfc(penalty/math.Sqrt2) > mostChanceEdges {
		return &model.SettingError{Name: "penalty", Problem: fmt.Sprintf(
			"is %v, so chance alone would keep over %d of the %.0f pairs as edges, which is too many to fit: raise it to %.1f, or keep fewer nodes",
			penalty, mostChanceEdges, pairs, math.Ceil(10*math.Sqrt2*math.Erfcinv(mostChanceEdges/pairs))/10)}
	}
	return nil
}
