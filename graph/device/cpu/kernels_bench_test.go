package cpu

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/knowtrace/knowtrace/graph/device"
)

func randomMatrix(d *Device, rows, cols int, scale float32) device.Matrix {
	m, values := d.NewMatrix(device.Fixed(rows), cols), make([]float32, rows*cols)
	for i := range values {
		values[i] = scale * rand.Float32()
	}
	d.Write(m, values)
	return m
}

func intsOf(d *Device, n int, value func(int) int) device.Ints {
	vector := d.NewInts(n)
	for i := range n {
		ints(vector)[i] = int32(value(i))
	}
	return vector
}

func equalWindows(d *Device, count, length int) device.Windows {
	none, offsets := intsOf(d, count, func(int) int { return device.NoSlot }), intsOf(d, count+1, func(w int) int { return w * length })
	return device.Windows{Count: device.Fixed(count), Longest: length, Offsets: offsets, From: none, To: none}
}

func timeKernel(b *testing.B, name string, multiplyAdds int, kernel device.Kernel) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			kernel()
		}
		b.ReportMetric(float64(multiplyAdds)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "Gmadd/s")
	})
}

// The benchmarks use one thread and the best instruction set; see ChoiceVariable.

func BenchmarkMatMul(b *testing.B) {
	d := New(1)
	for _, size := range [][3]int{{2400, 200, 200}, {2400, 200, 50}, {170, 200, 200}, {2400, 64, 64}, {2400, 256, 256}, {1, 100, 400}} {
		rows, in, out := size[0], size[1], size[2]
		x, w, y := randomMatrix(d, rows, in, 1), randomMatrix(d, in, out, 1), randomMatrix(d, rows, out, 1)
		for form, m := range []device.MatMul{
			{Out: y, A: x, B: w},
			{Out: randomMatrix(d, rows, in, 1), A: y, B: w, Form: device.TransposeB},
			{Out: randomMatrix(d, in, out, 1), A: x, B: y, Form: device.TransposeA},
		} {
			timeKernel(b, fmt.Sprintf("%dx%dx%d/%s", rows, in, out, []string{"y", "dx", "dw"}[form]), rows*in*out, d.MatMul(m))
		}
	}
}

func BenchmarkScan(b *testing.B) {
	const count, length, table = 32, 75, 200
	const answers = count * length
	d := New(1)
	windows := equalWindows(d, count, length)
	index := intsOf(d, answers, func(a int) int { return a / 4 * 37 % table })
	for _, size := range [][2]int{{20, 200}, {50, 200}, {20, 32}, {7, 50}, {100, 64}} {
		slots, cols := size[0], size[1]
		rows := func(cols int, scale float32) device.Rows {
			return device.Rows{Table: randomMatrix(d, table, cols, scale), Index: index}
		}
		perAnswer := func(cols int) device.Matrix { return randomMatrix(d, answers, cols, 1) }
		forward, bind := d.Scan(device.Scan{
			Windows: windows, Out: perAnswer(cols), Weights: rows(slots, 2/float32(slots)), Erase: rows(cols, 1), Add: rows(cols, 1),
			First: randomMatrix(d, slots, cols, 1), State: randomMatrix(d, slots, cols, 1),
		})
		backward := bind(device.ScanGradients{
			Out: perAnswer(cols), Weights: perAnswer(slots), Erase: perAnswer(cols), Add: perAnswer(cols), First: randomMatrix(d, slots, cols, 1),
		})
		timeKernel(b, fmt.Sprintf("%dx%d/forward", slots, cols), 3*answers*slots*cols, forward)
		timeKernel(b, fmt.Sprintf("%dx%d/backward", slots, cols), 8*answers*slots*cols, backward)
	}
}

func BenchmarkRecurrent(b *testing.B) {
	const count, length, hidden = 32, 75, 100
	const answers = count * length
	d := New(1)
	for cell, name := range []string{device.TanhCell: "tanh", device.LSTMCell: "lstm", device.GRUCell: "gru"} {
		wide := device.Cell(cell).Gates() * hidden
		forward, bind := d.Recurrent(device.Recurrent{
			Windows: equalWindows(d, count, length), Cell: device.Cell(cell), Out: randomMatrix(d, answers, hidden, 1),
			In: device.Rows{Table: randomMatrix(d, answers, wide, 1)}, Weights: randomMatrix(d, hidden, wide, 0.01),
			Bias: randomMatrix(d, 1, wide, 1), State: randomMatrix(d, 2, hidden, 1),
		})
		backward := bind(device.RecurrentGradients{
			Out: randomMatrix(d, answers, hidden, 1), In: randomMatrix(d, answers, wide, 1),
			Weights: randomMatrix(d, hidden, wide, 1), Bias: randomMatrix(d, 1, wide, 1),
		})
		timeKernel(b, name+"/forward", answers*hidden*wide, forward)
		timeKernel(b, name+"/backward", 2*answers*hidden*wide, backward)
	}
}

// BenchmarkRows counts an element as one multiply-add. Multiply is there to compare with.
func BenchmarkRows(b *testing.B) {
	const rows, cols = 2400, 100
	d := New(1)
	x, y, out := randomMatrix(d, rows, cols, 1), randomMatrix(d, rows, cols, 1), randomMatrix(d, rows, cols, 1)
	halves := []device.Span{{Rows: device.Rows{Table: x}, Cols: cols / 2}, {Rows: device.Rows{Table: y}, To: cols / 2, Cols: cols / 2}}
	timeKernel(b, "Multiply", rows*cols, d.Multiply(out, device.Rows{Table: x}, device.Rows{Table: y}))
	timeKernel(b, "LayerNorm", rows*cols, d.LayerNorm(out, x))
	timeKernel(b, "LayerNormGradient", rows*cols, d.LayerNormGradient(out, x, y))
	timeKernel(b, "CopyColumns", rows*cols, d.CopyColumns(device.CopyColumns{Out: out, Spans: halves}))
}
