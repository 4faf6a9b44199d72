package ising

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Network gives a state x of zeros and ones a chance in proportion to
//
//	exp(sum of threshold[i] x[i] + sum over pairs of weight[i, j] x[i] x[j]).
type Network struct {
	By         model.Scope `json:"by"`
	Nodes      []string    `json:"nodes"`
	Thresholds []float64   `json:"thresholds"`
	LeftOut    int         `json:"left_out"` // nodes that too few students met
	Converged  bool        `json:"converged"`

	weights  []float64 // symmetric, with zeros on the diagonal
	together []float64
}

// Edge is a pair of nodes that depend on each other, given all others.
type Edge struct {
	From     string  `json:"from"`
	To       string  `json:"to"`
	Weight   float64 `json:"weight"`   // the log odds ratio
	Students int     `json:"students"` // who met both
}

// Edges lists the edges, the strongest first.
func (n *Network) Edges() []Edge {
	edges := []Edge{}
	for at, weight := range n.weights {
		if i, j := at/len(n.Nodes), at%len(n.Nodes); i < j && weight != 0 {
			edges = append(edges, Edge{n.Nodes[i], n.Nodes[j], weight, int(n.together[at])})
		}
	}
	slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return edges
}

// WriteEdges writes the edges in the format that the name of the file calls for.
func (n *Network) WriteEdges(w io.Writer, fileName string) error {
	table := tabular.NewFor(fileName, w, tabular.Column{Name: "from"}, tabular.Column{Name: "to"},
		tabular.Column{Name: "weight", Type: tabular.Float}, tabular.Column{Name: "students", Type: tabular.Int})
	for _, edge := range n.Edges() {
		table.Text(edge.From)
		table.Text(edge.To)
		table.Float(edge.Weight)
		table.Int(edge.Students)
		if err := table.EndRow(); err != nil {
			return err
		}
	}
	return table.Close()
}

// Loadings returns the strongest dimensions of the MIRT model that equals the network
// (Marsman et al. 2018), in which a node is on with the chance logistic(loadings · ability + intercept).
// The diagonal of the weights is free, and is taken just large enough to leave no eigenvalue negative.
func (n *Network) Loadings(dims int) (model.Table, error) {
	size := len(n.Nodes)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(size, n.weights), true) {
		return model.Table{}, errors.New("the eigenvectors of the network were not found")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values, loadings, columns := eigen.Values(nil), mat.NewDense(size, min(dims, size), nil), []string{"threshold", "intercept"}
	for axis := range min(dims, size) {
		column := mat.Col(nil, size-1-axis, &vectors)
		floats.Scale(math.Copysign(math.Sqrt(values[size-1-axis]-values[0]), floats.Sum(column)), column)
		loadings.SetCol(axis, column)
		columns = append(columns, fmt.Sprint("loading_", axis+1))
	}
	return model.Table{Scope: n.By, Columns: columns, Rows: size, Row: func(i int, values []float64) []float64 {
		row := loadings.RawRowView(i)
		return append(append(values, n.Thresholds[i], n.Thresholds[i]-floats.Dot(row, row)/2), row...)
	}}, nil
}

// Sampling says how to draw students from a network.
type Sampling struct {
	Students int
	Sweeps   int // of Glauber dynamics over all nodes, from a random state
	Seed     uint64
	Compute  model.Compute
}

// Sample draws independent students. Each answers every node once.
func (n *Network) Sample(ctx context.Context, s Sampling) (*datasets.Log, error) {
	size := len(n.Nodes)
	states := make([]bool, s.Students*size)
	err := parallel.NewPool[struct{}](s.Compute.Workers()).Run(ctx, s.Students, func(student int, _ *struct{}) {
		n.glauber(rand.New(rand.NewPCG(s.Seed, uint64(student)*0x9e3779b97f4a7c15)), states[student*size:][:size], s.Sweeps)
	})
	if err != nil {
		return nil, err
	}
	var b datasets.Builder
	for at, on := range states {
		answer := datasets.Answer{Student: strconv.Itoa(at/size + 1), Item: n.Nodes[at%size], Correct: on}
		if n.By == model.PerSkill {
			answer.Item, answer.Skills = "", n.Nodes[at%size:][:1]
		}
		b.Add(answer)
	}
	return b.Log(), nil
}

// glauber redraws each node given the others, over and over. The state starts with all nodes off.
func (n *Network) glauber(random *rand.Rand, state []bool, sweeps int) {
	logits := slices.Clone(n.Thresholds)
	set := func(i int, chance float64) {
		if on := random.Float64() < chance; on != state[i] {
			state[i] = on
			floats.AddScaled(logits, float64(2*numeric.Bit(on)-1), n.weights[i*len(state):][:len(state)])
		}
	}
	start := random.Float64()
	for i := range state {
		set(i, start)
	}
	for range sweeps {
		for i := range state {
			set(i, model.Logistic(logits[i]))
		}
	}
}
