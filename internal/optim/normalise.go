package optim

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// negligible is how far below the top, as a logarithm, a posterior is cut off.
const negligible = 25

const decaysPerUnit = 64

// decays holds exp(-x) at the middle of each small piece of x.
var decays = sync.OnceValue(func() *[negligible*decaysPerUnit + 1]float64 {
	var table [negligible*decaysPerUnit + 1]float64
	for piece := range table {
		table[piece] = math.Exp(-(float64(piece) + 0.5) / decaysPerUnit)
	}
	return &table
})

// Normalise turns logarithms into shares from first to end-1; the others are negligible,
// and are left as they were. A table and a cubic give each exponential to a relative 2e-10.
func Normalise(logs []float64) (first, end int, logSum float64) {
	top, end := logs[0], len(logs)
	for _, log := range logs {
		if log > top {
			top = log
		}
	}
	for top-logs[first] > negligible {
		first++
	}
	for top-logs[end-1] > negligible {
		end--
	}
	shares, table, sum := logs[first:end], decays(), 0.0
	for q, log := range shares {
		share := 0.0
		if gap := top - log; gap <= negligible {
			piece := int(gap * decaysPerUnit)
			rest := (float64(piece)+0.5)/decaysPerUnit - gap
			share = table[piece] * (1 + rest + rest*rest*(0.5+rest*(1.0/6)))
		}
		shares[q], sum = share, sum+share
	}
	floats.Scale(1/sum, shares)
	return first, end, top + math.Log(sum)
}
