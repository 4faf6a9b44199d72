package irt

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// reach is how far a grid extends from 0, in standard deviations of ability.
const reach = 6

// The grid of one dimension.
const (
	axisNodes = 61
	axisStep  = 2.0 * reach / (axisNodes - 1)
)

// grid is evenly spaced nodes within a ball, weighted by the normal density. For the
// narrow, smooth posteriors of long tests this is far more exact than Gauss-Hermite nodes.
type grid struct {
	abilities [][]float64 // [dimension][node]
	logPrior  []float64
}

// newGrid has n nodes along each axis.
func newGrid(dims, n int) *grid {
	g, line, point := &grid{abilities: make([][]float64, dims)}, floats.Span(make([]float64, n), -reach, reach), make([]float64, dims)
	for node := range int(math.Round(math.Pow(float64(n), float64(dims)))) {
		for axis := range point {
			point[axis], node = line[node%n], node/n
		}
		if squares := floats.Dot(point, point); squares <= reach*reach+1e-9 {
			g.logPrior = append(g.logPrior, -squares/2)
			for axis, value := range point {
				g.abilities[axis] = append(g.abilities[axis], value)
			}
		}
	}
	floats.AddConst(-floats.LogSumExp(g.logPrior), g.logPrior)
	return g
}

func (g *grid) nodes() int { return len(g.logPrior) }

// window is the nodes first to end-1, outside which a distribution is negligible.
type window struct{ first, end int32 }

func (w window) join(other window) window {
	if w.end == 0 {
		return other
	}
	return window{min(w.first, other.first), max(w.end, other.end)}
}

func (g *grid) whole() window { return window{0, int32(g.nodes())} }

// widened stays within a grid of so many nodes.
func (w window) widened(margin int32, nodes int) window {
	return window{max(0, w.first-margin), min(int32(nodes), w.end+margin)}
}

// surrounds reports whether w has a node on each side of inner where the grid has one.
func (w window) surrounds(inner window, nodes int) bool {
	inner = inner.widened(1, nodes)
	return w.first <= inner.first && inner.end <= w.end
}

func part[T any](row []T, w window) []T { return row[w.first:w.end] }

// logits fills in an item's logit at the nodes of a window.
func (g *grid) logits(x item, w window, into []float64) []float64 {
	into = part(into, w)
	slope, intercept := x[0], x.intercept()
	for q, ability := range part(g.abilities[0], w) {
		into[q] = slope*ability + intercept
	}
	for axis := 1; axis < len(g.abilities); axis++ {
		floats.AddScaled(into, x[axis], part(g.abilities[axis], w))
	}
	return into
}

var axisPrior = sync.OnceValue(func() (mass [axisNodes]float64) {
	for node, logPrior := range newGrid(1, axisNodes).logPrior {
		mass[node] = math.Exp(logPrior)
	}
	return mass
})
