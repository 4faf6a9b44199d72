package ops

import (
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Parameter describes a matrix of weights. Its values are in Values on the host and in Weights on a device.
type Parameter struct {
	Name              string
	Rows, Cols        int
	InitMean, InitStd float64 // of the normal distribution that initial values are drawn from
	Decay             float32 // multiplies the optimiser's weight decay
	Projects          bool    // it is the matrix of a product, which Muon may update
	place             int
}

// Parameters lists a network's parameters. The zero value is empty.
type Parameters struct {
	List []*Parameter
}

// New adds a parameter with weight decay, whose initial values have mean 0 and the standard deviation initStd.
func (ps *Parameters) New(name string, rows, cols int, initStd float64) *Parameter {
	p := &Parameter{Name: name, Rows: rows, Cols: cols, InitStd: initStd, Decay: 1, place: len(ps.List)}
	ps.List = append(ps.List, p)
	return p
}

// Adopt takes over the parameters of another list, with a prefix on their names.
func (ps *Parameters) Adopt(prefix string, other *Parameters) {
	for _, p := range other.List {
		p.Name, p.place, ps.List = prefix+p.Name, len(ps.List), append(ps.List, p)
	}
	other.List = nil
}

// Projection adds the weights of a product, drawn as if it had fanIn inputs. A layer
// over several inputs is a projection of each, and fanIn is their total width.
func (ps *Parameters) Projection(name string, in, out, fanIn int) *Parameter {
	p := ps.New(name, in, out, 1/math.Sqrt(3*float64(fanIn)))
	p.Projects = true
	return p
}

// Bias adds a row that starts at zero and does not decay.
func (ps *Parameters) Bias(name string, cols int) *Parameter {
	p := ps.New(name, 1, cols, 0)
	p.Decay = 0
	return p
}

// Linear is the layer x Weights + Bias.
type Linear struct {
	Weights, Bias *Parameter
}

// Linear adds a layer.
func (ps *Parameters) Linear(name string, in, out int) Linear {
	return Linear{ps.Projection(name+".weights", in, out, in), ps.Bias(name+".bias", out)}
}

// Apply returns x Weights + Bias.
func (l Linear) Apply(x *Tensor) *Tensor { return Add(MatMul(x, l.Weights), x.graph.Use(l.Bias)) }

// Use returns a parameter as a tensor of this graph.
func (g *Graph) Use(p *Parameter) *Tensor {
	g.require(g.sparse[p] == nil, "%s is read by Lookup, so nothing else can use it", p.Name)
	if g.parameters[p] == nil {
		g.parameters[p] = g.leaf(p.Name, fixed(p.Rows), g.Weights.Matrices[p.place])
	}
	return g.parameters[p]
}

// Values holds each parameter of a list, row after row.
type Values [][]float32

// Of returns the values of one parameter.
func (v Values) Of(p *Parameter) []float32 { return v[p.place] }

// Draw returns initial values. Those of one parameter depend only on the seed, its name and its shape.
func (ps *Parameters) Draw(seed uint64) Values {
	values := make(Values, len(ps.List))
	for i, p := range ps.List {
		name := fnv.New64a()
		name.Write([]byte(p.Name))
		random := rand.New(rand.NewPCG(seed, name.Sum64()))
		values[i] = make([]float32, p.Rows*p.Cols)
		for j := range values[i] {
			if values[i][j] = float32(p.InitStd * random.NormFloat64()); p.InitMean != 0 { // adding 0 would change the bits of -0
				values[i][j] += float32(p.InitMean)
			}
		}
	}
	return values
}

// Weights is a matrix on a device for each parameter of a list.
type Weights struct {
	Matrices []device.Matrix
	device   device.Device
}

// On returns weights of zero.
func (ps *Parameters) On(d device.Device) *Weights {
	w := &Weights{device: d}
	for _, p := range ps.List {
		w.Matrices = append(w.Matrices, d.NewMatrix(device.Fixed(p.Rows), p.Cols))
	}
	return w
}

// Unallocated returns weights that have shapes and no memory, for a graph that is built but never compiled.
func (ps *Parameters) Unallocated() *Weights {
	w := &Weights{}
	for _, p := range ps.List {
		w.Matrices = append(w.Matrices, device.Matrix{Rows: device.Fixed(p.Rows), Cols: p.Cols})
	}
	return w
}

// Write sets the weights.
func (w *Weights) Write(values Values) {
	for i, m := range w.Matrices {
		w.device.Write(m, values[i])
	}
}

// Fetch queues a copy of the weights, which is there once wait returns; see device.Memory.
func (w *Weights) Fetch() (values Values, wait func() error) {
	var reads []device.Read
	for _, m := range w.Matrices {
		values = append(values, make([]float32, m.Rows.Max*m.Cols))
		reads = append(reads, device.Read{From: m, To: values[len(values)-1]})
	}
	return values, w.device.Fetch(reads...)
}

// Read waits for the device and returns a copy of the weights.
func (w *Weights) Read() (Values, error) {
	values, wait := w.Fetch()
	return values, wait()
}

// Blend binds w = keep w + share from.
func (w *Weights) Blend(keep, share float32, from *Weights) device.Kernel {
	var kernels []device.Kernel
	for i, m := range w.Matrices {
		terms := []device.Term{{Rows: device.Rows{Table: m}, Scale: keep}, {Rows: device.Rows{Table: from.Matrices[i]}, Scale: share}}
		kernels = append(kernels, w.device.Combine(device.Combine{Out: m, Terms: terms}))
	}
	return device.Sequence(kernels...)
}
