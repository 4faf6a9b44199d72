package ops

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
)

// attender is two layers over a table with a row for each answer: an encoder that sees its own
// answer and ties queries to keys, then a retriever. So the second layer's keys depend on bundles.
type attender struct {
	Parameters
	table, toValue, toLogit *Parameter
	encoder, retriever      Attention
	values                  Values
}

const attenderCols, attenderHeads = 6, 2

func newAttender(answers, span int, layer func(*Parameters, string, int, int) Attention) *attender {
	n := &attender{}
	n.table, n.toValue, n.toLogit = n.New("table", answers, attenderCols, 1), n.New("value", attenderCols, attenderCols, 0.5), n.New("logit", attenderCols, 1, 1)
	n.encoder, n.retriever = layer(&n.Parameters, "encoder", attenderHeads, span), layer(&n.Parameters, "retriever", attenderHeads, span)
	n.encoder.Self = true
	for _, p := range n.List[3:] {
		p.InitStd = 0.5
	}
	n.values = n.Draw(1)
	return n
}

// attenderGraph is an attender in a graph.
type attenderGraph struct {
	*Graph
	windows *Windows
	bundles *Bundles
	answers *Index
	logit   *Tensor
}

func (n *attender) build(d device.Device, mode Mode, states *States, bundles bool) *attenderGraph {
	weights := n.On(d)
	weights.Write(n.values)
	g := &attenderGraph{Graph: NewGraph(Config{Device: d, Weights: weights, Mode: mode, States: states})}
	g.windows = g.Windows(n.table.Rows, n.table.Rows, n.table.Rows)
	g.answers = g.OneHot(g.windows.Answers, n.table.Rows)
	forward := func() *Tensor {
		x := g.Use(n.table).At(g.answers)
		h := n.encoder.Apply(x, x, MatMul(x, n.toValue), g.windows)
		return MatMul(n.retriever.Apply(h, h, x, g.windows), n.toLogit)
	}
	if g.logit = forward(); bundles {
		g.bundles = g.Ask(g.windows)
		g.logit = forward()
	}
	return g
}

// run runs the answers from first on, in windows that all use one slot, and returns their logits if the program has any.
func (g *attenderGraph) run(t *testing.T, p *Program, first int, offsets, starts []int32, from, to int32) []float32 {
	t.Helper()
	count := len(offsets) - 1
	froms, tos, answers := slices.Repeat([]int32{from}, count), slices.Repeat([]int32{to}, count), make([]int32, offsets[count])
	for i := range answers {
		answers[i] = int32(first + i)
	}
	g.windows.Set(offsets, froms, tos)
	if g.answers.Set(answers); g.bundles != nil {
		g.bundles.Set(offsets, froms, tos, starts)
	}
	if p.Run(); len(p.Outputs) == 0 {
		return nil
	}
	return read(t, g.Device, p.Outputs[0], len(answers))
}

func read(t *testing.T, d device.Device, m device.Matrix, n int) []float32 {
	t.Helper()
	values := make([]float32, n)
	if err := d.Read(m, values); err != nil {
		t.Fatal(err)
	}
	return values
}

func compiled[P any](program P, err error) P {
	if err != nil {
		panic(err)
	}
	return program
}

// stockAttender is an attender in Gorgonia's own ops, in float64, with a vector for each row.
type stockAttender struct {
	*attender
	graph *G.ExprGraph
	rows  map[*Parameter]G.Nodes
}

func (s *stockAttender) vector(values ...float64) *G.Node {
	return G.NewVector(s.graph, G.Float64, G.WithName(fmt.Sprint("v", s.graph.Nodes().Len())), G.WithShape(len(values)),
		G.WithValue(tensor.New(tensor.WithBacking(values))))
}

func (s *stockAttender) unit(n, i int) *G.Node {
	values := make([]float64, n)
	values[i] = 1
	return s.vector(values...)
}

func stockTimes(a, b *G.Node) *G.Node { return G.Must(G.HadamardProd(a, b)) }
func stockDot(a, b *G.Node) *G.Node   { return G.Must(G.Sum(stockTimes(a, b))) }
func stockSum(x ...*G.Node) *G.Node   { return G.Must(G.ReduceAdd(x)) }

