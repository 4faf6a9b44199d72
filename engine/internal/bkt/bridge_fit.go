package bkt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// BridgeDefaults declares the settings that FitBridge reads.
func BridgeDefaults(s *model.Settings) {
	s.Declare(slices.Concat(model.IRTOptions, model.StoppingOptions)...)
	s.Stop.Tolerance = 1e-2
}

// The first values, which the weak priors also lean to. Difficulties lean to their own mean.
const usualAbility, usualGuess, usualSlip, difficultySpread = -2, 0.2, 0.08, 1.5

// bridgeFit is EM for a Bridge. Its unknowns are the items, the logarithms of the shares, and the mean difficulty.
type bridgeFit struct {
	*mixture
	b         *Bridge
	limits    *limits
	weight    float64 // of the priors: 1 or 0
	logPriors []float64
	known     []float64 // the first items, which a continued model keeps
}

// FitBridge fits a Bridge.
func FitBridge(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
	items, log := job.Shape.Items, online.WithItems(job.Train)
	b := &Bridge{items: make([]float64, (items+1)*bridgeWidth), shares: make([]float64, bridgeRates), skillItems: make([][]int32, job.Shape.Skills)}
	for item, skills := range online.TrainedSkills(job) {
		for _, skill := range skills {
			b.skillItems[skill] = append(b.skillItems[skill], int32(item))
		}
	}
	f := &bridgeFit{
		mixture: newMixture(ctx, job.Compute, b, len(log.Students), sortAnswers(log, b, 0)), b: b, limits: limitsOf(&model.BKT{}, true),
		weight: float64(int32(numeric.Bit(job.Settings.IRT.Prior == model.WeakPrior))), logPriors: make([]float64, items),
	}
	if job.Start != nil {
		old := job.Start.Model.(*Bridge)
		if f.known = old.items[:old.unknown()*bridgeWidth]; f.data.starts[old.unknown()] == 0 {
			return nil, model.Report{}, online.ErrNoCommonItem
		}
	}
	em, unknowns := optim.EM{Progress: job.Progress}, items*bridgeWidth-len(f.known)+bridgeRates-1
	result, err := em.Maximise(ctx, f, f.start(), job.Settings.Stop.For(unknowns))
	if err != nil {
		return nil, model.Report{}, err
	}
	typical := b.item(items)
	for item := range items {
		floats.AddScaled(typical, 1/float64(items), b.item(item))
	}
	typical[0] = difficulties.Clamp(typical[0])
	return b.prepare(), model.LikelihoodReport(model.Likelihood{
		LogLikelihood: f.logLikelihood, Parameters: unknowns, Iterations: result.Iterations, Converged: result.Converged,
	}, len(log.Students)), nil
}

func (f *bridgeFit) split(x []float64) (items, logShares []float64, centre *float64) {
	end := len(f.logPriors) * bridgeWidth
	return x[:end], x[end : end+bridgeRates], &x[end+bridgeRates]
}

func (f *bridgeFit) start() []float64 {
	var x []float64
	var sum float64
	for item := range f.logPriors {
		right, wrong := 2.0, 1.0
		for _, e := range f.data.of(item) {
			right, wrong = right+float64(e.symbol), wrong+float64(1-e.symbol)
		}
		difficulty := usualAbility - 1.5*math.Log(right/wrong)
		x, sum = append(x, difficulty, usualGuess, usualSlip), sum+difficulty
	}
	for _, ability := range bridgeAbility {
		x = append(x, -(ability-usualAbility)*(ability-usualAbility)/2)
	}
	x = append(x, sum/float64(len(f.logPriors)))
	f.Project(x)
	return x
}

func (f *bridgeFit) Project(x []float64) {
	items, logShares, _ := f.split(x)
	for item := range slices.Chunk(items, bridgeWidth) {
		item[0] = difficulties.Clamp(item[0])
		item[1], item[2] = f.limits.errors(item[1], item[2], item[1])
	}
	copy(items, f.known)
	floats.AddConst(-floats.LogSumExp(logShares), logShares)
}

func (f *bridgeFit) Step(x, next []float64) float64 {
	items, logShares, centre := f.split(x)
	copy(f.b.items, items)
	f.b.setForgets()
	for r, logShare := range logShares {
		f.b.shares[r] = math.Exp(logShare)
	}
	copy(next, x)
	nextItems, nextShares, nextCentre := f.split(next)
	f.expect(func(item int, byRate []transitions) {
		if at := item * bridgeWidth; at >= len(f.known) {
			f.updateItem(item, byRate, nextItems[at:], *centre)
		} else {
			f.logPriors[item] = f.difficultyPrior(items[at], *centre)
		}
	})
	*nextCentre = 0
	for item := range slices.Chunk(nextItems, bridgeWidth) {
		*nextCentre += item[0] / float64(len(f.logPriors))
	}
	// One made-up student, spread over all rates, keeps each of them possible for a new student.
	students := slices.Repeat([]float64{1.0 / bridgeRates}, bridgeRates)
	for posterior := range slices.Chunk(f.posteriors, bridgeRates) {
		floats.Add(students, posterior)
	}
	for r, count := range students {
		nextShares[r] = math.Log(count / floats.Sum(students))
	}
	return f.logLikelihood + floats.Sum(f.logPriors) + floats.Sum(logShares)/bridgeRates
}

func (f *bridgeFit) difficultyPrior(difficulty, centre float64) float64 {
	precision := f.weight / (difficultySpread * difficultySpread)
	return -precision * (difficulty - centre) * (difficulty - centre) / 2
}

func (f *bridgeFit) updateItem(item int, byRate []transitions, x []float64, centre float64) {
	seen, precision := f.seen[f.data.itemStarts[item]], f.weight/(difficultySpread*difficultySpread)
	if f.weight > 0 {
		prior := priorAt(usualGuess, usualSlip)
		f.logPriors[item] = prior.logDensity(x[1], x[2]) + f.difficultyPrior(x[0], centre)
		seen.add(emission(prior))
	}
	x[1], x[2] = f.limits.fitErrors(seen, x[1], x[2])

	// A Newton step in the difficulty, which governs both forgetting and the equilibrium that chains start at.
	forgetting := f.b.forgets[item]
	slope, curvature, odds := precision*(centre-x[0]), precision, forgetting/(1-forgetting)
	for r, t := range byRate {
		starts := t.first.no + t.first.yes
		if starts == 0 { // no student has this rate
			continue
		}
		lacks := forgetting / (forgetting + bridgeLearning[r])
		slope += t.first.no - starts*lacks + t.moved.yes - t.stayed.yes*odds
		curvature += starts*lacks*(1-lacks) + t.stayed.yes*odds*(1+odds)
	}
	x[0] = difficulties.Clamp(min(x[0]+newtonStep(slope, curvature), x[0]/2))
}
