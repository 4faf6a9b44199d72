package ops

import "github.com/knowtrace/knowtrace/graph/device"

// Sigmoid is 1 / (1 + exp(-x)).
func Sigmoid(x *Tensor) *Tensor { return x.combine(device.Sigmoid).tensor() }

// Tanh is the hyperbolic tangent.
func Tanh(x *Tensor) *Tensor { return x.combine(device.Tanh).tensor() }

// ReLU is max(x, 0).
func ReLU(x *Tensor) *Tensor { return x.combine(device.ReLU).tensor() }

func (t *Tensor) combine(f device.Activation) *op {
	g, terms := t.graph, t.terms
	name := [...]string{device.Identity: "Add", device.Sigmoid: "Sigmoid", device.Tanh: "Tanh", device.ReLU: "ReLU"}[f]
	o := &op{name: name, rows: t.rows, cols: t.cols, reads: terms, activation: f, sparse: f == device.ReLU}
	for _, term := range terms {
		o.inputs = append(o.inputs, term.table)
	}
	o.bind = func(out device.Matrix) device.Kernel {
		combine := device.Combine{Out: out, Activation: f}
		for _, term := range terms {
			combine.Terms = append(combine.Terms, device.Term{Rows: term.rows(), Scale: term.scale})
		}
		return g.Device.Combine(combine)
	}
	o.diff = func(y, gradient *op) (gradients []*Tensor) {
		inner := gradient
		if f != device.Identity {
			inner = y.like("activation gradient", func(out device.Matrix) device.Kernel {
				return g.Device.ActivationGradient(f, out, y.output(), gradient.output())
			}, y, gradient).byRows()
			inner.sparse = y.sparse
		}
		for _, term := range terms {
			gradients = append(gradients, term.back(inner))
		}
		return gradients
	}
	if g.add(o).byRows(); f == device.Identity && len(terms) == 1 {
		o.dependence.step = "" // only a copy, which the network did not ask for
	}
	return o
}

// like adds an op with the shape of o.
func (o *op) like(name string, bind func(device.Matrix) device.Kernel, inputs ...*op) *op {
	return o.graph.add(&op{name: name, rows: o.rows, cols: o.cols, inputs: inputs, bind: bind})
}

// Softmax makes each row positive and sum to 1.
func Softmax(x *Tensor) *Tensor {
	in, d := x.dense(), x.graph.Device
	y := in.like("Softmax", func(out device.Matrix) device.Kernel { return d.Softmax(out, in.output()) }, in).byRows()
	y.diff = func(_, gradient *op) []*Tensor {
		return []*Tensor{y.like("softmax gradient", func(out device.Matrix) device.Kernel {
			return d.SoftmaxGradient(out, y.output(), gradient.output())
		}, y, gradient).byRows().tensor()}
	}
	return y.tensor()
}

// Dropout zeroes a share of the elements and scales up the rest, in training only.
func Dropout(x *Tensor, rate float32) *Tensor {
	g := x.graph
	if g.Mode != Train || rate == 0 {
		return x
	}
	// The two commute, and in this order the gradients need one matrix to be kept, not two.
	if only := x.terms[0].table; only.activation == device.ReLU && g.chains() && x.dense() == only {
		return ReLU(Dropout(&Tensor{graph: g, rows: only.rows, cols: only.cols, terms: only.reads}, rate))
	}
	g.dropouts++
	seed := device.Mix(g.Seed) + g.dropouts
	mask := func(in *op) *op {
		o := in.like("Dropout", func(out device.Matrix) device.Kernel {
			return g.Device.Dropout(device.Dropout{Out: out, In: in.output(), Rate: rate, Seed: seed, Step: g.step.extent.Live})
		}, in)
		o.sparse = in.sparse
		return o.byRows()
	}
	y := mask(x.dense())
	y.diff = func(_, gradient *op) []*Tensor { return []*Tensor{mask(gradient).tensor()} }
	return y.tensor()
}

// Multiply is the product element by element.
func Multiply(x, y *Tensor) *Tensor {
	return multiply(x.operand(), y.operand(), commonShape("Multiply", x, y)).tensor()
}

func multiply(a, b term, rows *Count) *op {
	g := a.table.graph
	return g.add(&op{
		name: "Multiply", rows: rows, cols: a.table.cols, inputs: []*op{a.table, b.table}, reads: []term{a, b},
		bind: func(out device.Matrix) device.Kernel { return g.Device.Multiply(out, a.rows(), b.rows()) },
		diff: func(_, gradient *op) []*Tensor {
			outer := term{gradient, nil, 1}
			return []*Tensor{a.back(multiply(outer, b.recomputed(), rows)), b.back(multiply(outer, a.recomputed(), rows))}
		},
	}).byRows()
}

// recomputed returns the term as a gradient should read it.
func (t term) recomputed() term {
	if t.table.again != nil && t.table.graph.chains() {
		t.table = t.table.again()
		t.table.repeats = true
	}
	return t
}
