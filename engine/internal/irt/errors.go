package irt

import (
	"math"

	"github.com/knowtrace/knowtrace/internal/optim"
)

// curveWidth is the parameters of an item in one dimension.
const curveWidth = 1 + afterLoadings

// noError stands for the standard error of a parameter that is fixed, or on a limit.
const noError = -1

// covariance is that of one item's parameters. A fixed one has a variance of 0.
type covariance [curveWidth][curveWidth]float64

// standardErrors returns those of discrimination, difficulty, guess and slip for each
// item, just after the last E-step, and whether they come from the full information matrix.
func (f *gridFit) standardErrors() (errors []float64, full bool) {
	covarianceOf := f.fullCovariance()
	if covarianceOf == nil {
		return f.approximateErrors(), false
	}
	errors = make([]float64, f.size())
	for i := range f.count() {
		f.setErrors(errors, i, covarianceOf(i), 0)
	}
	return errors, true
}

func (f *gridFit) approximateErrors() []float64 {
	errors := make([]float64, f.size())
	var slopeInformation float64
	for _, r := range f.byItem {
		slopeInformation += r.slopeInformation
	}
	f.eachItem(func(i int, s *gridScratch) {
		f.setErrors(errors, i, f.ownCovariance(i, slopeInformation, s), 1/float64(f.rights.count()))
	})
	return errors
}

// affordsFullInformation bounds the matrix, and the pairs of items that students share.
// The tests that it rules out are long or many, and there an item's own information is enough.
func (f *gridFit) affordsFullInformation() bool {
	const mostUnknowns, mostPairs, shortTest = 800, 1e8, 50
	var pairs, cells float64
	for form := range f.items.count() {
		distinct, students := 0.0, float64(len(f.members.of(form)))
		runs(f.items.of(form), func(int, float64) { distinct++ })
		pairs, cells = pairs+students*distinct*distinct, cells+students*distinct
	}
	return f.unknowns() <= mostUnknowns && pairs <= max(mostPairs, shortTest*cells)
}

// inside reports whether a parameter of item i is fitted and off its limits.
func (f *gridFit) inside(i, j int) bool {
	x := f.item(f.values, i)
	limit := f.limit(j, len(x))
	isFixed := f.isKnown(i) || j == 0 && f.oneSlope && !f.fitsSlope()
	return !isFixed && x[j] > limit.Least && x[j] < limit.Most
}

// ownCovariance inverts an item's information as if abilities were known.
func (f *gridFit) ownCovariance(i int, slopeInformation float64, s *gridScratch) (c covariance) {
	x, e := f.item(f.values, i), f.gather(i, s)
	if f.hasOgives() && !f.oneSlope && f.inside(i, 0) && f.inside(i, 1) {
		return f.ogiveCovariance(i, x, &e)
	}
	q := f.expand(i, x, &e, s, expected)
	if f.oneSlope {
		q.information[0][0] = slopeInformation
	}
	for column := range c {
		var matrix [curveWidth * curveWidth]float64
		for j := range curveWidth {
			for k := range j + 1 {
				if f.inside(i, j) && f.inside(i, k) {
					matrix[j*curveWidth+k] = q.information[j][k]
				} else if j == k {
					matrix[j*curveWidth+k] = 1
				}
			}
		}
		if c[column][column] = 1; !f.inside(i, column) || !optim.Solve(matrix[:], c[column][:]) {
			c[column] = [curveWidth]float64{}
		}
	}
	return c
}

// setErrors goes from slope and intercept to discrimination and difficulty. It adds what
// the unknown centre and unit of the scale contribute, given the variance of the centre.
func (f *gridFit) setErrors(errors []float64, i int, c covariance, centre float64) {
	curve := f.item(f.values, i).curve()
	a, b := curve.Discrimination, curve.Difficulty
	variances := [curveWidth]float64{c[0][0] + centre*a*a/2, (b*b*c[0][0]+2*b*c[0][1]+c[1][1])/(a*a) + centre*(1+b*b/2), c[2][2], c[3][3]}
	for j, variance := range variances {
		if errors[i*curveWidth+j] = math.Sqrt(variance); !(c[j][j] > 0 && variance > 0 && variance < math.MaxFloat64) {
			errors[i*curveWidth+j] = noError
		}
	}
}