// attend takes keys and values nearest first. reach gives each head's and key's, through which no gradient flows.
func (s *stockAttender) attend(a Attention, q *G.Node, keys, values G.Nodes, reaches *stockReaches) *G.Node {
	const width = attenderCols / attenderHeads
	out := G.Nodes{s.vector(make([]float64, attenderCols)...)}
	for head := range a.Heads {
		mask := make([]float64, attenderCols)
		copy(mask[head*width:], slices.Repeat([]float64{1}, width))
		own := s.vector(mask...)
		var powers G.Nodes
		var plain []stockKey
		for j, key := range keys {
			distance := j + 1
			if a.Self {
				distance = j
			}
			score, ramp := stockTimes(stockDot(stockTimes(q, own), key), G.NewConstant(1/math.Sqrt(width))), make([]float64, slopeCount)
			for k, low, high := 0, 0, 1; distance > low; k, low, high = k+1, high, 2*high {
				if ramp[k] = 1; distance < high {
					ramp[k] = math.Log2(float64(distance) / float64(low))
				}
			}
			bias := stockDot(s.rows[a.Slopes][head], s.vector(ramp...))
			if a.Decay != nil {
				plain = append(plain, stockKey{stockSum(score, bias), distance})
				rate := G.Must(G.Log1p(G.Must(G.Exp(stockDot(s.rows[a.Decay][0], s.unit(a.Heads, head))))))
				score = stockTimes(score, G.Must(G.Exp(stockTimes(rate, stockDot(s.vector(-reaches.next(), 0), s.unit(2, 0))))))
			}
			powers = append(powers, G.Must(G.Exp(stockSum(score, bias))))
		}
		reaches.queries = append(reaches.queries, plain)
		for j, power := range powers {
			out = append(out, stockTimes(stockTimes(values[j], own), G.Must(G.HadamardDiv(power, stockSum(powers...)))))
		}
	}
	return stockSum(out...)
}

// stockReaches gives a graph, as constants, the reaches that follow from the scores of the graph before it.
type stockReaches struct {
	known   []float64
	queries [][]stockKey
}

type stockKey struct {
	score    *G.Node
	distance int
}

func (r *stockReaches) next() (reach float64) {
	if len(r.known) > 0 {
		reach, r.known = r.known[0], r.known[1:]
	}
	return reach
}

func scalarOf(n *G.Node) float64 { return n.Value().Data().(float64) }

func (r *stockReaches) measure() (reaches []float64) {
	for _, keys := range r.queries {
		var total, between float64
		for _, key := range keys {
			total += math.Exp(scalarOf(key.score))
		}
		for _, key := range keys {
			reaches = append(reaches, math.Sqrt(between/total*float64(key.distance)))
			between += math.Exp(scalarOf(key.score))
		}
	}
	return reaches
}

