package ops

import "github.com/knowtrace/knowtrace/graph/device"

// MatMul is x w. If x is gathered from a table, the product is taken on the table and then gathered.
func MatMul(x *Tensor, w *Parameter) *Tensor { return product(x, x.graph.Use(w).dense()) }

func product(x *Tensor, w *op) *Tensor {
	x.graph.require(x.cols == w.rows.extent.Max, "MatMul: %d columns meet the %d rows of %s", x.cols, w.rows.extent.Max, w.name)
	if x.times != nil && w.cols == x.cols {
		return x.times(w)
	}
	in := x.operand()
	y := matMul(device.Plain, in.table, w, in.table.rows, w.cols)
	y.dependence.step = "MatMul(" + w.name + ")"
	y.diff = func(_, dy *op) []*Tensor {
		kept := in
		if !device.SumsByBlocks(x.cols, w.cols) { // else the rows are too short to repay it
			kept = in.recomputed()
		}
		return []*Tensor{
			matMul(device.TransposeB, dy, w, dy.rows, x.cols).tensor(),
			matMul(device.TransposeA, kept.table, dy, w.rows, w.cols).tensor(),
		}
	}
	return y.at(in.index, x.rows)
}

func matMul(form device.Form, a, b *op, rows *Count, cols int) *op {
	o := a.graph.add(&op{
		name: "matmul", rows: rows, cols: cols, inputs: []*op{a, b},
		bind: func(out device.Matrix) device.Kernel {
			return a.graph.Device.MatMul(device.MatMul{Out: out, A: a.output(), B: b.output(), Form: form, SparseA: a.sparse, SparseB: b.sparse})
		},
	})
	switch {
	case form != device.TransposeA:
		o.byRows(b)
	case device.SumsByBlocks(a.cols, b.cols):
		o.summing()
	}
	return o
}

// Dot is the inner product of each row of x with that row of y: one column.
func Dot(x, y *Tensor) *Tensor {
	ones := x.graph.constant(x.cols, 1, 1)
	ones.name = "ones"
	return product(Multiply(x, y), ones)
}

// Repeat turns a tensor of one column into one with cols copies of it.
func (t *Tensor) Repeat(cols int) *Tensor {
	ones := t.graph.constant(1, cols, 1)
	ones.name = "ones"
	return product(t.dense().tensor(), ones)
}

// AddScaled is base + amount × direction, where amount has one column.
// If base and direction are gathered from small tables, training takes a product with the result on those tables.
func AddScaled(base, amount, direction *Tensor) *Tensor {
	const small = 4 // times fewer rows
	g, repeated := base.graph, amount.Repeat(base.cols)
	isSmall := func(t *Tensor) bool {
		return len(t.terms) == 1 && small*t.terms[0].table.rows.extent.Max <= t.rows.extent.Max
	}
	sum := Add(base, Multiply(repeated, direction))
	if g.Mode == Train && g.chains() && isSmall(base) && isSmall(direction) {
		sum.times = func(w *op) *Tensor { return Add(product(base, w), Multiply(repeated, product(direction, w))) }
	}
	return sum
}

// Lookup gives each bag the mean of its rows of table. The table's gradient holds only
// the rows that the batch touches, so a step costs the same however large the table is.
// A table can be read by one Lookup and nothing else.
func Lookup(table *Parameter, bags *Bags) *Tensor {
	g := bags.graph
	if g.bundles != nil && g.sparse[table] == bags { // the first pass has looked the same up
		return g.lookups[table]
	}
	g.require(g.parameters[table] == nil, "Lookup: %s is already in use", table.Name)
	weights := g.Use(table).dense()
	g.sparse[table] = bags
	sumBags := func(in *op, rows *Count, lists func() *lists) *op {
		return g.add(&op{
			name: "lookup", rows: rows, cols: table.Cols, inputs: []*op{in},
			bind: func(out device.Matrix) device.Kernel {
				l := lists()
				return g.Device.SumRows(device.SumRows{Out: out, In: in.output(), Starts: l.starts, Index: l.index, Shares: l.shares})
			},
		})
	}
	y := sumBags(weights, bags.rows, func() *lists { return bags.forward })
	y.dependence.step, y.dependence.on = "Lookup("+table.Name+")", append(y.dependence.on, &bags.dependence)
	y.diff = func(_, gradient *op) []*Tensor {
		return []*Tensor{sumBags(gradient, bags.touched, bags.inverse).tensor()}
	}
	g.lookups[table] = y.tensor()
	return y.tensor()
}
