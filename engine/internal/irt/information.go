package irt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// information is Louis's observed information: that of known abilities, less the
// variance of each student's score over the posterior.
type information struct {
	*gridFit
	place []int // by parameter: its row in the matrix, or -1
	size  int
	// By item, wrong or right, parameter and node: the derivative of the log chance.
	scores [][2][curveWidth][]float64
	// By node, up to a constant: the derivatives of the log prior by a fitted group's mean, in its own spreads, and by its log spread.
	groupScores [][]float64
}

// fullCovariance returns nil unless the information is affordable and positive definite.
func (f *gridFit) fullCovariance() func(i int) covariance {
	if !f.affordsFullInformation() {
		return nil
	}
	in := f.newInformation()
	if in.size == 0 {
		return nil
	}
	spans := parallel.CutForSums(f.effort, in.size*in.size)
	parts := make([][]float64, len(spans))
	if f.pool.Run(f.ctx, len(spans), func(part int, s *gridScratch) { parts[part] = in.missing(spans[part], s) }) != nil {
		return nil
	}
	total := in.complete()
	for _, missing := range parts {
		floats.Sub(total, missing)
	}
	var factor mat.Cholesky
	var inverse mat.SymDense
	if !factor.Factorize(mat.NewSymDense(in.size, total)) || factor.InverseTo(&inverse) != nil {
		return nil
	}
	return func(i int) (c covariance) {
		in.eachPair(i, func(j, k, row, column int) { c[j][k] = inverse.At(row, column) })
		return c
	}
}

func (f *gridFit) newInformation() *information {
	in := &information{gridFit: f, place: make([]int, f.size()), scores: make([][2][curveWidth][]float64, f.count())}
	for i := range f.count() {
		x := f.item(f.values, i)
		for j := range x {
			switch at := i*curveWidth + j; {
			case !f.inside(i, j):
				in.place[at] = -1
			case f.oneSlope && i > 0 && j == 0:
				in.place[at] = in.place[0]
			default:
				in.place[at] = in.size
				in.size++
			}
		}
		for node, ability := range f.abilities[0] {
			_, knows := f.softplus.At(x[0]*ability + x.intercept())
			_, right := f.partials(x, node, knows)
			for j := range x {
				in.scores[i][0][j] = append(in.scores[i][0][j], -right[j]/(1-x.rightIf(knows)))
				in.scores[i][1][j] = append(in.scores[i][1][j], right[j]/x.rightIf(knows))
			}
		}
	}
	for power := range 2 * len(f.linked) {
		var score []float64
		for _, z := range f.standard[0] {
			score = append(score, math.Pow(z, float64(power+1)))
		}
		in.groupScores, in.size = append(in.groupScores, score), in.size+1
	}
	return in
}

// groupRow returns the row of the group's mean or spread.
func (in *information) groupRow(j int) int { return in.size - len(in.groupScores) + j }

// eachPair visits the pairs of an item's parameters that are in the matrix.
func (in *information) eachPair(i int, do func(j, k, row, column int)) {
	places := in.place[i*curveWidth:][:curveWidth]
	for j, row := range places {
		for k, column := range places {
			if row >= 0 && column >= 0 {
				do(j, k, row, column)
			}
		}
	}
}

func (in *information) complete() []float64 {
	matrix, s := make([]float64, in.size*in.size), &gridScratch{}
	in.prepare(s)
	for i := range in.count() {
		e := in.gather(i, s)
		q := in.expand(i, in.item(in.values, i), &e, s, observed)
		in.eachPair(i, func(j, k, row, column int) { matrix[row*in.size+column] += q.information[max(j, k)][min(j, k)] })
	}
	for j := range in.groupScores {
		matrix[in.groupRow(j)*(in.size+1)] = float64(j+1) * (float64(in.rights.count()) + in.madeUpStudents())
	}
	return matrix
}

// degrees is the polynomials of ability that a score is projected on. Scores are so
// smooth over a posterior that these hold all but a trace of their variance.
const degrees = 4

// missing returns the upper triangle of the summed variances of some forms' scores.
func (in *information) missing(forms parallel.Span, s *gridScratch) []float64 {
	matrix, projections := make([]float64, in.size*in.size), make([][degrees]float64, in.size)
	solved := make([]float64, in.count())
	var basis [degrees + 1][axisNodes]float64
	var rows []int
	for form := forms.First; form < forms.End; form++ {
		in.startForm(form, in.whole(), s)
		rows = rows[:0]
		runs(in.items.of(form), func(i int, _ float64) { rows = append(rows, in.place[i*curveWidth:][:curveWidth]...) })
		slices.Sort(rows)
		rows = slices.DeleteFunc(slices.Compact(rows), func(row int) bool { return row < 0 })
		for j := range in.groupScores {
			rows = append(rows, in.groupRow(j))
		}
		for k := range in.members.of(form) {
			w, _ := in.posterior(in.rightsOf(form, k), s)
			weightedPolynomials(&basis, part(in.abilities[0], w), part(s.posterior, w))
			for _, i := range in.rightsOf(form, k) {
				solved[i]++
			}
			runs(in.items.of(form), func(i int, times float64) {
				in.project(projections, i, [2]float64{times - solved[i], solved[i]}, &basis, w)
				solved[i] = 0
			})
			for j, score := range in.groupScores {
				for degree := range degrees {
					projections[in.groupRow(j)][degree] = floats.Dot(part(score, w), basis[degree+1][:w.end-w.first])
				}
			}
			for n, row := range rows {
				p, sums := projections[row], matrix[row*in.size:][:in.size]
				for _, column := range rows[n:] {
					other := &projections[column]
					sums[column] += p[0]*other[0] + p[1]*other[1] + p[2]*other[2] + p[3]*other[3]
				}
				projections[row] = [degrees]float64{}
			}
		}
	}
	return matrix
}

// project adds the score of so many wrong and right answers to an item.
func (in *information) project(projections [][degrees]float64, i int, outcomes [2]float64, basis *[degrees + 1][axisNodes]float64, w window) {
	for outcome, times := range outcomes {
		for j, row := range in.place[i*curveWidth:][:curveWidth] {
			if row < 0 || times == 0 {
				continue
			}
			score := part(in.scores[i][outcome][j], w)
			for degree := range degrees {
				projections[row][degree] += times * floats.Dot(score, basis[degree+1][:len(score)])
			}
		}
	}
}

// weightedPolynomials fills in the polynomials that are orthonormal under the weights, times the weights.
func weightedPolynomials(basis *[degrees + 1][axisNodes]float64, abilities, weights []float64) {
	var older, old [axisNodes]float64
	for node, weight := range weights {
		old[node], basis[0][node] = 1, weight
	}
	length := 0.0
	for degree := 1; degree <= degrees; degree++ { // Stieltjes's recurrence
		var centre, squares float64
		for node, ability := range abilities {
			centre += ability * old[node] * basis[degree-1][node]
		}
		for node, ability := range abilities {
			older[node], old[node] = old[node], (ability-centre)*old[node]-length*older[node]
			squares += weights[node] * old[node] * old[node]
		}
		length = math.Sqrt(squares)
		scale := float64(numeric.Bit(squares > 1e-20)) / max(length, 1e-10) // a narrow posterior has too few nodes for this degree
		for node, weight := range weights {
			old[node] *= scale
			basis[degree][node] = weight * old[node]
		}
	}
}
