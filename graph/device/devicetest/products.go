package devicetest

import (
	"strings"

	"github.com/knowtrace/knowtrace/graph/device"
)

func productChecks() (checks []check) {
	for _, size := range [][3]int{
		{0, 5, 3}, {1, 1, 1}, {1, 50, 200}, {1, 7, 65}, {1, 101, 110}, {2, 7, 9}, {3, 4, 17}, {5, 33, 1}, {7, 1, 33}, {13, 16, 32},
		{47, 9, 65}, {50, 50, 50}, {64, 64, 64}, {101, 300, 21}, {70, 19, 260}, {700, 11, 23},
	} {
		rows, in, out := size[0], size[1], size[2]
		checks = append(checks, checkf(func(r *rig) { r.layer(rows, in, out, "") }, "MatMul/%dx%dx%d", rows, in, out))
	}
	for _, c := range []struct {
		rows, in, out int
		sparse        string
	}{
		{0, 130, 140, "y"}, {1, 9, 128, "xy"}, {13, 131, 3, "y"}, {50, 20, 150, "x"}, {133, 135, 30, "y"}, {99, 130, 129, "x"}, {99, 129, 130, "y"},
	} {
		checks = append(checks, checkf(func(r *rig) { r.layer(c.rows, c.in, c.out, c.sparse) }, "MatMulSparse/%dx%dx%d%s", c.rows, c.in, c.out, c.sparse))
	}
	for _, size := range [][3]int{{0, 0, 5}, {1, 1, 1}, {9, 40, 7}, {5, 900, 50}, {60, 300, 200}} {
		rows, entries, cols := size[0], size[1], size[2]
		checks = append(checks, checkf(func(r *rig) { r.sumRows(rows, entries, cols) }, "SumRows/%dx%dx%d", rows, entries, cols))
	}
	return checks
}

// sparseInput has rows with few zeros, with most, and with nothing else.
func (r *rig) sparseInput(rows extent, cols int) *matrix {
	m := r.input(rows, cols, -1, 1)
	for i := range m.written[:m.live*cols] {
		if r.random.IntN(8) < [...]int{5, 7, 8, 1, 6}[i/cols%5] {
			m.written[i] = 0
		}
	}
	r.Write(m.Matrix, m.written)
	return m
}

// layer makes x mostly zeros if sparse has that letter, and likewise the gradient of y.
func (r *rig) layer(count, in, out int, sparse string) {
	rows, sparseX, sparseY := r.varying(count), strings.Contains(sparse, "x"), strings.Contains(sparse, "y")
	operand := func(cols int, isSparse bool) *matrix {
		if isSparse {
			return r.sparseInput(rows, cols)
		}
		return r.input(rows, cols, -1, 1)
	}
	x, w, dy := operand(in, sparseX), r.input(fixed(in), out, -1, 1), operand(out, sparseY)
	y, dx, dw := r.output(rows, out), r.output(rows, in), r.output(fixed(in), out)
	r.twice(
		r.MatMul(device.MatMul{Out: y.Matrix, A: x.Matrix, B: w.Matrix, SparseA: sparseX}),
		r.MatMul(device.MatMul{Out: dx.Matrix, A: dy.Matrix, B: w.Matrix, Form: device.TransposeB, SparseA: sparseY}),
		r.MatMul(device.MatMul{Out: dw.Matrix, A: x.Matrix, B: dy.Matrix, Form: device.TransposeA, SparseA: sparseX, SparseB: sparseY}),
	)
	r.expect("y", y, func(i, j int) float64 {
		return sum(in, func(k int) float64 { return x.at(i, k) * w.at(k, j) })
	}, tolerance)
	r.expect("dx", dx, func(i, k int) float64 {
		return sum(out, func(j int) float64 { return dy.at(i, j) * w.at(k, j) })
	}, tolerance)
	r.expect("dw", dw, func(k, j int) float64 {
		return sum(count, func(i int) float64 { return x.at(i, k) * dy.at(i, j) })
	}, tolerance)
}

func (r *rig) sumRows(count, entries, cols int) {
	in := r.input(r.varying(entries), cols, -1, 1)
	index, shares := r.index(entries, max(entries, 1)), r.index(entries, 3)
	for j := range shares {
		shares[j]++
	}
	// Each row takes half of what is left, so the first is long and the last may be empty.
	starts := make([]int32, count+1)
	for i := range count {
		starts[i+1] = starts[i] + (int32(entries)-starts[i]+1)/2
	}
	rows := r.varying(count)
	plain, bounded, shared, all := r.output(rows, cols), r.output(rows, cols), r.output(rows, cols), r.output(fixed(1), cols)
	r.twice(
		r.SumRows(device.SumRows{Out: plain.Matrix, In: in.Matrix, Starts: r.ints(starts...), Index: r.ints(index...)}),
		r.SumRows(device.SumRows{Out: bounded.Matrix, In: in.Matrix, Starts: r.ints(starts...), Index: r.ints(index...), Longest: (entries + 1) / 2}),
		r.SumRows(device.SumRows{Out: shared.Matrix, In: in.Matrix, Starts: r.ints(starts...), Index: r.ints(index...), Shares: r.ints(shares...)}),
		r.SumRows(device.SumRows{Out: all.Matrix, In: in.Matrix}),
	)
	segments := func(share func(j int) float64) func(i, col int) float64 {
		return func(i, col int) float64 {
			first := int(starts[i])
			return sum(int(starts[i+1])-first, func(j int) float64 { return in.at(int(index[first+j]), col) / share(first+j) })
		}
	}
	r.expect("sums", plain, segments(func(int) float64 { return 1 }), tolerance)
	r.expect("sums of known length", bounded, segments(func(int) float64 { return 1 }), tolerance)
	r.expect("shared sums", shared, segments(func(j int) float64 { return float64(shares[j]) }), tolerance)
	r.expect("sum of all", all, func(_, col int) float64 {
		return sum(entries, func(j int) float64 { return in.at(j, col) })
	}, tolerance)
}
