package side

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// reduction finds the few directions to which wide item facts, such as text embeddings, are reduced.
//
// The first predicts how easy an item is, by partial least squares. Principal components alone would
// miss that wherever easiness is not among what varies most. The others are the leading principal components.
// The cost is a few hundred passes over at most mostCells numbers.
type reduction struct {
	places   []int       // of the sampled items among all
	rows     [][]float64 // their centred facts
	easiness []float64

	byFold [folds][]float64 // the first direction, from the items of the other folds
	whole  []float64
}

const (
	mostCells   = 1 << 24
	folds       = 5
	mostFactors = 12 // of partial least squares
	powerSteps  = 4  // of the subspace iteration for the components
)

func newReduction(items []int, width int, full func(item int) []float64, easiness func(item int) float64) *reduction {
	r := &reduction{places: sample(len(items), max(mostCells/width, 100))}
	for _, place := range r.places {
		r.rows, r.easiness = append(r.rows, full(items[place])), append(r.easiness, easiness(items[place]))
	}
	floats.AddConst(-floats.Sum(r.easiness)/float64(len(r.easiness)), r.easiness)

	// The number of factors is the one that predicts held-out items best.
	var paths [folds][][]float64
	squares := make([]float64, mostFactors+1)
	for fold := range paths {
		paths[fold] = r.leastSquares(fold)
	}
	for i, row := range r.rows {
		for factors, weights := range paths[r.places[i]%folds] {
			miss := r.easiness[i] - floats.Dot(weights, row)
			squares[factors] += miss * miss
		}
	}
	best := floats.MinIdx(squares)
	r.whole = r.leastSquares(-1)[best]
	scale := r.unitScale(r.whole)
	floats.Scale(scale, r.whole)
	for fold, path := range paths {
		r.byFold[fold] = path[best]
		floats.Scale(scale, path[best])
	}
	return r
}

// withheld returns the first direction for a training item, which its own answers had no part in.
// With them, a model would learn to trust that number more than new items deserve.
func (r *reduction) withheld(place int) []float64 { return r.byFold[place%folds] }

// leastSquares returns the weights of partial least squares with 0 to mostFactors factors, on the items outside a fold.
// They are the iterates of conjugate gradients on the normal equations.
func (r *reduction) leastSquares(without int) (path [][]float64) {
	weights, residual := make([]float64, len(r.rows[0])), make([]float64, len(r.rows[0]))
	var rows [][]float64
	for i, row := range r.rows {
		if r.places[i]%folds != without {
			rows = append(rows, row)
			floats.AddScaled(residual, r.easiness[i], row)
		}
	}
	direction, size := slices.Clone(residual), floats.Dot(residual, residual)
	solved := 1e-20 * size
	for path = append(path, slices.Clone(weights)); len(path) <= mostFactors; path = append(path, slices.Clone(weights)) {
		if size <= solved {
			continue
		}
		bent := timesCovariance(rows, direction)
		step, last := size/floats.Dot(direction, bent), size
		floats.AddScaled(weights, step, direction)
		floats.AddScaled(residual, -step, bent)
		size = floats.Dot(residual, residual)
		floats.AddScaledTo(direction, residual, size/last, direction)
	}
	return path
}

// timesCovariance returns XᵀX v.
func timesCovariance(rows [][]float64, v []float64) []float64 {
	product := make([]float64, len(v))
	for _, row := range rows {
		floats.AddScaled(product, floats.Dot(row, v), row)
	}
	return product
}

// unitScale returns the factor that gives the items a variance of 1 along a direction, or 0 if they have none.
func (r *reduction) unitScale(direction []float64) float64 {
	if variance := floats.Dot(direction, timesCovariance(r.rows, direction)) / float64(len(r.rows)); variance > 1e-12 {
		return 1 / math.Sqrt(variance)
	}
	return 0
}

// directions returns widestFacts of them. Where the items span fewer, the last are zeros.
func (r *reduction) directions() [][]float64 {
	random, components := rand.New(rand.NewPCG(3, 3)), make([][]float64, widestFacts-1)
	for i := range components {
		for range r.whole {
			components[i] = append(components[i], random.NormFloat64())
		}
	}
	for range powerSteps {
		for i := range components {
			v := timesCovariance(r.rows, components[i])
			length := floats.Norm(v, 2)
			for _, earlier := range components[:i] {
				floats.AddScaled(v, -floats.Dot(v, earlier), earlier)
			}
			if left := floats.Norm(v, 2); left > 1e-6*length {
				floats.Scale(1/left, v)
			} else {
				clear(v)
			}
			components[i] = v
		}
	}
	for _, v := range components {
		floats.Scale(r.unitScale(v), v)
	}
	return append([][]float64{r.whole}, components...)
}
