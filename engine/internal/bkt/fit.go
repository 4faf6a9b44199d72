package bkt

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Defaults declares the settings that Fit reads.
func Defaults(s *model.Settings) { s.Declare(declarations(false)...) }

// ForgettingDefaults declares the settings that FitForgetting reads.
func ForgettingDefaults(s *model.Settings) { s.Declare(declarations(true)...) }

// Fit fits BKT without forgetting.
func Fit(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
	if limitsOf(job.Settings.BKT, true).ranges[forget].Least > margin {
		return nil, model.Report{}, &model.SettingError{Name: "model", Problem: "is bkt, which never forgets: to set forget, use bkt-forget"}
	}
	return fit(ctx, job, limitsOf(job.Settings.BKT, false))
}

// FitForgetting fits BKT with forgetting.
func FitForgetting(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
	return fit(ctx, job, limitsOf(job.Settings.BKT, true))
}

func limitsOf(settings *model.BKT, forgets bool) *limits {
	ranges, _ := rangesOf(settings, forgets) // validated
	return &limits{ranges, !settings.AllowInverted}
}

func fit(ctx context.Context, job model.Job, l *limits) (model.Model, model.Report, error) {
	settings, units, items := job.Settings.BKT, job.Shape.Skills+1, 0
	m := &Model{skills: make([]float64, units*width), flags: make([]uint8, units)}
	m.setSpread(0, false)
	if settings.ItemGuessSlip {
		items = job.Shape.Items
	}
	data := sortAnswers(job.Train, m, items)
	k := knownFrom(job, data)
	result, err := m.fitSkills(ctx, job, data, l, k)
	if err == nil && (settings.ItemGuessSlip || settings.StudentLearning) {
		result, err = m.fitJointly(ctx, job, data, l, k)
	}
	if err != nil {
		return nil, model.Report{}, err
	}
	return m, m.report(job, l, k, result), nil
}

// The most answers that the pooled parameters are fitted on, and that restarts are compared on.
const pooledSample, restartSample = 30_000, 20_000

// fitSkills fits each skill on its own. The result's objective is the log-likelihood.
func (m *Model) fitSkills(ctx context.Context, job model.Job, data *sequences, l *limits, k known) (optim.Result, error) {
	if k.restore(m.skills); !k.whole() {
		m.fitPooled(ctx, job, data, l)
	}
	pooled := m.unit(m.pooled())
	logLikelihoods, iterations := make([]float64, m.unitCount()), make([]int, m.unitCount())
	err := parallel.NewPool[skillFit](job.Compute.Workers()).Each(ctx, parallel.Cut(data.starts, online.Grain), func(unit int, f *skillFit) {
		f.limits = l
		entries, x := data.of(unit), m.unit(unit)
		switch {
		case k.keeps(unit):
			m.flags[unit] = k.flags[unit] &^ unconverged
		case unit == m.pooled():
			m.flags[unit] = thin
		case len(entries) < max(1, job.Settings.BKT.MinAnswers):
			m.flags[unit] = thin
			copy(x, pooled)
		default:
			result := f.fit(ctx, job.Settings, unit, entries, pooled, x)
			logLikelihoods[unit], iterations[unit] = result.Objective, result.Iterations
			m.flags[unit] = uint8(int32(numeric.Bit(!result.Converged))) * unconverged
			return
		}
		f.load(entries)
		logLikelihoods[unit] = f.Step(x, make([]float64, width))
	})
	converged := !slices.Contains(m.flags, unconverged)
	return optim.Result{Objective: floats.Sum(logLikelihoods), Iterations: slices.Max(iterations), Converged: converged}, err
}

// fitPooled fits one chain to a sample of all answers.
func (m *Model) fitPooled(ctx context.Context, job model.Job, data *sequences, l *limits) {
	var everything []entry
	for unit := range m.unitCount() {
		if due := data.starts[unit+1]*pooledSample/len(data.entries) - len(everything); due > 0 {
			everything = sample(everything, data.of(unit), due)
		}
	}
	f, usual := skillFit{limits: l}, []float64{0.4, 0.15, 0.02, 0.25, 0.1}
	f.fit(ctx, job.Settings, m.pooled(), everything, usual, m.unit(m.pooled()))
}

