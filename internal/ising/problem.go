package ising

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// problem is the logistic regression of each node on the others, with one weight for both directions of a pair.
type problem struct {
	ctx  context.Context // once it ends, all results are void
	pool parallel.Pool[scratch]
	n    int

	columns []column // by node
	means   []float64

	// The same observations by student, with the nodes ascending.
	starts  []int
	nodes   []int32
	centred []float64

	// Symmetric matrices. The diagonal of weights holds each node's logit with the others at their means.
	weights, together, penalties []float64
}

// column is the students who met a node. Its first cell stands for all the others, and counts for nothing.
type column struct {
	students []int32
	cells    []cell
}

// cell is one student's state of one node. Near the last linearisation, its residual is target - variance × logit.
type cell struct{ centred, logit, variance, target float64 }

func (c *cell) residual() float64 { return c.target - c.variance*c.logit }

type scratch struct {
	places []int32   // by student, in one column; zeros between uses
	row    []float64 // by node
}

func newProblem(ctx context.Context, o *observations, options Options) *problem {
	n := len(o.names)
	p := &problem{
		ctx: ctx, pool: parallel.NewPool[scratch](options.Compute.Workers()), n: n, columns: make([]column, n), means: make([]float64, n),
		starts: o.starts, nodes: make([]int32, len(o.nodes)), centred: make([]float64, len(o.nodes)),
		weights: make([]float64, n*n), together: make([]float64, n*n), penalties: make([]float64, n*n),
	}
	p.arrange(o)
	p.sumProducts(p.together, slices.Repeat([]float64{1}, len(p.nodes)), func(*cell) float64 { return 1 })
	for i, mean := range p.means {
		for j, other := range p.means {
			p.penalties[i*n+j] = math.Inf(1)
			if variance := p.together[i*n+j] * (mean * (1 - mean)) * (other * (1 - other)); i != j && variance > 0 {
				p.penalties[i*n+j] = options.Penalty * math.Sqrt(variance)
			}
		}
	}
	return p
}

// arrange sorts the observations by node and by student, and starts from independent nodes.
func (p *problem) arrange(o *observations) {
	met := make([]int, p.n)
	for k, i := range o.nodes {
		met[i]++
		p.means[i] += float64(numeric.Bit(o.on[k]))
	}
	for i, on := range p.means {
		p.means[i], p.weights[i*p.n+i] = on/float64(met[i]), math.Log((on+0.5)/(float64(met[i])-on+0.5))
		p.columns[i] = column{make([]int32, 0, met[i]), make([]cell, 1, met[i]+1)}
	}
	for s := range len(o.starts) - 1 {
		for k := o.starts[s]; k < o.starts[s+1]; k++ {
			i := int(o.nodes[k])
			c := &p.columns[i]
			c.students, c.cells = append(c.students, int32(s)), append(c.cells, cell{centred: float64(numeric.Bit(o.on[k])) - p.means[i], logit: p.weights[i*p.n+i]})
		}
	}
	next := slices.Clone(o.starts)
	for i, c := range p.columns {
		for k, s := range c.students {
			p.nodes[next[s]], p.centred[next[s]] = int32(i), c.cells[k+1].centred
			next[s]++
		}
	}
}

// sumProducts sets into[i, j] to the sum of left(cell of i) × right(observation of j) over the students who met both.
func (p *problem) sumProducts(into, right []float64, left func(*cell) float64) {
	const rows = 16 // of a task, which stay in the cache
	clear(into)
	_ = p.pool.Run(p.ctx, (p.n+rows-1)/rows, func(task int, s *scratch) {
		var taken [rows]int
		for student := range len(p.starts) - 1 {
			nodes, values := p.nodes[p.starts[student]:p.starts[student+1]], right[p.starts[student]:p.starts[student+1]]
			first, _ := slices.BinarySearch(nodes, int32(task*rows))
			end, _ := slices.BinarySearch(nodes, int32((task+1)*rows))
			dense := end-first > 1 && 3*len(nodes) > p.n
			if dense {
				s.row = optim.Resize(s.row, p.n)
				for k, j := range nodes {
					s.row[j] = values[k]
				}
			}
			for _, i := range nodes[first:end] {
				taken[i%rows]++
				factor, sums := left(&p.columns[i].cells[taken[i%rows]]), into[int(i)*p.n:][:p.n]
				if dense {
					floats.AddScaled(sums, factor, s.row)
					continue
				}
				for k, j := range nodes {
					sums[j] += factor * values[k]
				}
			}
		}
	})
}
