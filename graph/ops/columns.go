package ops

import "github.com/knowtrace/knowtrace/graph/device"

// Concat joins tensors side by side. One of a single fixed row, such as a bias, is repeated for every row.
//
// It copies every row. Before a MatMul, a sum of products gives the same, and is cheaper for parts that are gathered from a table.
func Concat(tensors ...*Tensor) *Tensor {
	if len(tensors) > device.MaxSpans {
		return Concat(append([]*Tensor{Concat(tensors[:device.MaxSpans]...)}, tensors[device.MaxSpans:]...)...)
	}
	var spans []span
	cols := 0
	for _, t := range tensors {
		spans, cols = append(spans, span{term: t.operand(), to: cols, cols: t.cols}), cols+t.cols
	}
	return copyColumns("Concat", commonRows("Concat", tensors...), cols, spans...).tensor()
}

// Columns returns cols columns of t, from column first on.
func (t *Tensor) Columns(first, cols int) *Tensor {
	if first < 0 || cols < 1 || first+cols > t.cols {
		t.graph.require(false, "Columns: there are no %d columns from column %d on, in a tensor of %d", cols, first, t.cols)
		return t
	}
	return copyColumns("Columns", t.rows, cols, span{term: t.operand(), from: first, cols: cols}).tensor()
}

// span is a device.Span that is not yet bound.
type span struct {
	term
	from, to, cols int
}

// copyColumns has as its gradient the same copies the other way.
func copyColumns(name string, rows *Count, cols int, spans ...span) *op {
	g, o := spans[0].table.graph, &op{name: name, rows: rows, cols: cols}
	for _, s := range spans {
		o.inputs, o.reads = append(o.inputs, s.table), append(o.reads, s.term)
	}
	o.bind = func(out device.Matrix) device.Kernel {
		c := device.CopyColumns{Out: out}
		for _, s := range spans {
			c.Spans = append(c.Spans, device.Span{Rows: s.rows(), From: s.from, To: s.to, Cols: s.cols})
		}
		return g.Device.CopyColumns(c)
	}
	o.diff = func(_, gradient *op) (gradients []*Tensor) {
		for _, s := range spans {
			reverse := span{term{gradient, nil, 1}, s.to, s.from, s.cols}
			gradients = append(gradients, s.back(copyColumns(name+" gradient", rows, s.table.cols, reverse)))
		}
		return gradients
	}
	return g.add(o).byRows()
}
