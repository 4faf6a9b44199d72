package ising

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

const size = 10

// ring joins each node to the next, every third one negatively.
func ring() *Network {
	n := &Network{By: model.PerItem, weights: make([]float64, size*size)}
	for i := range size {
		weight, j := []float64{1.2, 0.8, -1}[i%3], (i+1)%size
		n.weights[i*size+j], n.weights[j*size+i] = weight, weight
		n.Nodes, n.Thresholds = append(n.Nodes, strconv.Itoa(i)), append(n.Thresholds, 0.1*float64(i)-0.8)
	}
	return n
}

func on(state, node int) float64 { return float64(state >> node & 1) }

// enumerate returns the chance of each of the 1,024 states.
func enumerate(energy func(state int) float64) []float64 {
	chances := make([]float64, 1<<size)
	for state := range chances {
		chances[state] = math.Exp(energy(state))
	}
	floats.Scale(1/floats.Sum(chances), chances)
	return chances
}

func (n *Network) energy(state int) (sum float64) {
	for i := range size {
		sum += n.Thresholds[i] * on(state, i)
		for j := range i {
			sum += n.weights[i*size+j] * on(state, i) * on(state, j)
		}
	}
	return sum
}

// exactSample gives each state its expected number of students, to the nearest one.
func exactSample(n *Network, students int) *datasets.Log {
	var b datasets.Builder
	cumulative := floats.CumSum(make([]float64, 1<<size), enumerate(n.energy))
	for s := range students {
		state, _ := slices.BinarySearch(cumulative, (float64(s)+0.5)/float64(students))
		for i, name := range n.Nodes {
			b.Add(datasets.Answer{Student: strconv.Itoa(s), Item: name, Correct: on(state, i) == 1})
		}
	}
	return b.Log()
}

func TestFitRecoversAnEnumeratedNetwork(t *testing.T) {
	planted := ring()
	log := exactSample(planted, 30_000)
	plain, err := Fit(t.Context(), log, Options{Nodes: size})
	fittest.Check(t, err)
	fittest.AllNear(t, "weight", plain.weights, planted.weights, 0.02)
	fittest.Near(t, "the total variation", floats.Distance(enumerate(plain.energy), enumerate(planted.energy), 1)/2, 0, 0.01)

	sparse, err := Fit(t.Context(), log, Options{Nodes: size, Penalty: 4, Compute: model.Compute{Threads: 1}})
	fittest.Check(t, err)
	if edges := sparse.Edges(); len(edges) != size || edges[0].Weight < 1 || edges[0].Students != 30_000 || !sparse.Converged {
		t.Errorf("the edges are %v", edges)
	}
	threaded, err := Fit(t.Context(), log, Options{Nodes: size, Penalty: 4, Compute: model.Compute{Threads: 3}})
	fittest.Check(t, err)
	fittest.AllNear(t, "with threads, weight", threaded.weights, sparse.weights, 0)
}

func TestTwoNodesByHand(t *testing.T) {
	log := fittest.Log(slices.Repeat([]string{"a+ b+ same+", "a+ b+", "a+ b+", "a+ b-", "a- b+", "a- b-", "a- b- a+"}, 200)...)
	n, err := Fit(t.Context(), log, Options{Nodes: 3})
	fittest.Check(t, err)
	if edges := n.Edges(); len(edges) != 1 || !model.Finite(n.Thresholds) {
		t.Fatalf("the edges are %v, the thresholds %v", edges, n.Thresholds)
	}
	fittest.AllNear(t, "value", []float64{n.weights[1], n.Thresholds[0]}, []float64{math.Log(3 * 2), math.Log(0.5)}, 0.002)
}

func TestObservesSkillsByMajority(t *testing.T) {
	o, err := observe(fittest.Log("/rare+ /x,y- /x+ /y-", "/y+ /x-"), model.PerSkill, 2)
	fittest.Check(t, err)
	if !slices.Equal(o.names, []string{"x", "y"}) || !slices.Equal(o.nodes, []int32{0, 1, 1, 0}) || !slices.Equal(o.on, []bool{true, false, true, false}) {
		t.Errorf("got %+v", o)
	}
}

func TestGlauberMatchesEnumeration(t *testing.T) {
	const students = 10_000
	n := ring()
	log, err := n.Sample(t.Context(), Sampling{Students: students, Sweeps: 20, Seed: 1})
	fittest.Check(t, err)
	chances := enumerate(n.energy)
	for i := range size {
		for j := range i + 1 {
			var got, want float64
			for s := range students {
				got += float64(numeric.Bit(log.Correct[s*size+i] && log.Correct[s*size+j])) / students
			}
			for state, chance := range chances {
				want += chance * on(state, i) * on(state, j)
			}
			fittest.Near(t, "the share with both on", got, want, 0.018)
		}
	}
}

// Integrating out the abilities of the MIRT model leaves exp(intercepts · x + |sum of loadings x|² / 2).
func TestLoadingsGiveTheSameDistribution(t *testing.T) {
	n := ring()
	table, err := n.Loadings(size)
	fittest.Check(t, err)
	got := enumerate(func(state int) float64 {
		sum := make([]float64, 1+size)
		for i := range size {
			floats.AddScaled(sum, on(state, i), table.Row(i, nil)[1:])
		}
		return sum[0] + floats.Dot(sum[1:], sum[1:])/2
	})
	fittest.AllNear(t, "state", got, enumerate(n.energy), 1e-12)
}
