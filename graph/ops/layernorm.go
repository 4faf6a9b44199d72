package ops

import "github.com/knowtrace/knowtrace/graph/device"

// LayerNorm is layer normalisation, in PyTorch's form: for each row,
//
//	y = Gain * (x - mean(x)) / sqrt(variance(x) + 1e-5) + Bias
//
// Choose it to keep the scale of a sum or of a stack of layers steady. A row depends on no other,
// so training and prediction compute the same. It costs a few operations for each element.
type LayerNorm struct {
	Gain, Bias *Parameter
}

// LayerNorm adds a layer. Its gain starts at 1 and its bias at 0, and neither decays.
func (ps *Parameters) LayerNorm(name string, cols int) LayerNorm {
	gain := ps.Bias(name+".gain", cols)
	gain.InitMean = 1
	return LayerNorm{gain, ps.Bias(name+".bias", cols)}
}

// Apply returns y. If x is gathered from a table, y is computed on the table and then gathered.
func (l LayerNorm) Apply(x *Tensor) *Tensor {
	g, in := x.graph, x.operand()
	g.require(x.cols == l.Gain.Cols, "LayerNorm: %d columns do not fit %s", x.cols, l.Gain.Name)
	normal := normalize(in.table)
	scaled := func(normal *op) *op { return Add(Multiply(normal.tensor(), g.Use(l.Gain)), g.Use(l.Bias)).dense() }
	y := scaled(normal)
	y.again = func() *op { return scaled(normal.again()) }
	return y.at(in.index, x.rows)
}

func normalize(in *op) *op {
	d := in.graph.Device
	forward := func() *op {
		return in.like("LayerNorm", func(out device.Matrix) device.Kernel { return d.LayerNorm(out, in.output()) }, in).byRows()
	}
	y := forward()
	y.again = forward // the gradient needs in anyway
	y.diff = func(_, gradient *op) []*Tensor {
		return []*Tensor{y.like("LayerNorm gradient", func(out device.Matrix) device.Kernel {
			return d.LayerNormGradient(out, in.output(), gradient.output())
		}, in, gradient).byRows().tensor()}
	}
	return y
}
