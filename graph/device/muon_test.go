package device_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
)

// With mean = U S Vᵀ, the direction must be U S' Vᵀ, where S' is near a constant however much S varies.
func TestMuonKeepsTheSingularVectorsAndLevelsTheValues(t *testing.T) {
	const momentum = 0.4
	for _, shape := range [][2]int{{17, 50}, {50, 17}, {16, 16}} {
		rows, cols := shape[0], shape[1]
		d, random := cpu.New(1), rand.New(rand.NewPCG(1, 2))
		gradient, mean := d.NewMatrix(device.Fixed(rows), cols), d.NewMatrix(device.Fixed(rows), cols)
		direction := d.NewMatrix(device.Fixed(rows), cols) // as weights that decay wholly
		update := d.Update(device.Update{
			Rule: device.Muon, Rate: -1, Momentum: momentum, Step: d.NewInts(1),
			Parameters: []device.Parameter{{Weights: direction, Gradient: gradient, Mean: mean, Decay: -1}},
		})

		want, values := mat.NewDense(rows, cols, nil), make([]float32, rows*cols)
		for _, size := range []float64{1e-4, 10} { // the size of a gradient must not matter
			drawn := mat.NewDense(rows, cols, nil)
			drawn.Apply(func(i, j int, _ float64) float64 {
				values[i*cols+j] = float32(size * (random.NormFloat64()/10 + float64((1+i)*max(0, 1-(i-j)*(i-j)))))
				return float64(values[i*cols+j])
			}, drawn)
			want.Apply(func(i, j int, old float64) float64 { return momentum*old + drawn.At(i, j)/drawn.Norm(2) }, want)
			d.Write(gradient, values)
			update()
		}
		if err := d.Read(direction, values); err != nil {
			t.Fatal(err)
		}

		var svd mat.SVD
		var u, v, levelled mat.Dense
		svd.Factorize(want, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		unit := 0.2 * math.Sqrt(float64(max(rows, cols)))
		want.Apply(func(i, j int, _ float64) float64 { return float64(values[i*cols+j]) / unit }, want)
		levelled.Product(u.T(), want, &v)
		levelled.Apply(func(i, j int, x float64) float64 {
			if i == j && !(x > 0.6 && x < 1.25) || i != j && !(math.Abs(x) < 1e-3) {
				t.Fatalf("%v: in the mean's singular vectors, element %d, %d of the direction is %v", shape, i, j, x)
			}
			return x
		}, &levelled)
	}
}