// stock returns the logits of one window, and the gradients of the loss for labels of 0.
func (n *attender) stock(t *testing.T, starts []int32) (logits []float64, gradients [][]float64) {
	t.Helper()
	var known []float64
	for round := 0; ; round++ { // each settles the reaches of one more layer
		s, reaches := &stockAttender{n, G.NewGraph(), map[*Parameter]G.Nodes{}}, &stockReaches{known: known}
		var leaves G.Nodes
		for _, p := range n.List {
			for row := range slices.Chunk(n.values.Of(p), max(p.Cols, attenderCols*(2-min(p.Cols, 2)))) { // one column is one vector
				var wide []float64
				for _, x := range row {
					wide = append(wide, float64(x))
				}
				s.rows[p] = append(s.rows[p], s.vector(wide...))
			}
			leaves = append(leaves, s.rows[p]...)
		}
		x := s.rows[n.table]
		var v, inTurn, outputs, losses G.Nodes
		before := func(rows G.Nodes, place int) G.Nodes {
			seen := slices.Clone(rows[max(place-n.encoder.Span, 0):place])
			slices.Reverse(seen)
			return seen
		}
		for row, start := range starts {
			var terms G.Nodes
			for i, weights := range s.rows[n.toValue] {
				terms = append(terms, stockTimes(weights, stockDot(x[row], s.unit(attenderCols, i))))
			}
			v = append(v, stockSum(terms...))
			encode := func(place int) *G.Node {
				return s.attend(n.encoder, x[row], append(G.Nodes{x[row]}, before(x, place)...), append(G.Nodes{v[row]}, before(v, place)...), reaches)
			}
			h := encode(row)
			if inTurn = append(inTurn, h); int(start) != row {
				h = encode(int(start))
			}
			outputs = append(outputs, stockDot(s.attend(n.retriever, h, before(inTurn, int(start)), before(x, int(start)), reaches), s.rows[n.toLogit][0]))
			losses = append(losses, G.Must(G.Log1p(G.Must(G.Exp(outputs[row])))))
		}
		last, loss := round == 2 || n.encoder.Decay == nil, stockSum(losses...)
		var slopes G.Nodes
		if last {
			slopes = compiled(G.Grad(loss, leaves...))
		}
		kept := slices.Concat(outputs, slopes)
		for _, keys := range reaches.queries {
			for _, key := range keys {
				kept = append(kept, key.score)
			}
		}
		values := make([]G.Value, len(kept))
		for i, node := range kept {
			G.Read(node, &values[i])
		}
		machine := G.NewTapeMachine(s.graph, G.TraceExec())
		if err := errors.Join(machine.RunAll(), machine.Close()); err != nil {
			t.Fatal(err)
		}
		if known = reaches.measure(); !last {
			continue
		}
		for _, value := range values[:len(outputs)] {
			logits = append(logits, value.Data().(float64))
		}
		values = values[len(outputs):]
		for _, p := range n.List {
			var gradient []float64
			for range s.rows[p] {
				gradient, values = append(gradient, values[0].Data().([]float64)...), values[1:]
			}
			gradients = append(gradients, gradient)
		}
		return logits, gradients
	}
}

var attentionKinds = map[string]func(*Parameters, string, int, int) Attention{
	"plain": (*Parameters).Attention, "monotonic": (*Parameters).MonotonicAttention,
}

func TestAttentionAgreesWithStockOps(t *testing.T) {
	near := func(got float32, want float64) bool { return math.Abs(float64(got)-want) <= 2e-5*(1+math.Abs(want)) }
	for kind, layer := range attentionKinds {
		for _, starts := range [][]int32{{0, 1, 2, 3, 4}, {0, 1, 1, 1, 4}} {
			t.Run(fmt.Sprint(kind, starts), func(t *testing.T) {
				n := newAttender(len(starts), 3, layer)
				g := n.build(cpu.New(1), Train, nil, starts[2] != 2)
				training := compiled(g.CompileTraining(&n.Parameters, 1, g.logit))
				got := g.run(t, training.Program, 0, []int32{0, int32(len(starts))}, starts, device.NoSlot, device.NoSlot)
				logits, gradients := n.stock(t, starts)
				if !slices.EqualFunc(got, logits, near) {
					t.Errorf("the logits are %v, want %v", got, logits)
				}
				for i, p := range n.List {
					if got := read(t, g.Device, training.Gradients[i].Gradient, p.Rows*p.Cols); !slices.EqualFunc(got, gradients[i], near) {
						t.Errorf("the gradient of %s is %v, want %v", p.Name, got, gradients[i])
					}
				}
			})
		}
	}
}

