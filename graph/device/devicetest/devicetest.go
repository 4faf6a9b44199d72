// Package devicetest is the conformance suite of device.Device. It compares every
// kernel with its formula in float64, on odd sizes. Rows past the live count hold
// NaN in inputs and a sentinel in outputs; they and all inputs must stay as they are.
package devicetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Run tests the devices that open returns. It closes each.
func Run(t *testing.T, open func() (device.Device, error)) {
	for _, group := range []func() []check{productChecks, rowChecks, sequenceChecks, attentionChecks, updateChecks} {
		for _, c := range group() {
			t.Run(c.name, func(t *testing.T) {
				d, err := open()
				if err != nil {
					t.Fatal(err)
				}
				defer func() {
					if err := d.Close(); err != nil {
						t.Error(err)
					}
				}()
				r := &rig{T: t, Device: d, random: rand.New(rand.NewPCG(1, 2))}
				c.run(r)
				for _, m := range r.inputs {
					r.expect("an input", m, m.at, 0)
				}
			})
		}
	}
}

type check struct {
	name string
	run  func(*rig)
}

func checkf(run func(*rig), format string, args ...any) check {
	return check{fmt.Sprintf(format, args...), run}
}

// rig makes the buffers of one check.
type rig struct {
	*testing.T
	device.Device
	random *rand.Rand
	inputs []*matrix
}

// matrix is a device's matrix with a copy of what was written to it.
type matrix struct {
	device.Matrix
	live    int
	written []float32
}

func (m *matrix) at(row, col int) float64 { return float64(m.written[row*m.Cols+col]) }

// extent is a device's extent with its live count.
type extent struct {
	device.Extent
	live int
}

func fixed(n int) extent { return extent{device.Fixed(n), n} }

func (r *rig) varying(live int) extent {
	return extent{device.Extent{Max: live + 3, Live: r.ints(int32(live))}, live}
}

func (r *rig) ints(values ...int32) device.Ints {
	ints := r.NewInts(max(len(values), 1))
	r.WriteInts(ints, values)
	return ints
}

func (r *rig) filled(rows extent, cols int, dead float32, live func() float32) *matrix {
	m := &matrix{r.NewMatrix(rows.Extent, cols), rows.live, make([]float32, rows.Max*cols)}
	for i := range m.written {
		if m.written[i] = dead; i < rows.live*cols {
			m.written[i] = live()
		}
	}
	r.Write(m.Matrix, m.written)
	return m
}

var nan = float32(math.NaN())

// variable returns a matrix of values from low to high, which a kernel may change.
func (r *rig) variable(rows extent, cols int, low, high float32) *matrix {
	return r.filled(rows, cols, nan, func() float32 { return low + (high-low)*r.random.Float32() })
}

// input is a variable that no kernel may change.
func (r *rig) input(rows extent, cols int, low, high float32) *matrix {
	r.inputs = append(r.inputs, r.variable(rows, cols, low, high))
	return r.inputs[len(r.inputs)-1]
}

func (r *rig) output(rows extent, cols int) *matrix {
	const sentinel = -12345
	return r.filled(rows, cols, sentinel, func() float32 { return nan })
}

// operand is device.Rows with a copy of its index.
type operand struct {
	device.Rows
	at func(row, col int) float64
}

// operand returns rows rows: a matrix of their own, or picked from a small table.
func (r *rig) operand(indexed bool, rows extent, cols int, low, high float32) operand {
	if !indexed {
		m := r.input(rows, cols, low, high)
		return operand{device.Rows{Table: m.Matrix}, m.at}
	}
	table := r.input(r.varying(7), cols, low, high)
	index := r.index(rows.Max, table.live)
	return operand{
		device.Rows{Table: table.Matrix, Index: r.ints(index...)},
		func(row, col int) float64 { return table.at(int(index[row]), col) },
	}
}

func (r *rig) index(n, below int) []int32 {
	index := make([]int32, n)
	for i := range index {
		index[i] = r.random.Int32N(int32(below))
	}
	return index
}

// twice runs kernels a second time, recorded, so that anything left over from the first shows.
func (r *rig) twice(kernels ...device.Kernel) {
	run := func() {
		for _, kernel := range kernels {
			kernel()
		}
	}
	run()
	r.Record(run)()
}

const tolerance = 2e-5

// expect compares the live rows of m with want, relative to 1 + |want|. The others must be as written.
func (r *rig) expect(name string, m *matrix, want func(row, col int) float64, within float64) {
	r.Helper()
	got := make([]float32, len(m.written))
	if err := r.Read(m.Matrix, got); err != nil {
		r.Fatal(err)
	}
	for i, value := range got {
		row, col := i/m.Cols, i%m.Cols
		if row >= m.live {
			if math.Float32bits(value) != math.Float32bits(m.written[i]) {
				r.Fatalf("%s: row %d is past the %d live ones, but column %d became %v", name, row, m.live, col, value)
			}
		} else if right := want(row, col); !(math.Abs(float64(value)-right) <= within*(1+math.Abs(right))) {
			r.Fatalf("%s[%d][%d] is %v, want %v", name, row, col, value, right)
		}
	}
}

func sum(n int, term func(i int) float64) (total float64) {
	for i := range n {
		total += term(i)
	}
	return total
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
