package graph

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// stock is a network written again in Gorgonia's own ops, in float64, one answer at
// a time and without tables. It shares only the names and values of the parameters.
type stock struct {
	graph   *G.ExprGraph
	nodes   map[*ops.Parameter]*G.Node
	values  map[*ops.Parameter][]float64
	inputs  int
	reaches []*stockReach
}

// answer is one row of a Batch.
type answer struct {
	skills                      []int32
	item, correct, group, level int32
	history                     []int16
}

func newStock(layers *Layers, values ops.Values) *stock {
	s := &stock{graph: G.NewGraph(), nodes: map[*ops.Parameter]*G.Node{}, values: map[*ops.Parameter][]float64{}}
	for _, p := range layers.List {
		s.values[p] = widened(values.Of(p))
		// Gorgonia treats a matrix of one row or column as a special case, so those are vectors here.
		shape := []int{p.Rows, p.Cols}
		if p.Rows == 1 || p.Cols == 1 {
			shape = []int{p.Rows * p.Cols}
		}
		s.nodes[p] = s.input(s.values[p], shape...)
	}
	return s
}

func widened(values []float32) (wide []float64) {
	for _, x := range values {
		wide = append(wide, float64(x))
	}
	return wide
}

func (s *stock) input(values []float64, shape ...int) *G.Node {
	s.inputs++
	return G.NewTensor(s.graph, G.Float64, len(shape), G.WithName(fmt.Sprint("input", s.inputs)),
		G.WithShape(shape...), G.WithValue(tensor.New(tensor.WithShape(shape...), tensor.WithBacking(values))))
}

func (s *stock) vector(values []float64) *G.Node { return s.input(values, len(values)) }
func (s *stock) zeros(n int) *G.Node             { return s.vector(make([]float64, n)) }

func sum(terms ...*G.Node) *G.Node { return G.Must(G.ReduceAdd(terms)) }
func minus(a, b *G.Node) *G.Node   { return G.Must(G.Sub(a, b)) }
func times(a, b *G.Node) *G.Node   { return G.Must(G.HadamardProd(a, b)) }
func dot(a, b *G.Node) *G.Node     { return G.Must(G.Sum(times(a, b))) }
func sigmoid(x *G.Node) *G.Node    { return G.Must(G.Sigmoid(x)) }
func tanh(x *G.Node) *G.Node       { return G.Must(G.Tanh(x)) }

func softmax(x *G.Node) *G.Node {
	e := G.Must(G.Exp(x))
	return G.Must(G.HadamardDiv(e, G.Must(G.Sum(e))))
}

// through is the product of a vector with a matrix, or with a parameter of one column.
func (s *stock) through(x *G.Node, p *ops.Parameter) *G.Node {
	if p.Cols == 1 {
		return dot(x, s.nodes[p])
	}
	return G.Must(G.Mul(x, s.nodes[p]))
}

func (s *stock) bias(p *ops.Parameter) *G.Node {
	if p.Cols == 1 {
		return G.Must(G.Sum(s.nodes[p]))
	}
	return s.nodes[p]
}

func (s *stock) linear(x *G.Node, l ops.Linear) *G.Node {
	return sum(s.through(x, l.Weights), s.bias(l.Bias))
}

// mean is the mean of some rows of a table, as a product with a vector of weights.
func (s *stock) mean(table *ops.Parameter, rows ...int32) *G.Node {
	weights := make([]float64, table.Rows)
	for _, row := range rows {
		weights[row] = 1 / float64(len(rows))
	}
	return s.through(s.vector(weights), table)
}

func (s *stock) question(table *ops.Parameter, a answer) *G.Node { return s.bySkill(table, a, 1, 0) }
func (s *stock) response(table *ops.Parameter, a answer) *G.Node {
	return s.bySkill(table, a, 2, a.correct)
}

func (s *stock) bySkill(table *ops.Parameter, a answer, perSkill, which int32) *G.Node {
	rows := []int32{which}
	for i, skill := range a.skills {
		rows = append(rows[:i], perSkill*(skill+1)+which)
	}
	return s.mean(table, rows...)
}

// lstm returns the next h and c. A gate is picked out of z by a product, which needs no slicing.
func (s *stock) lstm(x, h, c *G.Node, recurrence *ops.Parameter) (_, _ *G.Node) {
	z, hidden := sum(x, s.through(h, recurrence)), recurrence.Rows
	gate := func(k int) *G.Node {
		pick := make([]float64, 4*hidden*hidden)
		for j := range hidden {
			pick[(k*hidden+j)*hidden+j] = 1
		}
		return G.Must(G.Mul(z, s.input(pick, 4*hidden, hidden)))
	}
	c = sum(times(sigmoid(gate(1)), c), times(sigmoid(gate(0)), tanh(gate(2))))
	return times(sigmoid(gate(3)), tanh(c)), c
}

// slots returns a memory as a vector for each slot, since the gradient of OuterProd is unsound.
func (s *stock) slots(first *ops.Parameter) (memory G.Nodes) {
	for slot := range int32(first.Rows) {
		memory = append(memory, s.mean(first, slot))
	}
	return memory
}

// access reads the memory, and then writes to it.
func (s *stock) access(memory G.Nodes, weights, erase, add *G.Node) (read *G.Node) {
	var parts G.Nodes
	for slot, m := range memory {
		pick := make([]float64, len(memory))
		pick[slot] = 1
		w := dot(weights, s.vector(pick))
		parts, memory[slot] = append(parts, times(w, m)), sum(minus(m, times(m, times(w, erase))), times(w, add))
	}
	return sum(parts...)
}

