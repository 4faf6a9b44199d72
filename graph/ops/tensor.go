package ops

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Tensor is a matrix in a graph. Add, Scale and At only note what is to be done;
// the op that reads the result does it all in its one pass.
type Tensor struct {
	graph *Graph
	rows  *Count
	cols  int
	terms []term
	built *op
	times func(w *op) *Tensor // if not nil, a quicker way to its product with weights of its own width
}

// term is scale times the rows of a table that index picks. Without an index it is the table, or its one row repeated.
type term struct {
	table *op
	index *Index
	scale float32
}

func (o *op) tensor() *Tensor { return o.at(nil, o.rows) }

func (o *op) at(index *Index, rows *Count) *Tensor {
	return &Tensor{graph: o.graph, rows: rows, cols: o.cols, terms: []term{{o, index, 1}}}
}

// Cols returns the width.
func (t *Tensor) Cols() int { return t.cols }

// At gathers: row i of the result is row index[i] of t.
func (t *Tensor) At(index *Index) *Tensor {
	t.graph.require(t.rows.same(index.into), "At: the index points into another table")
	return t.dense().at(index, index.rows)
}

// Scale multiplies by a constant.
func (t *Tensor) Scale(by float32) *Tensor {
	scaled := &Tensor{graph: t.graph, rows: t.rows, cols: t.cols, terms: slices.Clone(t.terms)}
	for i := range scaled.terms {
		scaled.terms[i].scale *= by
	}
	return scaled
}

// Add sums tensors of one shape. A tensor of one fixed row, such as a bias, is added to every row.
func Add(tensors ...*Tensor) *Tensor {
	sum := &Tensor{graph: tensors[0].graph, cols: tensors[0].cols, rows: commonShape("Add", tensors...)}
	for _, t := range tensors {
		for _, term := range t.terms {
			if len(sum.terms) == device.MaxTerms {
				sum = sum.dense().tensor()
			}
			sum.terms = append(sum.terms, term)
		}
	}
	return sum
}

// commonShape is commonRows for tensors that must be of one width too.
func commonShape(name string, tensors ...*Tensor) *Count {
	for _, t := range tensors {
		t.graph.require(t.cols == tensors[0].cols, "%s: widths %d and %d differ", name, tensors[0].cols, t.cols)
	}
	return commonRows(name, tensors...)
}

func commonRows(name string, tensors ...*Tensor) *Count {
	rows := tensors[0].rows
	for _, t := range tensors {
		if rows.single() {
			rows = t.rows
		}
		t.graph.require(t.rows.single() || t.rows.same(rows), "%s: the operands have different rows", name)
	}
	return rows
}

// dense returns an op whose output is t.
func (t *Tensor) dense() *op {
	if only := t.terms[0]; len(t.terms) == 1 && only.index == nil && only.scale == 1 && only.table.rows.same(t.rows) {
		return only.table
	}
	if t.built == nil {
		t.built = t.combine(device.Identity)
	}
	return t.built
}

// operand returns t as one unscaled term, for kernels that read through an index.
func (t *Tensor) operand() term {
	if len(t.terms) == 1 && t.terms[0].scale == 1 {
		return t.terms[0]
	}
	return term{t.dense(), nil, 1}
}

// perRow is operand for kernels that cannot repeat a row.
func (t *Tensor) perRow() term {
	if operand := t.operand(); operand.index != nil {
		return operand
	}
	return term{t.dense(), nil, 1}
}

func (t term) rows() device.Rows {
	if t.index == nil {
		return device.Rows{Table: t.table.output()}
	}
	return device.Rows{Table: t.table.output(), Index: t.index.ints}
}

// back turns a gradient with a row for each row of the term into the gradient of its table.
func (t term) back(gradient *op) *Tensor {
	if t.index == nil && t.table.rows.same(gradient.rows) {
		return gradient.tensor().Scale(t.scale)
	}
	return sumRows(gradient, t.table.rows, t.index).tensor().Scale(t.scale)
}

// sumRows adds each row of in to the row that index picks, or without an index to the only row.
func sumRows(in *op, rows *Count, index *Index) *op {
	g := in.graph
	o := g.add(&op{
		name: "sum rows", rows: rows, cols: in.cols, inputs: []*op{in},
		bind: func(out device.Matrix) device.Kernel {
			sum := device.SumRows{Out: out, In: in.output()}
			if index != nil {
				sum.Starts, sum.Index = index.inverse()
				sum.Longest = index.MostPicks
			}
			return g.Device.SumRows(sum)
		},
	})
	if index == nil {
		o.summing()
	}
	return o
}
