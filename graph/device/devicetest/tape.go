package devicetest

import (
	"math"
	"slices"
)

// tape differentiates a formula one scalar at a time, so the suite states only forward formulas.
type tape []*scalar

type scalar struct {
	value, gradient float64
	from            [2]*scalar
	slope           [2]float64
}

func (t *tape) push(value float64, a *scalar, aSlope float64, b *scalar, bSlope float64) *scalar {
	*t = append(*t, &scalar{value: value, from: [2]*scalar{a, b}, slope: [2]float64{aSlope, bSlope}})
	return (*t)[len(*t)-1]
}

func (t *tape) add(a, b *scalar) *scalar { return t.push(a.value+b.value, a, 1, b, 1) }
func (t *tape) sub(a, b *scalar) *scalar { return t.push(a.value-b.value, a, 1, b, -1) }
func (t *tape) mul(a, b *scalar) *scalar { return t.push(a.value*b.value, a, b.value, b, a.value) }

func (t *tape) sigmoid(a *scalar) *scalar {
	y := sigmoid(a.value)
	return t.push(y, a, y*(1-y), a, 0)
}

func (t *tape) tanh(a *scalar) *scalar {
	y := math.Tanh(a.value)
	return t.push(y, a, 1-y*y, a, 0)
}

func (t *tape) exp(a *scalar) *scalar {
	y := math.Exp(a.value)
	return t.push(y, a, y, a, 0)
}

func (t *tape) softplus(a *scalar) *scalar {
	return t.push(math.Log1p(math.Exp(a.value)), a, sigmoid(a.value), a, 0)
}

func (t *tape) power(a *scalar, exponent float64) *scalar {
	return t.push(math.Pow(a.value, exponent), a, exponent*math.Pow(a.value, exponent-1), a, 0)
}

func (t *tape) mean(values []*scalar) *scalar {
	total := &scalar{}
	for _, value := range values {
		total = t.add(total, value)
	}
	return t.mul(total, &scalar{value: 1 / float64(len(values))})
}

// back adds the gradient of out to its scalars, and passes all gradients on to the leaves.
func (t tape) back(out grid, gradient *matrix) {
	for i, row := range out {
		for j, s := range row {
			s.gradient += gradient.at(i, j)
		}
	}
	for _, s := range slices.Backward(t) {
		for k, from := range s.from {
			from.gradient += s.slope[k] * s.gradient
		}
	}
}

type grid [][]*scalar

func leaves(rows, cols int, at func(row, col int) float64) grid {
	g := make(grid, rows)
	for i := range g {
		for j := range cols {
			g[i] = append(g[i], &scalar{value: at(i, j)})
		}
	}
	return g
}

func zero(int, int) float64 { return 0 }

func (g grid) value(row, col int) float64    { return g[row][col].value }
func (g grid) gradient(row, col int) float64 { return g[row][col].gradient }