// logits returns the logit of each answer of one window.
func (s *stock) logits(network Network, window []answer) G.Nodes {
	switch n := network.(type) {
	case *DKT:
		return s.dkt(n, window)
	case *Memory:
		return s.memory(n, window)
	case *SAKT:
		return s.sakt(n, window)
	case *SimpleKT:
		return s.simpleKT(n, window)
	case *AKT:
		return s.akt(n, window)
	default:
		return s.plus(n.(*Plus), window)
	}
}

func (s *stock) dkt(n *DKT, window []answer) (logits G.Nodes) {
	h, c := s.zeros(n.sizes.Hidden), s.zeros(n.sizes.Hidden)
	for _, a := range window {
		logits = append(logits, sum(dot(h, s.question(n.Output, a)), s.question(n.OutputBias, a)))
		h, c = s.lstm(s.linear(s.response(n.Response, a), n.Gates), h, c, n.Recurrence)
	}
	return logits
}

func (s *stock) memory(n *Memory, window []answer) (logits G.Nodes) {
	memory, h, last := s.slots(n.First), s.zeros(n.sizes.Hidden), s.zeros(n.sizes.Value)
	for _, a := range window {
		k, v := s.question(n.Exercise, a), s.response(n.Response, a)
		match := s.through(k, n.Keys)
		if n.on.Group {
			match = sum(match, s.mean(n.GroupKeys, a.group))
		}
		r := s.access(memory, softmax(match), sigmoid(s.linear(v, n.Erase)), tanh(s.linear(v, n.Add)))
		z := sum(s.through(r, n.FromRead), s.bias(n.HiddenBias))
		if n.on.Difficulty {
			z = sum(z, s.mean(n.FromLevel, a.level))
		}
		if n.on.Recurrent {
			h = tanh(sum(z, s.through(last, n.FromResponse), s.through(h, n.Recurrence)))
		} else {
			h = tanh(sum(z, s.through(k, n.FromKey)))
		}
		logit := s.linear(h, n.Output)
		if n.on.IRT {
			logit = minus(times(G.NewConstant(3.0), tanh(logit)), tanh(s.linear(k, n.Hardness)))
		}
		logits, last = append(logits, logit), v
	}
	return logits
}

func (s *stock) plus(n *Plus, window []answer) (logits G.Nodes) {
	memory, h, c := s.slots(n.memory.First), s.zeros(n.sizes.Hidden), s.zeros(n.sizes.Hidden)
	for _, a := range window {
		var x []float64
		for _, value := range a.history {
			x = append(x, float64(value)*features.HistoryUnit)
		}
		question, student := s.vector(x[:features.SkillRight]), s.vector(x[features.SkillRight:features.Count])
		place := s.vector(x[features.SkillEasiness:features.SkillRight])
		withSide := func(z *G.Node, l SideLayer, part features.SidePart) *G.Node {
			if first, width := n.sizes.Side.Span(part); width > 0 {
				return sum(z, s.through(s.vector(x[first:first+width]), l.Weights))
			}
			return z
		}
		withItem := func(z *G.Node, l itemLayer, row int32) *G.Node {
			if n.sizes.Frequent > 0 {
				return sum(z, s.mean(l.Table, row))
			}
			return z
		}
		written := func(l writer) *G.Node {
			return withSide(sum(s.through(question, l.Question), s.mean(l.Outcome, a.correct)), l.After, features.KnownAfter)
		}
		all := func(l fromAnswer) *G.Node {
			z := sum(s.linear(question, l.Question), s.through(student, l.Student))
			return withSide(withSide(z, l.Before, features.KnownBefore), l.After, features.KnownAfter)
		}

		w := softmax(times(G.NewConstant(5.0), s.question(n.memory.Slots, a)))
		r := s.access(memory, w, sigmoid(written(n.memory.Erase)), tanh(written(n.memory.Add)))
		l := n.ability
		m := sum(s.linear(student, l.FromScores), s.through(h, l.FromState), s.through(r, l.FromRead),
			s.through(s.question(l.Exercise, a), l.FromExercise), s.through(place, l.FromPlace))
		m = withItem(m, l.FromItem, max(a.item, 0))
		m = relu(withSide(withSide(m, l.FromBefore, features.KnownBefore), l.FromEarlier, features.KnownEarlier))
		ability := withSide(sum(s.linear(m, l.Output), s.through(student, l.Direct)), l.DirectEarlier, features.KnownEarlier)

		k := n.difficulty
		d := relu(withSide(sum(s.linear(question, k.FromQuestion), s.question(k.FromSkill, a)), k.FromBefore, features.KnownBefore))
		difficulty := sum(s.through(d, k.Output), s.through(question, k.Direct), s.question(k.SkillEffect, a))
		difficulty = withSide(difficulty, k.DirectBefore, features.KnownBefore)
		logits = append(logits, minus(sum(ability, G.NewConstant(x[features.QuestionEasiness])), difficulty))

		told := sum(s.response(n.lstm.Response, a), all(n.lstm.Seen), times(all(n.lstm.Signed), s.mean(n.lstm.Sign, a.correct)))
		told = withItem(told, n.lstm.Item, 2*max(a.item, 0)+a.correct)
		h, c = s.lstm(s.linear(told, n.lstm.Gates), h, c, n.lstm.Recurrence)
	}
	return logits
}