// skillFit is EM for the five parameters of one skill.
type skillFit struct {
	builder builder
	pass
	limits  *limits
	em      optim.EM
	sampled []entry
}

func (f *skillFit) load(entries []entry) {
	const outcomeOnly = 1 // masks the item out of a symbol
	f.builder.grow(entries, outcomeOnly)
	f.enter(&f.builder.tree)
	for _, l := range f.leaves {
		f.ending[f.ends[l.end]]++
	}
}

// fit climbs a little way from the start and from random points, and then to the top from the best of them.
func (f *skillFit) fit(ctx context.Context, settings model.Settings, unit int, entries []entry, start, x []float64) optim.Result {
	f.sampled = sample(f.sampled[:0], entries, restartSample)
	f.load(f.sampled)
	random := rand.New(rand.NewPCG(settings.Seed, uint64(unit)))
	rough := model.Stopping{Iterations: min(settings.Stop.Iterations, 15), Tolerance: max(settings.Stop.Tolerance, 0.05)}
	trial, best := slices.Clone(start), math.Inf(-1)
	for range settings.BKT.Restarts {
		f.Project(trial)
		// The caller checks ctx.
		if result, _ := f.em.Maximise(ctx, f, trial, rough); result.Objective > best {
			best = result.Objective
			copy(x, trial)
		}
		for i, most := range [width]float64{0.9, 0.5, 0.2, 0.5, 0.4} {
			trial[i] = 0.01 + most*random.Float64()
		}
	}
	if len(f.sampled) < len(entries) {
		f.load(entries)
	}
	result, _ := f.em.Maximise(ctx, f, x, *settings.Stop)
	return result
}

func (f *skillFit) Step(x, next []float64) float64 {
	c, seen := chain{x[prior], x[learn], x[forget]}, [1]emission{}
	f.forward(c, []emission{emissionOf(x[guess], x[slip])})
	f.limits.fitChain(f.backward(c, seen[:]), x, next)
	next[guess], next[slip] = f.limits.fitErrors(seen[0], x[guess], x[slip])
	return f.logLikelihood()
}

func (f *skillFit) Project(x []float64) { f.limits.project(x) }

func (m *Model) report(job model.Job, l *limits, k known, result optim.Result) model.Report {
	flagged, kept := make([]int, len(flagNames)), 0
	for skill := range m.pooled() {
		if k.keeps(skill) {
			m.flags[skill], kept = k.flags[skill], kept+1
			continue
		}
		if m.flags[skill]&thin == 0 && l.touched(m.unit(skill)) {
			m.flags[skill] |= onBound
		}
		for i := range flagged {
			flagged[i] += int(m.flags[skill] >> i & 1)
		}
	}
	chains, spreads := m.pooled()-kept-flagged[0], 0
	if !k.whole() {
		chains, spreads = chains+min(flagged[0], 1), min(len(m.shares)-1, 1)
	}
	parameters := chains*l.free(prior, learn, forget, guess, slip) + (len(m.items)-len(k.items))/2*l.free(guess, slip) + spreads
	report := model.LikelihoodReport(model.Likelihood{
		LogLikelihood: result.Objective, Parameters: parameters, Iterations: result.Iterations, Converged: result.Converged,
	}, len(job.Train.Students))
	if job.Start != nil {
		report.Notes = append(report.Notes, fmt.Sprintf("%d of %d skills were known, and keep their parameters", kept, m.pooled()))
	}
	for i, what := range []string{
		fmt.Sprintf("have under %d answers and take the pooled parameters", job.Settings.BKT.MinAnswers),
		"have a parameter on a bound", "did not converge",
	} {
		if flagged[i] > 0 {
			report.Notes = append(report.Notes, fmt.Sprintf("%d of %d skills %s; params flags them as %q", flagged[i], m.pooled(), what, flagNames[i]))
		}
	}
	return report
}
