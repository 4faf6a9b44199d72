package irt

import (
	"math"
	"math/rand/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// The limits of parameters. Only a fit without priors comes near them.
var (
	slopes     = model.Range{Least: 0.01, Most: 16}
	loadings   = model.Range{Least: -16, Most: 16}
	intercepts = model.Range{Least: -40, Most: 40}
	guesses    = model.Range{Least: 1e-6, Most: 0.6}
	slips      = model.Range{Least: 1e-6, Most: 0.39}
)

// The weak priors.
const (
	slopeSpread     = 0.6 // of the logarithm, about 0
	loadingSpread   = 0.4 // about 0, in all dimensions but the first, where it is slopeSpread about 1
	interceptSpread = 1.5 // about the logit of the share right

	usualGuess, guessWeight = 0.15, 12 // as if from so many answers
	usualSlip, slipWeight   = 0.05, 20
)

// design is what a model fits, and under which priors.
type design struct {
	*layout
	oneSlope    bool // all items share it
	signed      bool // loadings may be negative
	guess, slip bool
	priors      bool
	centres     []float64 // of the intercepts, by item
	itemSkills  [][]int32

	known  known
	linked []int // the dimensions in which the group is fitted
}

func newDesign(job model.Job, l *layout, asymptotes model.Asymptotes) *design {
	return &design{
		layout: l, guess: asymptotes != model.NoAsymptotes, slip: asymptotes == model.BothAsymptotes,
		priors: job.Settings.IRT.Prior == model.WeakPrior, itemSkills: online.TrainedSkills(job), known: knownFrom(job.Start),
	}
}

// limit returns the range of the j-th of an item's n parameters.
func (d *design) limit(j, n int) model.Range {
	switch {
	case j == n-1 && d.slip:
		return slips
	case j == n-2 && d.guess:
		return guesses
	case j >= n-2:
		return model.Range{}
	case j == n-3:
		return intercepts
	case d.signed:
		return loadings
	}
	return slopes
}

// fitted returns how many of an item's n parameters are fitted. They come first.
func (d *design) fitted(n int) int {
	switch {
	case d.slip:
		return n
	case d.guess:
		return n - 1
	}
	return n - 2
}

// unknowns counts the parameters that the data can tell apart.
func (d *design) unknowns() int {
	items := d.count() - d.known.count()
	count := d.size() - d.known.size() + items*d.fitted(0) + 2*len(d.linked)
	if d.oneSlope {
		count -= items - numeric.Bit(d.fitsSlope())
	}
	if d.signed && !d.isKnown(0) {
		count -= min(d.dims(), d.count()) * (min(d.dims(), d.count()) - 1) / 2 // a rotation changes nothing
	}
	return count
}

// density is a log prior density at one point, up to a constant, with its slope and a positive curvature.
type density struct{ value, slope, curvature float64 }

// prior returns the density of the j-th parameter of item i.
func (d *design) prior(i int, x item, j int) density {
	switch n := len(x); {
	case !d.priors || d.isKnown(i) || j >= d.fitted(n):
		return density{}
	case j == n-1:
		return betaDensity(x[j], usualSlip, slipWeight)
	case j == n-2:
		return betaDensity(x[j], usualGuess, guessWeight)
	case j == n-3:
		return normalDensity(x[j], d.centres[i], interceptSpread)
	case d.signed && j == 0:
		return normalDensity(x[j], 1, slopeSpread)
	case d.signed:
		return normalDensity(x[j], 0, loadingSpread)
	case d.oneSlope && i > 0:
		return density{}
	}
	log := normalDensity(math.Log(x[j]), 0, slopeSpread)
	return density{log.value, log.slope / x[j], log.curvature / (x[j] * x[j])}
}

func normalDensity(x, mean, spread float64) density {
	precision := 1 / (spread * spread)
	return density{-precision * (x - mean) * (x - mean) / 2, precision * (mean - x), precision}
}

func betaDensity(p, mode, weight float64) density {
	hits, misses := weight*mode, weight*(1-mode)
	return density{hits*math.Log(p) + misses*math.Log1p(-p), hits/p - misses/(1-p), hits/(p*p) + misses/((1-p)*(1-p))}
}

// tally is the answers to one item.
type tally struct{ right, all float64 }

func tallies(log *datasets.Log, items int) []tally {
	counts := make([][2]int, items)
	for a, i := range log.Item {
		counts[i][numeric.Bit(log.Correct[a])]++
	}
	all := make([]tally, items)
	for i, count := range counts {
		all[i] = tally{float64(count[1]), float64(count[0] + count[1])}
	}
	return all
}

// shareNear is the share right, pulled towards another as if by so many answers.
func (t tally) shareNear(share, weight float64) float64 {
	return (t.right + weight*share) / (t.all + weight)
}

// logitOf returns the intercept that gives this share of right answers at a slope of 1.
func logitOf(share float64) float64 { return math.Log(share/(1-share)) / flattening(1) }

// start centres the priors, and returns first values from the items' shares of right answers.
func (d *design) start(counts []tally, job model.Job) []float64 {
	var overall tally
	bySkill := make([]tally, job.Shape.Skills)
	for i, t := range counts {
		overall = tally{overall.right + t.right, overall.all + t.all}
		for _, skill := range d.itemSkills[i] {
			bySkill[skill] = tally{bySkill[skill].right + t.right, bySkill[skill].all + t.all}
		}
	}
	values, random := make([]float64, d.size()), rand.New(rand.NewPCG(job.Settings.Seed, 0))
	d.centres = make([]float64, d.count())
	shift := d.groupShift(counts)
	for i, t := range counts {
		var siblings tally // the other items of its skills
		for _, skill := range d.itemSkills[i] {
			siblings = tally{siblings.right + bySkill[skill].right - t.right, siblings.all + bySkill[skill].all - t.all}
		}
		expected := siblings.shareNear(overall.shareNear(0.5, 2), 20)
		d.centres[i] = logitOf(expected) + shift
		x := d.item(values, i)
		for j := range x.loadings() {
			if x[j] = 1; d.signed && j > 0 {
				x[j] = 0.3 * random.NormFloat64() / math.Sqrt(float64(d.dims()-1))
			}
		}
		copy(x[len(x)-afterLoadings:], []float64{logitOf(t.shareNear(expected, 2)) + shift, usualGuess, usualSlip})
	}
	d.Project(values)
	return values
}

// Project moves every parameter within its limits, and those of known items back. Any values after the items are a group.
func (d *design) Project(values []float64) {
	copy(values, d.known.values)
	group(values[d.size():]).project()
	for i := d.known.count(); i < d.count(); i++ {
		x := d.item(values, i)
		for j := range x {
			x[j] = d.limit(j, len(x)).Clamp(x[j])
		}
		if d.oneSlope {
			x[0] = values[0]
		}
	}
}
