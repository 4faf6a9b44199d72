package ising

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// ridge keeps weights finite where one node decides another.
const ridge = 0.01

// blocks is how many groups the nodes are dealt into. Pairs of groups that share none are updated side by side.
const blocks = 12

// pair is two nodes, the first in the lower block.
type pair struct{ i, j int32 }

// descent is coordinate descent on a quadratic model of the objective, over a working set of pairs, as in
// glmnet (Friedman et al. 2010). A sweep costs the students of each pair in the set, and the number of
// sweeps hardly grows with the nodes. Only the few searches for further pairs look at all of them.
type descent struct {
	*problem
	working  [blocks][blocks][]pair
	gradient []float64
	random   *rand.Rand
	// damping moves each variance towards its bound of 1/4, at which no sweep can lose.
	damping, objective float64
}

func (p *problem) solve() (converged bool) {
	const mostSweeps, sweepsPerSearch, rough, fine = 3000, 200, 1e-2, 3e-5
	d := &descent{problem: p, gradient: make([]float64, p.n*p.n), random: rand.New(rand.NewPCG(1, 1)), damping: 0.25, objective: math.Inf(-1)}
	d.linearise()
	longest := math.Inf(1)
	for sweeps, perNode := 0, 16; sweeps < mostSweeps && p.ctx.Err() == nil; perNode = min(2*perNode, p.n) {
		added, kept := d.choosePairs(perNode, fine)
		if added == 0 && longest < fine {
			return true
		}
		tolerance := fine
		if added > kept/10 { // more will follow, and move these
			tolerance = rough
		}
		for range sweepsPerSearch {
			longest, sweeps = d.sweep(), sweeps+1
			if d.linearise(); longest < tolerance {
				break
			}
		}
	}
	return false
}

// choosePairs makes the working set the edges, and for each node at most so many of the pairs that press hardest against their penalty.
func (d *descent) choosePairs(perNode int, tolerance float64) (added, kept int) {
	n := d.n
	d.sumProducts(d.gradient, d.centred, (*cell).residual)
	type candidate struct {
		node int
		pull float64 // in standard errors
	}
	chosen := make([]bool, n*n)
	var candidates []candidate
	for i := range n {
		candidates = candidates[:0]
		for j := range n {
			if at := i*n + j; d.weights[at] == 0 && !math.IsInf(d.penalties[at], 1) {
				variance := d.together[at] * d.means[i] * (1 - d.means[i]) * d.means[j] * (1 - d.means[j])
				if excess := math.Abs(d.gradient[at]+d.gradient[j*n+i])/2 - d.penalties[at]; excess > tolerance*variance {
					candidates = append(candidates, candidate{j, excess / math.Sqrt(variance)})
				}
			}
		}
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.pull, a.pull) })
		for _, c := range candidates[:min(perNode, len(candidates))] {
			chosen[i*n+c.node], chosen[c.node*n+i] = true, true
		}
	}
	d.working = [blocks][blocks][]pair{}
	for i := range n {
		for j := range n {
			if a, b := i%blocks, j%blocks; (a < b || a == b && i < j) && (chosen[i*n+j] || d.weights[i*n+j] != 0) {
				d.working[a][b] = append(d.working[a][b], pair{int32(i), int32(j)})
				added, kept = added+numeric.Bit(chosen[i*n+j]), kept+numeric.Bit(!chosen[i*n+j])
			}
		}
	}
	return added, kept
}

