package ops

import "github.com/knowtrace/knowtrace/graph/device"

// Records is an input with a row of fixed-point numbers for each answer. Either the device
// keeps the rows of a whole log and a batch only names its own, or each batch brings them.
type Records struct {
	graph  *Graph
	rows   *Count
	width  int
	unit   float32
	origin *op // Gorgonia runs no op that has no input
	table  device.Shorts
	index  device.Ints // present if the table is kept
}

// Records adds rows of width numbers, in which 1 stands for unit.
func (g *Graph) Records(rows *Count, width int, unit float32) *Records {
	origin := g.leaf("records", fixed(1), g.Device.NewMatrix(device.Fixed(1), 1)).dense()
	return &Records{graph: g, rows: rows, width: width, unit: unit, origin: origin}
}

// Keep puts all rows on the device, and reports whether it had the room. Call it before compiling.
func (r *Records) Keep(all []int16) bool {
	if r.table = r.graph.Device.Keep(all); r.table.Present() {
		r.index = r.graph.Device.NewInts(r.rows.extent.Max)
	}
	return r.table.Present()
}

// Columns returns cols numbers of each row, from column first on.
func (r *Records) Columns(first, cols int) *Tensor {
	d := r.graph.Device
	return r.graph.add(&op{
		name: "Columns", rows: r.rows, cols: cols, inputs: []*op{r.origin},
		bind: func(out device.Matrix) device.Kernel {
			if !r.table.Present() {
				r.table = d.NewShorts(r.rows.extent.Max * r.width)
			}
			return d.Widen(device.Widen{Out: out, In: r.table, Index: r.index, Width: r.width, First: first, Unit: r.unit})
		},
	}).byRows(r.origin).tensor()
}

// OutcomeColumns is Columns for numbers that are known only after the answer; see Count.MarkOutcome.
func (r *Records) OutcomeColumns(name string, first, cols int) *Tensor {
	t := r.Columns(first, cols)
	t.dense().dependence.MarkOutcome(name)
	return t
}

// Set sets the live rows: by their places among those kept, or else by their values.
func (r *Records) Set(places []int32, values []int16) {
	switch {
	case r.index.Present():
		r.graph.inputs.WriteInts(r.index, places)
	case r.table.Present(): // else no compiled op reads them
		r.graph.inputs.WriteShorts(r.table, values)
	}
}