func TestAttentionGivesTheSameBitsWholeInPiecesAndLive(t *testing.T) {
	const answers, span = 90, 21
	for kind, layer := range attentionKinds {
		n, d := newAttender(answers, span, layer), cpu.New(1)
		bulk := n.build(d, Predict, nil, false)
		predict := compiled(bulk.Compile(bulk.logit))
		whole := bulk.run(t, predict, 0, []int32{0, answers}, nil, device.NoSlot, device.NoSlot)

		var pieces []float32
		for _, length := range []int32{5, 1, 40, 19, 25} {
			pieces = append(pieces, bulk.run(t, predict, len(pieces), []int32{0, length}, nil, 0, 0)...)
		}
		if !slices.Equal(pieces, whole) {
			t.Errorf("%s: in pieces %v, whole %v", kind, pieces, whole)
		}

		// A candidate is an answer asked as the first of its bundle.
		starts := make([]int32, answers)
		for row := range starts {
			starts[row] = int32(row - row%30)
		}
		asking := n.build(d, Predict, nil, true)
		bundled := asking.run(t, compiled(asking.Compile(asking.logit)), 0, []int32{0, answers}, starts, device.NoSlot, device.NoSlot)

		states := NewStates(d, 1)
		observer, peeker := n.build(d, Observe, states, false), n.build(d, Peek, states, false)
		observe, peek := compiled(observer.Compile()), compiled(peeker.Compile(peeker.logit))
		for row := range answers {
			offsets, want := []int32{0, 1}, whole[row:row+1]
			if row%30 == 0 {
				for want = bundled[row : row+30]; len(offsets) <= len(want); {
					offsets = append(offsets, int32(len(offsets)))
				}
			}
			if got := peeker.run(t, peek, row, offsets, nil, 0, device.NoSlot); !slices.Equal(got, want) {
				t.Fatalf("%s: answer %d is %v live, and %v in bulk", kind, row, got, want)
			}
			observer.run(t, observe, row, []int32{0, 1}, nil, 0, 0)
		}
	}
}

func TestAttentionGivesTheSameBitsOnAnyThreads(t *testing.T) {
	n := newAttender(150, 30, (*Parameters).MonotonicAttention)
	train := func(threads int) []float32 {
		d := cpu.New(threads)
		defer func() { _ = d.Close() }()
		g := n.build(d, Train, nil, false)
		training := compiled(g.CompileTraining(&n.Parameters, 1, g.logit))
		all := g.run(t, training.Program, 0, []int32{0, 70, 110, 140, 149, 150}, nil, device.NoSlot, device.NoSlot)
		for i, p := range n.List {
			all = append(all, read(t, d, training.Gradients[i].Gradient, p.Rows*p.Cols)...)
		}
		return all
	}
	if !slices.Equal(train(1), train(3)) {
		t.Error("one thread and three differ")
	}
}

func TestAttentionDelaysOnlyKeysAndValuesAndOnlyWithoutSelf(t *testing.T) {
	var ps Parameters
	table, layer := ps.New("table", 2, 2, 1), ps.Attention("a", 1, 3)
	for _, self := range []bool{false, true} {
		for marked, name := range []string{"queries", "keys", "values"} {
			g := graphOf(&ps, Predict, ps.Draw(1))
			windows := g.Windows(1, 4, 4)
			outcomes := g.OneHot(windows.Answers, 2)
			outcomes.MarkOutcome("Outcomes")
			x := slices.Repeat([]*Tensor{g.Use(table).At(g.OneHot(windows.Answers, 2))}, 3)
			x[marked], layer.Self = g.Use(table).At(outcomes), self
			g.RequireCausal("logit", layer.Apply(x[0], x[1], x[2], windows))
			if leaks := self || name == "queries"; errors.Is(g.Err(), ErrLeak) != leaks {
				t.Errorf("with the outcome in the %s and Self %v: %v", name, self, g.Err())
			}
		}
	}
}

func TestAttentionRefusesWrongShapes(t *testing.T) {
	var ps Parameters
	for want, c := range map[string]struct {
		layer     Attention
		valueCols int
	}{
		"6 columns cannot be cut into 4 heads": {ps.Attention("a", 4, 3), 6},
		"the span is 0":                        {ps.Attention("b", 2, 0), 6},
		"widths 6 and 4 differ":                {ps.Attention("c", 2, 3), 4},
	} {
		g := graphOf(&ps, Predict, ps.Draw(1))
		windows := g.Windows(1, 4, 4)
		x := g.Dense(windows.Answers, 6).Tensor
		if _, err := g.Compile(c.layer.Apply(x, x, g.Dense(windows.Answers, c.valueCols).Tensor, windows)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
