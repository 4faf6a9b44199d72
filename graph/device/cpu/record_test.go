package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/graph/device"
)

func seededMatrix(d *Device, random *rand.Rand, rows, cols int) device.Matrix {
	m, values := d.NewMatrix(device.Fixed(rows), cols), make([]float32, rows*cols)
	for i := range values {
		values[i] = random.Float32() - 0.5
	}
	d.Write(m, values)
	return m
}

func contents(d *Device, matrices []device.Matrix) (values []float32) {
	for _, m := range matrices {
		values = append(values, d.view(m).data...)
	}
	return values
}

// Random sums among a few matrices read and overwrite each other's in every order.
func TestARecordingKeepsTheOrderOfKernelsThatShareAMatrix(t *testing.T) {
	const rows, cols = 600, 40
	run := func(d *Device, seed uint64, record func(func()) device.Kernel) []float32 {
		defer func() { _ = d.Close() }()
		random, matrices := rand.New(rand.NewPCG(seed, 1)), make([]device.Matrix, 7)
		for i := range matrices {
			matrices[i] = seededMatrix(d, random, rows, cols)
		}
		starts, index := intsOf(d, rows+1, func(r int) int { return 2 * r }), intsOf(d, 2*rows, func(int) int { return random.IntN(rows) })
		var kernels []device.Kernel
		for range 12 {
			pair := random.Perm(len(matrices))
			out, in := matrices[pair[0]], matrices[pair[1]]
			if random.IntN(6) == 0 {
				kernels = append(kernels, d.Softmax(out, in))
			} else {
				kernels = append(kernels, d.SumRows(device.SumRows{Out: out, In: in, Starts: starts, Index: index}))
			}
		}
		record(device.Sequence(kernels...))()
		return contents(d, matrices)
	}
	for seed := range uint64(20) {
		d := New(3)
		if !slices.Equal(run(d, seed, d.Record), run(New(1), seed, func(run func()) device.Kernel { return run })) {
			t.Errorf("seed %d: the recording gives other numbers than the calls", seed)
		}
	}
}

// On four threads the first matrix is shared, and on one it is not.
func TestMuonGivesTheSameBitsOnAnyThreads(t *testing.T) {
	run := func(d *Device) []float32 {
		defer func() { _ = d.Close() }()
		random, u := rand.New(rand.NewPCG(1, 2)), device.Update{Rule: device.Muon, Rate: 0.1, Momentum: 0.9, Step: intsOf(d, 1, func(int) int { return 1 })}
		var weights []device.Matrix
		for _, shape := range [][2]int{{130, 140}, {17, 50}, {60, 33}, {32, 32}} {
			matrix := func() device.Matrix { return seededMatrix(d, random, shape[0], shape[1]) }
			p := device.Parameter{Weights: matrix(), Gradient: matrix(), Mean: d.NewMatrix(device.Fixed(shape[0]), shape[1])}
			u.Parameters, weights = append(u.Parameters, p), append(weights, p.Weights)
		}
		before := contents(d, weights[:1])
		if d.Update(u)(); slices.Equal(before, contents(d, weights[:1])) {
			t.Error("the weights did not move")
		}
		return contents(d, weights)
	}
	if !slices.Equal(run(New(1)), run(New(4))) {
		t.Error("four threads give other bits than one")
	}
}
