package features

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// vector is a sparse capability vector.
type vector []element

type element struct {
	skill int32
	value float32
}

// FitGroups clusters the capability vectors that students have at the end of each
// interval, by k-means from a k-means++ start. A large log is sampled.
func FitGroups(log *datasets.Log, skills int, seed uint64, workers int) *Groups {
	const rounds, block = 30, 1024
	random := rand.New(rand.NewPCG(seed, 8))
	vectors := sampleVectors(log, skills, random)
	g := NewGroups(make([]float32, skills*clusters))
	g.start(vectors, random)
	assigned := slices.Repeat([]uint8{FirstGroup}, len(vectors))
	leads, shifts := make([]float64, len(vectors)), [GroupCount]float64{}
	for range rounds {
		var moved atomic.Int64
		parallel.Do(workers, (len(vectors)+block-1)/block, func(n int) {
			first, end := n*block, min((n+1)*block, len(vectors))
			moved.Add(g.assign(vectors[first:end], assigned[first:end], leads[first:end], &shifts))
		})
		before := slices.Clone(g.values)
		if g.center(vectors, assigned); int(moved.Load()) <= len(vectors)/1000 {
			break
		}
		shifts = g.distancesFrom(before)
	}
	g.sortByStrength()
	return g
}

// sampleVectors keeps each vector with the same chance, halving it whenever too many elements are kept.
func sampleVectors(log *datasets.Log, skills int, random *rand.Rand) (vectors []vector) {
	const mostElements, fewestVectors = 1 << 20, 4 * clusters
	tallies, chance, elements := make([]tally, skills), 1.0, 0
	var touched []int32
	for s := range log.Students {
		first, end := log.History(s)
		for a := first; a < end; a++ {
			for _, skill := range log.SkillsOf(a) {
				if tallies[skill] == (tally{}) {
					touched = append(touched, skill)
				}
				tallies[skill] = tallies[skill].with(log.Correct[a])
			}
			if (a+1-first)%Interval != 0 && a+1 != end || random.Float64() >= chance {
				continue
			}
			v := make(vector, len(touched))
			for i, skill := range touched {
				v[i] = element{skill, float32(tallies[skill].value())}
			}
			if vectors, elements = append(vectors, v), elements+len(v); elements > mostElements && len(vectors) > fewestVectors {
				chance, elements = chance/2, 0
				vectors = slices.DeleteFunc(vectors, func(vector) bool { return random.IntN(2) == 0 })
				for _, v := range vectors {
					elements += len(v)
				}
			}
		}
		for _, skill := range touched {
			tallies[skill] = tally{}
		}
		touched = touched[:0]
	}
	return vectors
}

// assign gives each vector its nearest centroid, and counts those that change. It skips a vector whose centroid was nearer
// than any other by a lead that the shifts of the centroids since then cannot have used up (Hamerly 2010).
func (g *Groups) assign(vectors []vector, assigned []uint8, leads []float64, shifts *[GroupCount]float64) (moved int64) {
	const rounding = 1e-4 // far more than a distance is off by
	longest := slices.Max(shifts[:])
	for i, v := range vectors {
		if leads[i] -= shifts[assigned[i]] + longest; leads[i] > rounding {
			continue
		}
		var p0, p1, p2, p3, p4, p5, p6, p7, length float64 // an array would not stay in registers
		for _, e := range v {
			x, c := float64(e.value), (*[clusters]float32)(g.values[int(e.skill)*clusters:])
			p0, p1, p2, p3 = p0+x*float64(c[0]), p1+x*float64(c[1]), p2+x*float64(c[2]), p3+x*float64(c[3])
			p4, p5, p6, p7 = p4+x*float64(c[4]), p5+x*float64(c[5]), p6+x*float64(c[6]), p7+x*float64(c[7])
			length += x * x
		}
		products := [clusters]float64{p0, p1, p2, p3, p4, p5, p6, p7}
		group, second := g.nearest(&products), math.Inf(1)
		for k, product := range products {
			if k != int(group) {
				second = min(second, g.lengths[k]-2*product)
			}
		}
		leads[i] = math.Sqrt(max(length+second, 0)) - math.Sqrt(max(length+g.lengths[group]-2*products[group], 0))
		if group != assigned[i] {
			assigned[i] = group
			moved++
		}
	}
	return moved
}

// distancesFrom returns how far each centroid lies from its earlier values.
func (g *Groups) distancesFrom(earlier []float32) (distances [GroupCount]float64) {
	for i, x := range g.values {
		d := float64(x) - float64(earlier[i])
		distances[i%clusters] += d * d
	}
	for k, squared := range distances {
		distances[k] = math.Sqrt(squared)
	}
	return distances
}

// start draws each centroid from the vectors, by their squared distance to the centroids so far.
func (g *Groups) start(vectors []vector, random *rand.Rand) {
	if len(vectors) == 0 {
		return
	}
	weights, total := slices.Repeat([]float64{1}, len(vectors)), float64(len(vectors))
	for k := range clusters {
		chosen := 0
		for left := random.Float64() * total; chosen < len(vectors)-1 && left >= weights[chosen]; chosen++ {
			left -= weights[chosen]
		}
		for _, e := range vectors[chosen] {
			g.values[int(e.skill)*clusters+k] = e.value
		}
		g.measure()
		total = 0
		for i, v := range vectors {
			distance := g.lengths[k]
			for _, e := range v {
				distance += float64(e.value) * float64(e.value-2*g.values[int(e.skill)*clusters+k])
			}
			if k == 0 || distance < weights[i] {
				weights[i] = max(distance, 0)
			}
			total += weights[i]
		}
	}
}

// center moves each centroid to the mean of its vectors. One without any stays.
func (g *Groups) center(vectors []vector, assigned []uint8) {
	var members [clusters]float32
	for _, group := range assigned {
		members[group]++
	}
	for i := range g.values {
		if members[i%clusters] > 0 {
			g.values[i] = 0
		}
	}
	for i, v := range vectors {
		share, centroid := 1/members[assigned[i]], g.values[assigned[i]:]
		for _, e := range v {
			centroid[int(e.skill)*clusters] += e.value * share
		}
	}
	g.measure()
}

func (g *Groups) sortByStrength() {
	var strength [clusters]float64
	for i, x := range g.values {
		strength[i%clusters] += float64(x)
	}
	order := []int{0, 1, 2, 3, 4, 5, 6, 7}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(strength[a], strength[b]) })
	for row := range slices.Chunk(g.values, clusters) {
		old := [clusters]float32(row)
		for k, from := range order {
			row[k] = old[from]
		}
	}
	g.measure()
}
