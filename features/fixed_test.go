package features

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestARowIsStoredAsEachOfItsValuesWouldBe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	edges := []float64{0, HistoryUnit, 0.999 * HistoryUnit, math.MaxInt16 * HistoryUnit, 31.9995, 32, 1e10, math.MaxFloat32, math.Inf(1), math.NaN()}
	for range 200 {
		var x values
		for f := range x {
			if x[f] = float32(20 * random.NormFloat64()); random.IntN(3) == 0 {
				x[f] = float32(math.Copysign(edges[random.IntN(len(edges))], float64(x[f])))
			}
		}
		var row [Count + 1]int16
		storeFixed((*[Count]int16)(row[:]), &x)
		for f, value := range x {
			if row[f] != fixedPoint(value) || row[Count] != 0 {
				t.Fatalf("%v in place %d became %d, want %d; after the row comes %d", value, f, row[f], fixedPoint(value), row[Count])
			}
		}
	}
}
