package bkt

import (
	"context"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// jointFit is EM for all skills at once, which a guess and slip per item or a rate of
// learning per student calls for. Its unknowns are Model.skills, Model.items and Model.spread.
type jointFit struct {
	*mixture
	m          *Model
	limits     *limits
	known      known
	perStudent bool
	priors     []errorPrior // by item: at the plain fit of its first skill

	spreadSlopes, spreadCurvatures []float64 // by unit
}

// fitJointly goes on from the fit of each skill. The result's objective is the log-likelihood.
func (m *Model) fitJointly(ctx context.Context, job model.Job, data *sequences, l *limits, k known) (optim.Result, error) {
	f := &jointFit{
		m: m, limits: l, known: k, perStudent: job.Settings.BKT.StudentLearning,
		spreadSlopes: make([]float64, m.unitCount()), spreadCurvatures: make([]float64, m.unitCount()),
	}
	if job.Settings.BKT.ItemGuessSlip {
		f.startItems(data, job.Shape.Items)
	}
	if m.setSpread(0.5*float64(int32(numeric.Bit(f.perStudent))), f.perStudent); k.whole() {
		m.setSpread(k.spread, f.perStudent)
	}
	f.mixture = newMixture(ctx, job.Compute, m, len(job.Train.Students), data)
	stop := *job.Settings.Stop
	stop.Tolerance *= float64(m.unitCount()) // it is meant for one skill
	em := optim.EM{Progress: job.Progress}
	result, err := em.Maximise(ctx, f, slices.Concat(m.skills, m.items, []float64{m.spread}), stop)
	for unit := range m.flags {
		m.flags[unit] &^= unconverged
	}
	result.Objective = f.logLikelihood
	return result, err
}

func (f *jointFit) startItems(data *sequences, items int) {
	f.m.items, f.priors = make([]float64, 2*items), make([]errorPrior, items)
	for unit := f.m.pooled(); unit >= 0; unit-- {
		x := f.m.unit(unit)
		for _, item := range data.items[data.itemStarts[unit]:data.itemStarts[unit+1]] {
			if item != datasets.None {
				copy(f.m.items[2*item:], x[guess:])
				f.priors[item] = priorAt(x[guess], x[slip])
			}
		}
	}
	copy(f.m.items, f.known.items)
}

func (f *jointFit) split(x []float64) (skills, items []float64, spread *float64) {
	return x[:len(f.m.skills)], x[len(f.m.skills) : len(x)-1], &x[len(x)-1]
}

func (f *jointFit) Project(x []float64) {
	skills, items, spread := f.split(x)
	for unit := range slices.Chunk(skills, width) {
		f.limits.project(unit)
	}
	for item := range slices.Chunk(items, 2) {
		item[0], item[1] = f.limits.errors(item[0], item[1], item[0])
	}
	*spread = model.Range{Most: mostSpread}.Clamp(*spread)
	f.known.restore(skills)
	copy(items, f.known.items)
}

func (f *jointFit) Step(x, next []float64) float64 {
	skills, items, spread := f.split(x)
	copy(f.m.skills, skills)
	copy(f.m.items, items)
	f.m.setSpread(*spread, f.perStudent)

	copy(next, x)
	skills, items, spread = f.split(next)
	f.expect(func(unit int, byRate []transitions) {
		if f.m.flags[unit]&thin == 0 && !f.known.keeps(unit) {
			f.updateSkill(unit, byRate, skills[unit*width:][:width])
		}
	})
	var slope, curvature float64
	for unit := range f.spreadSlopes {
		slope, curvature = slope+f.spreadSlopes[unit], curvature+f.spreadCurvatures[unit]
	}
	if !f.known.whole() {
		*spread = model.Range{Most: mostSpread}.Clamp(*spread + newtonStep(slope, curvature))
	}
	return f.logLikelihood + f.updateItems(items)
}

// newtonStep is the step to the top of a parabola, but no further than 1.
func newtonStep(slope, curvature float64) float64 { return max(-1, min(1, slope/(curvature+1e-9))) }

func (f *jointFit) updateSkill(unit int, byRate []transitions, x []float64) {
	var total transitions
	for _, t := range byRate {
		total.add(t)
	}
	oldLearn := x[learn]
	f.limits.fitChain(total, x, x)
	if f.m.items == nil {
		x[guess], x[slip] = f.limits.fitErrors(f.seen[f.data.itemStarts[unit]], x[guess], x[slip])
	}
	if f.perStudent {
		slope, curvature := f.learningSlopes(oldLearn, byRate)
		x[learn] = f.limits.ranges[learn].Clamp(boosted(oldLearn, math.Exp(newtonStep(slope[0], curvature[0]))))
		slope, curvature = f.learningSlopes(x[learn], byRate)
		f.spreadSlopes[unit], f.spreadCurvatures[unit] = slope[1], curvature[1]
	}
}

// learningSlopes differentiates the expected log-likelihood by a skill's logit of learning, and then by the spread.
func (f *jointFit) learningSlopes(learning float64, byRate []transitions) (slope, curvature [2]float64) {
	for r, t := range byRate {
		p, chances, z := boosted(learning, f.m.boosts[r]), t.moved.no+t.stayed.no, rateNodes[r]
		surprise, variance := t.moved.no-chances*p, chances*p*(1-p)
		slope[0], curvature[0] = slope[0]+surprise, curvature[0]+variance
		slope[1], curvature[1] = slope[1]+surprise*z, curvature[1]+variance*z*z
	}
	return slope, curvature
}

// updateItems returns the log prior of the old values.
func (f *jointFit) updateItems(items []float64) (logPrior float64) {
	totals := slices.Clone(f.priors)
	for i, item := range f.data.items {
		if item != datasets.None {
			(*emission)(&totals[item]).add(f.seen[i])
		}
	}
	for item := len(f.known.items) / 2; item < len(totals); item++ {
		x, total := items[2*item:], totals[item]
		logPrior += f.priors[item].logDensity(x[0], x[1])
		x[0], x[1] = f.limits.fitErrors(emission(total), x[0], x[1])
	}
	return logPrior
}