// linearise renews the quadratic model at the current logits, with more damping if the last sweep lost.
func (d *descent) linearise() {
	byNode := make([]float64, d.n)
	_ = d.pool.Run(d.ctx, d.n, func(i int, _ *scratch) {
		own := d.weights[i*d.n+i]
		sum, product := -ridge/2*own*own, 1.0
		for k := range d.columns[i].students {
			c := &d.columns[i].cells[k+1]
			on, chance := math.Round(c.centred+d.means[i]), 1/(1+math.Exp(-c.logit))
			c.variance = (1-d.damping)*chance*(1-chance) + d.damping/4
			c.target = on - chance + c.variance*c.logit
			if product *= max(1e-100, 1-math.Abs(on-chance)); product < 1e-200 {
				sum, product = sum+math.Log(product), 1
			}
		}
		byNode[i] = sum + math.Log(product)
	})
	objective := floats.Sum(byNode)
	for a := range blocks {
		for _, e := range slices.Concat(d.working[a][:]...) {
			at := int(e.i)*d.n + int(e.j)
			objective -= 2*d.penalties[at]*math.Abs(d.weights[at]) + ridge*d.weights[at]*d.weights[at]
		}
	}
	lost := objective < d.objective-1e-12*math.Abs(objective)
	if d.objective = objective; lost && d.damping < 1 {
		d.damping = min(1, 0.02+4*d.damping)
		d.linearise()
	} else {
		d.damping *= 0.7
	}
}

// sweep updates each pair of the working set and each node's own logit, and returns the longest move.
// The order changes, because a fixed one crawls where all nodes share a cause.
func (d *descent) sweep() float64 {
	longest := make([]float64, max(blocks, d.n))
	for _, round := range d.random.Perm(blocks) {
		seed := d.random.Uint64()
		_ = d.pool.Run(d.ctx, blocks, func(a int, s *scratch) {
			pairs := d.working[a][(round+blocks-a)%blocks]
			longest[a] = max(longest[a], d.updatePairs(pairs, rand.New(rand.NewPCG(seed, uint64(a))), s))
		})
	}
	_ = d.pool.Run(d.ctx, d.n, func(i int, _ *scratch) { longest[i] = max(longest[i], d.updateNode(i)) })
	return slices.Max(longest)
}

// updatePairs takes pairs that are sorted by their first node.
func (d *descent) updatePairs(pairs []pair, random *rand.Rand, s *scratch) (longest float64) {
	if s.places == nil {
		s.places = make([]int32, len(d.starts))
	}
	for len(pairs) > 0 && d.ctx.Err() == nil {
		count, students := 1, d.columns[pairs[0].i].students
		for count < len(pairs) && pairs[count].i == pairs[0].i {
			count++
		}
		random.Shuffle(count, func(a, b int) { pairs[a], pairs[b] = pairs[b], pairs[a] })
		for k, student := range students {
			s.places[student] = int32(k + 1)
		}
		for _, e := range pairs[:count] {
			longest = max(longest, d.updatePair(int(e.i), int(e.j), s.places))
		}
		for _, student := range students {
			s.places[student] = 0
		}
		pairs = pairs[count:]
	}
	return longest
}

// updatePair moves a weight to the top of the quadratic model less the penalty. It is given the places of i's students.
func (d *descent) updatePair(i, j int, places []int32) (moved float64) {
	students, first := d.columns[j].students, d.columns[i].cells
	second := d.columns[j].cells[1:][:len(students)]
	var slope, curvature float64
	for k, student := range students {
		a, b := &first[places[student]], &second[k]
		slope += a.residual()*b.centred + b.residual()*a.centred
		curvature += a.variance*b.centred*b.centred + b.variance*a.centred*a.centred
	}
	old := d.weights[i*d.n+j]
	pull := (slope + curvature*old) / 2
	weight := math.Copysign(max(0, math.Abs(pull)-d.penalties[i*d.n+j]), pull) / (curvature/2 + ridge)
	if weight == old {
		return 0
	}
	d.weights[i*d.n+j], d.weights[j*d.n+i] = weight, weight
	move := weight - old
	for k, student := range students {
		a, b := &first[places[student]], &second[k]
		a.logit += move * b.centred
		b.logit += move * a.centred
	}
	return math.Abs(move)
}

func (d *descent) updateNode(i int) (moved float64) {
	cells, own := d.columns[i].cells[1:], &d.weights[i*d.n+i]
	slope, curvature := -ridge**own, ridge
	for k := range cells {
		slope, curvature = slope+cells[k].residual(), curvature+cells[k].variance
	}
	move := slope / curvature
	*own += move
	for k := range cells {
		cells[k].logit += move
	}
	return math.Abs(move)
}
