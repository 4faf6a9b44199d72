package irt

import (
	"math"

	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// widest is the most parameters of an item on a grid.
const widest = 3 + afterLoadings

// quadratic is an item's expected log posterior near one point.
type quadratic struct {
	value, logPrior float64
	gradient        [widest]float64
	information     [widest][widest]float64 // the lower triangle
}

// itemResult is what the M-step of one item passes on.
type itemResult struct {
	logPrior                    float64
	slopeGain, slopeInformation float64 // first derivative and information of a slope that all items share
}

// evidence is what the E-step says about one item.
type evidence struct {
	window
	asked, solved []float64       // expected answers and right answers by node; solved only with asymptotes
	moments       [widest]float64 // without: the sums of each ability, and of 1, over the right answers
}

func (f *gridFit) gather(i int, s *gridScratch) evidence {
	e := evidence{window: f.asked.sum(f.askedIn.of(i), s.total)}
	e.asked = part(s.total, e.window)
	students := f.solvedBy.of(i)
	if f.guess {
		f.posteriors.sum(students, s.solved)
		e.solved = part(s.solved, e.window)
		return e
	}
	for axis := range f.dims() {
		e.moments[axis] = sumAt(f.means[axis*f.rights.count():], students, 1)
	}
	e.moments[f.dims()] = float64(len(students))
	return e
}

// updateItems is the M-step. It returns the log prior of the old parameters.
func (f *gridFit) updateItems(next []float64) (logPrior float64) {
	copy(next, f.values)
	f.eachItem(func(i int, s *gridScratch) {
		if !f.isKnown(i) {
			if x, e := f.item(next, i), f.gather(i, s); !f.hasOgives() || !f.updateOgive(i, x, &e) {
				f.updateItem(i, x, &e, s)
			}
		}
	})
	var gain, information float64
	for _, r := range f.byItem {
		logPrior, gain, information = logPrior+r.logPrior, gain+r.slopeGain, information+r.slopeInformation
	}
	if f.fitsSlope() {
		next[0] += max(-0.5, min(0.5, gain/(information+1e-9)))
		f.Project(next)
	}
	return logPrior
}

// safeStep is so short that without asymptotes it always gains.
const safeStep = 0.05

// damped keeps an information on the diagonal positive.
func damped(information float64) float64 { return information + 1e-9*(1+information) }

// updateItem takes one step of Fisher scoring, halved until it gains.
func (f *gridFit) updateItem(i int, x item, e *evidence, s *gridScratch) {
	q := f.expand(i, x, e, s, expected)
	step, longest := f.direction(x, &q)
	var old [widest]float64
	copy(old[:], x)
	safe := safeStep
	if f.guess {
		safe = 1e-7
	}
	for scale := 1 / max(1, longest); ; scale /= 2 {
		for j := range x {
			x[j] = f.limit(j, len(x)).Clamp(old[j] + scale*step[j])
		}
		if !(scale*longest > safe) || f.expand(i, x, e, s, valueOnly).value >= q.value {
			break
		}
	}
	f.byItem[i] = itemResult{q.logPrior, q.gradient[0] - q.information[1][0]*(x[1]-old[1]), q.information[0][0]}
}

// direction returns the scoring step and its longest part. A parameter that presses on a limit stays.
func (f *gridFit) direction(x item, q *quadratic) (step [widest]float64, longest float64) {
	var free [widest]int
	n := 0
	for j := numeric.Bit(f.oneSlope); j < f.fitted(len(x)); j++ {
		if limit := f.limit(j, len(x)); (x[j] > limit.Least || q.gradient[j] > 0) && (x[j] < limit.Most || q.gradient[j] < 0) {
			free[n] = j
			n++
		}
	}
	var matrix [widest * widest]float64
	var solution [widest]float64
	for row, j := range free[:n] {
		for column, k := range free[:row+1] {
			matrix[row*n+column] = q.information[j][k]
		}
		matrix[row*n+row] = damped(q.information[j][j])
		solution[row] = q.gradient[j]
	}
	if optim.Solve(matrix[:n*n], solution[:n]) {
		for row, j := range free[:n] {
			step[j], longest = solution[row], max(longest, math.Abs(solution[row]))
		}
	}
	return step, longest
}

// detail is how much of a quadratic is needed. Without asymptotes all are the same.
type detail int

const (
	valueOnly detail = iota
	expected         // information
	observed
)

// expand returns the quadratic of item i at x.
func (f *gridFit) expand(i int, x item, e *evidence, s *gridScratch, need detail) (q quadratic) {
	logits := f.logits(x, e.window, s.logits)
	if f.guess {
		f.expandWithAsymptotes(&q, x, e, logits, need)
	} else {
		f.expandLogistic(&q, x, e, logits, s)
	}
	for j := range f.fitted(len(x)) {
		p := f.prior(i, x, j)
		q.logPrior, q.gradient[j], q.information[j][j] = q.logPrior+p.value, q.gradient[j]+p.slope, q.information[j][j]+p.curvature
	}
	q.value += q.logPrior
	return q
}

func (f *gridFit) expandLogistic(q *quadratic, x item, e *evidence, logits []float64, s *gridScratch) {
	dims, rights, weights := f.dims(), part(s.solved, e.window), part(s.posterior, e.window)
	var value, right, weight float64
	for node, z := range logits {
		softplus, p := f.softplus.At(z)
		rights[node], weights[node] = e.asked[node]*p, e.asked[node]*p*(1-p)
		value, right, weight = value+e.asked[node]*softplus, right+rights[node], weight+weights[node]
	}
	q.value, q.gradient[dims], q.information[dims][dims] = x[dims]*e.moments[dims]-value, e.moments[dims]-right, weight
	for j, abilities := range f.abilities {
		q.value += x[j] * e.moments[j]
		for k, others := range f.abilities[:j+1] {
			others := part(others, e.window)
			var right, weight, product float64
			for node, ability := range part(abilities, e.window) {
				right, weight, product = right+rights[node]*ability, weight+weights[node]*ability, product+weights[node]*ability*others[node]
			}
			q.gradient[j], q.information[dims][j], q.information[j][k] = e.moments[j]-right, weight, product
		}
	}
}

// partials returns the derivatives of the logit and of the chance of a right answer at a node, by each parameter.
func (f *gridFit) partials(x item, node int, knows float64) (logit, right [widest]float64) {
	dims := f.dims()
	for axis, abilities := range f.abilities {
		logit[axis] = abilities[node]
	}
	logit[dims] = 1
	for j := range dims + 1 {
		right[j] = (1 - x.guess() - x.slip()) * knows * (1 - knows) * logit[j]
	}
	right[dims+1], right[dims+2] = 1-knows, -knows
	return logit, right
}

func (f *gridFit) expandWithAsymptotes(q *quadratic, x item, e *evidence, logits []float64, need detail) {
	fitted := f.fitted(len(x))
	for node, z := range logits {
		asked, solved := e.asked[node], e.solved[node]
		_, knows := f.softplus.At(z)
		p := x.rightIf(knows)
		q.value += solved*numeric.Log(p) + (asked-solved)*numeric.Log(1-p)
		if need == valueOnly {
			continue
		}
		surprise, weight := (solved-asked*p)/(p*(1-p)), asked/(p*(1-p))
		if need == observed {
			weight = solved/(p*p) + (asked-solved)/((1-p)*(1-p))
		}
		logit, right := f.partials(x, int(e.first)+node, knows)
		for j := range fitted {
			q.gradient[j] += surprise * right[j]
			for k := range j + 1 {
				q.information[j][k] += weight * right[j] * right[k]
			}
		}
		for j := range fitted * numeric.Bit(need == observed) {
			bend := -knows * (1 - knows) // the second derivative of the chance, by parameter j and the logit
			if j <= f.dims() {
				bend = right[j] * (1 - 2*knows)
			}
			for k := range j + 1 {
				q.information[j][k] -= surprise * bend * logit[k]
			}
		}
	}
}
