package irt

import (
	"context"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// gridFit is marginal maximum likelihood by EM on a grid (Bock and Aitkin).
// Without asymptotes the logit of a right answer is linear in ability, so a student's
// right answers add up before they meet the grid, and the M-step needs only the student's mean.
type gridFit struct {
	*design
	*grid
	*forms
	ctx      context.Context
	threads  int
	pool     parallel.Pool[gridScratch]
	softplus *numeric.SoftplusTable
	values   []float64   // the parameters of this step: the items, and then any group
	standard [][]float64 // the grid's abilities before they were moved to a group

	tables [][]float64 // by item: its curves, kept only if many forms share it

	asked      distributions // by form: the summed posteriors of its students
	posteriors distributions // by student; only with asymptotes
	means      []float64     // [dimension, student]; only without

	byForm        []float64 // log-likelihoods
	byItem        []itemResult
	logLikelihood float64
}

// distributions is rows of masses on the grid.
type distributions struct {
	nodes   int
	masses  []float32
	windows []window
}

func newDistributions(rows, nodes int) distributions {
	return distributions{nodes, make([]float32, rows*nodes), make([]window, rows)}
}

func (d *distributions) set(row int, masses []float64, w window) {
	d.windows[row] = w
	to := part(d.masses[row*d.nodes:], w)
	for q, mass := range part(masses, w) {
		to[q] = float32(mass)
	}
}

// sum adds up some rows.
func (d *distributions) sum(rows []int32, into []float64) (all window) {
	const few = 64
	clear(into)
	for some := range slices.Chunk(rows, few) {
		// The rows lie far apart: in a loop of their own, the waits for memory overlap.
		var touched float32
		for _, row := range some {
			masses := d.masses[int(row)*d.nodes:][:d.nodes]
			touched += masses[0] + masses[len(masses)/2] + masses[len(masses)-1] + float32(d.windows[row].end)
		}
		runtime.KeepAlive(touched)
		runs(some, func(row int, times float64) {
			w := d.windows[row]
			masses := part(d.masses[row*d.nodes:], w)
			to := part(into, w)[:len(masses)]
			for q, mass := range masses {
				to[q] += times * float64(mass)
			}
			all = all.join(w)
		})
	}
	return all
}

// gridScratch is rows over the grid for one thread.
type gridScratch struct {
	base, posterior, total, solved, logits []float64

	within window // where base holds
	rare   wrongProducts
}

func (f *gridFit) prepare(s *gridScratch) {
	if s.base == nil {
		for _, row := range []*[]float64{&s.base, &s.posterior, &s.total, &s.solved, &s.logits} {
			*row = make([]float64, f.nodes())
		}
	}
}

func newGridFit(ctx context.Context, on model.Compute, d *design, g *grid, log *datasets.Log) *gridFit {
	f := &gridFit{
		design: d, forms: newForms(log, d.count()), ctx: ctx, threads: on.Workers(), softplus: numeric.Softplus(),
		tables: make([][]float64, d.count()), byItem: make([]itemResult, d.count()),
	}
	f.byForm, f.means = make([]float64, f.items.count()), make([]float64, len(log.Students)*d.dims()*numeric.Bit(!d.guess))
	f.useGrid(g)
	return f
}

// useGrid makes room for all that has a value at each node.
func (f *gridFit) useGrid(g *grid) {
	f.grid, f.pool = g, parallel.NewPool[gridScratch](f.threads)
	f.standard = nil
	for _, abilities := range g.abilities {
		f.standard = append(f.standard, slices.Clone(abilities))
	}
	f.asked = newDistributions(f.items.count(), f.nodes())
	if f.guess {
		f.posteriors = newDistributions(f.rights.count(), f.nodes())
	}
	// Tables for many items in few forms would outgrow the answers. An ogive is quicker computed than fetched from afar.
	const few = 4096 // items
	shared := 5      // forms
	if f.hasOgives() {
		shared = 200
	}
	for i := range f.tables {
		if len(f.askedIn.of(i)) >= shared || f.count() <= few {
			f.tables[i] = make([]float64, (1+numeric.Bit(f.guess))*f.nodes())
		}
	}
}

// maximise moves the parameters to the top. The result's objective is the log-likelihood.
func (f *gridFit) maximise(job model.Job, values []float64) (optim.Result, error) {
	em := optim.EM{Progress: job.Progress}
	result, err := em.Maximise(f.ctx, f, values, job.Settings.Stop.For(f.unknowns()))
	result.Objective, f.values = f.logLikelihood, values
	return result, err
}

// maximiseFromCoarse is maximise in one dimension. Very many students with few answers each have wide posteriors,
// for which a third of the nodes is nearly exact. The way to the top is made on those, and only the last steps on all.
func (f *gridFit) maximiseFromCoarse(job model.Job, values []float64) (optim.Result, error) {
	const manyStudents, fewAnswers, coarseNodes = 50_000, 8, 21
	students := f.rights.count()
	if students < manyStudents || f.effort[len(f.effort)-1] > fewAnswers*students || job.Settings.Stop.Iterations == 1 {
		return f.maximise(job, values)
	}
	stop, fine := *job.Settings.Stop, f.grid
	job.Settings.Stop = &model.Stopping{Iterations: stop.Iterations / 2, Tolerance: stop.Tolerance}
	f.useGrid(newGrid(1, coarseNodes))
	first, _ := f.maximise(job, values) // the second fit also tells if ctx has ended
	job.Settings.Stop.Iterations = stop.Iterations - first.Iterations
	f.useGrid(fine)
	result, err := f.maximise(job, values)
	result.Iterations += first.Iterations
	return result, err
}

// Step implements optim.Stepper. Once ctx ends its results are void.
func (f *gridFit) Step(values, next []float64) float64 {
	f.values = values
	f.placeGrid(values[f.size():])
	f.eachItem(func(i int, _ *gridScratch) {
		for c := range len(f.tables[i]) / f.nodes() {
			f.tabulate(i, curve(c), f.whole(), f.tables[i][c*f.nodes():])
		}
	})
	_ = f.pool.Each(f.ctx, parallel.Cut(f.effort, online.Grain), f.expectForm)
	f.logLikelihood = floats.Sum(f.byForm)
	for i := range f.count() * numeric.Bit(!f.guess) {
		f.logLikelihood += float64(len(f.solvedBy.of(i))) * f.item(values, i).intercept()
	}
	return f.logLikelihood + f.updateItems(next) + f.updateGroup(next[f.size():])
}

func (f *gridFit) eachItem(do func(i int, s *gridScratch)) {
	_ = f.pool.Each(f.ctx, parallel.Cut(f.askedIn.starts, 256), func(i int, s *gridScratch) {
		f.prepare(s)
		do(i, s)
	})
}

// A curve is a function of an item over the grid.
type curve int

const (
	logWrong   curve = iota // the log chance of a wrong answer
	logitRight              // only with asymptotes
)

func (f *gridFit) tabulate(i int, c curve, w window, into []float64) []float64 {
	x := f.item(f.values, i)
	row := f.logits(x, w, into)
	for q, z := range row {
		switch softplus, knows := f.softplus.At(z); {
		case !f.guess:
			row[q] = -softplus
		case c == logWrong:
			row[q] = numeric.Log(1 - x.rightIf(knows))
		default:
			right := x.rightIf(knows)
			row[q] = numeric.Log(right / (1 - right))
		}
	}
	return row
}

// rightIf returns the chance of a right answer at a value of the logistic.
func (x item) rightIf(knows float64) float64 {
	return model.Bound(x.guess() + (1-x.guess()-x.slip())*knows)
}

// curve returns the values within the window of the form last started.
func (f *gridFit) curve(i int, c curve, s *gridScratch) []float64 {
	if f.tables[i] != nil {
		return part(f.tables[i][int(c)*f.nodes():], s.within)
	}
	return f.tabulate(i, c, s.within, s.logits)
}

// expectForm looks first where the form's students were at the last step. With ogives a posterior is
// log-concave, so if it is negligible at both ends of a window, it is so everywhere outside.
func (f *gridFit) expectForm(form int, s *gridScratch) {
	const margin = 2
	if last := f.asked.windows[form]; f.hasOgives() && last.end > 0 {
		near := last.widened(margin, f.nodes())
		if f.expectWithin(form, near, s); near.surrounds(f.asked.windows[form], f.nodes()) {
			return
		}
	}
	f.expectWithin(form, f.whole(), s)
}

func (f *gridFit) expectWithin(form int, within window, s *gridScratch) {
	f.startForm(form, within, s)
	clear(s.total)
	var all window
	var sum float64
	for k, student := range f.members.of(form) {
		w, logLikelihood := f.posterior(f.rightsOf(form, k), s)
		all, sum = all.join(w), sum+logLikelihood
		floats.Add(part(s.total, w), part(s.posterior, w))
		if f.guess {
			f.posteriors.set(int(student), s.posterior, w)
			continue
		}
		for axis, abilities := range f.abilities {
			f.means[axis*f.rights.count()+int(student)] = floats.Dot(part(s.posterior, w), part(abilities, w))
		}
	}
	f.asked.set(form, s.total, all)
	f.byForm[form] = sum
}

// startForm sets s.base, within a window, to the log prior plus the log chance of getting the whole form wrong.
func (f *gridFit) startForm(form int, within window, s *gridScratch) {
	f.prepare(s)
	s.within = within
	base, ogives := part(s.base, within), f.hasOgives()
	copy(base, part(f.logPrior, within))
	runs(f.items.of(form), func(i int, times float64) {
		if ogives && f.tables[i] == nil && times <= mostRepeats {
			s.rare.note(f.values[i*curveWidth:][:curveWidth], int(times))
		} else {
			floats.AddScaled(base, times, f.curve(i, logWrong, s))
		}
	})
	s.rare.addTo(base, part(f.abilities[0], within))
}

// posterior sets s.posterior for a student of the form last started who has these right answers, and returns the log-likelihood.
// Without asymptotes that lacks the intercepts of the right answers, which are the same at every node.
func (f *gridFit) posterior(rights []int32, s *gridScratch) (window, float64) {
	logs := part(s.posterior, s.within)
	copy(logs, part(s.base, s.within))
	if f.guess {
		for _, i := range rights {
			floats.Add(logs, f.curve(int(i), logitRight, s))
		}
	} else {
		for axis, abilities := range f.abilities {
			floats.AddScaled(logs, sumAt(f.values[axis:], rights, f.dims()+afterLoadings), part(abilities, s.within))
		}
	}
	first, end, logLikelihood := optim.Normalise(logs)
	return window{s.within.first + int32(first), s.within.first + int32(end)}, logLikelihood
}

// sumAt adds up values[stride × id] over the ids.
func sumAt(values []float64, ids []int32, stride int) float64 {
	var a, b, c, d float64 // four sums overlap in the processor
	for ; len(ids) >= 4; ids = ids[4:] {
		a, b, c, d = a+values[int(ids[0])*stride], b+values[int(ids[1])*stride], c+values[int(ids[2])*stride], d+values[int(ids[3])*stride]
	}
	for _, id := range ids {
		a += values[int(id)*stride]
	}
	return a + b + c + d
}
