package devicetest

import (
	"math"
	"slices"
	"sync"

	"github.com/knowtrace/knowtrace/graph/device"
)

func rowChecks() (checks []check) {
	for _, size := range [][2]int{{0, 3}, {1, 1}, {37, 1}, {5, 7}, {3, 16}, {11, 33}, {300, 50}, {4, 300}} {
		rows, cols := size[0], size[1]
		for _, kernel := range []struct {
			name string
			run  func(*rig, extent, int)
		}{
			{"Combine", (*rig).combine}, {"Multiply", (*rig).multiply}, {"Softmax", (*rig).softmax}, {"Dropout", (*rig).dropout},
			{"Widen", (*rig).widen}, {"LayerNorm", (*rig).layerNorm}, {"CopyColumns", (*rig).copyColumns},
		} {
			checks = append(checks, checkf(func(r *rig) { kernel.run(r, r.varying(rows), cols) }, "%s/%dx%d", kernel.name, rows, cols))
		}
		checks = append(checks, checkf(func(r *rig) { r.loss(r.varying(rows)) }, "Loss/%d", rows))
	}
	return append(checks, check{"Extremes", (*rig).extremes}, check{"Replay", (*rig).replay}, check{"Fetch", (*rig).fetch})
}

var activations = [...]struct{ f, slope func(float64) float64 }{
	device.Identity: {func(x float64) float64 { return x }, func(float64) float64 { return 1 }},
	device.Sigmoid:  {sigmoid, func(y float64) float64 { return y * (1 - y) }},
	device.Tanh:     {math.Tanh, func(y float64) float64 { return 1 - y*y }},
	device.ReLU:     {func(x float64) float64 { return max(x, 0) }, func(y float64) float64 { return math.Ceil(max(y, 0)) }},
}

func (r *rig) combine(rows extent, cols int) {
	a, b, bias := r.operand(false, rows, cols, -3, 3), r.operand(true, rows, cols, -1, 1), r.input(fixed(1), cols, -1, 1)
	terms := []device.Term{{Rows: a.Rows, Scale: 1}, {Rows: b.Rows, Scale: -2}, {Rows: device.Rows{Table: bias.Matrix}, Scale: 0.5}}
	y, gradient := r.input(rows, cols, -1, 1), r.input(rows, cols, -1, 1)
	for f, formula := range activations {
		out, back := r.output(rows, cols), r.output(rows, cols)
		r.twice(
			r.Combine(device.Combine{Out: out.Matrix, Terms: terms, Activation: device.Activation(f)}),
			r.ActivationGradient(device.Activation(f), back.Matrix, y.Matrix, gradient.Matrix),
		)
		r.expect("out", out, func(i, j int) float64 { return formula.f(a.at(i, j) - 2*b.at(i, j) + 0.5*bias.at(0, j)) }, tolerance)
		r.expect("gradient", back, func(i, j int) float64 { return gradient.at(i, j) * formula.slope(y.at(i, j)) }, tolerance)
	}

	own := r.variable(rows, cols, -1, 1)
	terms = []device.Term{{Rows: device.Rows{Table: own.Matrix}, Scale: 0.5}}
	for len(terms) < device.MaxTerms {
		terms = append(terms, device.Term{Rows: a.Rows, Scale: 1})
	}
	r.Combine(device.Combine{Out: own.Matrix, Terms: terms})()
	r.expect("in place", own, func(i, j int) float64 { return 0.5*own.at(i, j) + (device.MaxTerms-1)*a.at(i, j) }, tolerance)
}

func (r *rig) multiply(rows extent, cols int) {
	a, b, row := r.operand(false, rows, cols, -2, 2), r.operand(true, rows, cols, -2, 2), r.input(fixed(1), cols, -2, 2)
	out, scaled := r.output(rows, cols), r.output(rows, cols)
	r.twice(r.Multiply(out.Matrix, a.Rows, b.Rows), r.Multiply(scaled.Matrix, b.Rows, device.Rows{Table: row.Matrix}))
	r.expect("out", out, func(i, j int) float64 { return a.at(i, j) * b.at(i, j) }, tolerance)
	r.expect("by one row", scaled, func(i, j int) float64 { return b.at(i, j) * row.at(0, j) }, tolerance)
}

func (r *rig) softmax(rows extent, cols int) {
	for _, offset := range []float32{0, -1000, 1000} {
		in, out := r.input(rows, cols, offset-5, offset+5), r.output(rows, cols)
		r.twice(r.Softmax(out.Matrix, in.Matrix))
		r.expect("out", out, func(i, j int) float64 {
			return 1 / sum(cols, func(k int) float64 { return math.Exp(in.at(i, k) - in.at(i, j)) })
		}, 1e-6)
	}
	y, gradient, back := r.input(rows, cols, 0, 1), r.input(rows, cols, -1, 1), r.output(rows, cols)
	r.twice(r.SoftmaxGradient(back.Matrix, y.Matrix, gradient.Matrix))
	r.expect("gradient", back, func(i, j int) float64 {
		return y.at(i, j) * (gradient.at(i, j) - sum(cols, func(k int) float64 { return y.at(i, k) * gradient.at(i, k) }))
	}, tolerance)
}

func (r *rig) layerNorm(rows extent, cols int) {
	// The second has a mean that would swamp a variance taken in one pass, and the third a variance near epsilon.
	for _, c := range []struct {
		low, high float32
		within    float64
	}{{-3, 3, tolerance}, {99, 101, 10 * tolerance}, {-0.005, 0.005, 10 * tolerance}, {0, 0, 10 * tolerance}} {
		in, gradient, out, back := r.input(rows, cols, c.low, c.high), r.input(rows, cols, -1, 1), r.output(rows, cols), r.output(rows, cols)
		var t tape
		x, want := leaves(rows.live, cols, in.at), make(grid, rows.live)
		for i, row := range x {
			mean := t.mean(row)
			var centred, squares []*scalar
			for j, value := range row {
				centred = append(centred, t.sub(value, mean))
				squares = append(squares, t.mul(centred[j], centred[j]))
			}
			scale := t.power(t.add(t.mean(squares), &scalar{value: device.LayerNormEpsilon}), -0.5)
			for _, value := range centred {
				want[i] = append(want[i], t.mul(value, scale))
			}
		}
		t.back(want, gradient)
		r.twice(r.LayerNorm(out.Matrix, in.Matrix), r.LayerNormGradient(back.Matrix, in.Matrix, gradient.Matrix))
		r.expect("out", out, want.value, c.within)
		r.expect("gradient", back, x.gradient, c.within)
	}
}

// copyColumns joins every kind of operand, then takes a slice of the result and puts it back among zeros.
func (r *rig) copyColumns(rows extent, cols int) {
	a, b, row := r.operand(false, rows, cols, -1, 1), r.operand(true, rows, 3, -1, 1), r.input(fixed(1), cols, -1, 1)
	joined, slice, back := r.output(rows, 2*cols+4), r.output(rows, cols+2), r.output(rows, 2*cols+4)
	r.twice(
		r.CopyColumns(device.CopyColumns{Out: joined.Matrix, Spans: []device.Span{
			{Rows: b.Rows, Cols: 3}, {Rows: a.Rows, To: 3, Cols: cols},
			{Rows: device.Rows{Table: row.Matrix}, To: cols + 3, Cols: cols}, {Rows: b.Rows, From: 1, To: 2*cols + 3, Cols: 1},
		}}),
		r.CopyColumns(device.CopyColumns{Out: slice.Matrix, Spans: []device.Span{{Rows: device.Rows{Table: joined.Matrix}, From: 2, Cols: cols + 2}}}),
		r.CopyColumns(device.CopyColumns{Out: back.Matrix, Spans: []device.Span{{Rows: device.Rows{Table: slice.Matrix}, To: 2, Cols: cols + 2}}}),
	)
	want := func(i, j int) float64 {
		switch {
		case j < 3:
			return b.at(i, j)
		case j < cols+3:
			return a.at(i, j-3)
		case j < 2*cols+3:
			return row.at(0, j-cols-3)
		}
		return b.at(i, 1)
	}
	r.expect("joined", joined, want, 0)
	r.expect("slice", slice, func(i, j int) float64 { return want(i, j+2) }, 0)
	r.expect("among zeros", back, func(i, j int) float64 {
		if j < 2 || j >= cols+4 {
			return 0
		}
		return want(i, j)
	}, 0)
}

func (r *rig) widen(rows extent, cols int) {
	const first = 2
	width, index := cols+3, r.index(rows.Max, rows.Max)
	values := make([]int16, rows.Max*width)
	for i := range values {
		values[i] = int16(r.random.Uint32())
	}
	written, inOrder, picked := r.NewShorts(len(values)), r.output(rows, cols), r.output(rows, cols)
	r.WriteShorts(written, values)
	r.twice(
		r.Widen(device.Widen{Out: inOrder.Matrix, In: written, Width: width, First: first, Unit: 0.25}),
		r.Widen(device.Widen{Out: picked.Matrix, In: r.Keep(values), Index: r.ints(index...), Width: width, First: first, Unit: 0.25}),
	)
	at := func(i, j int) float64 { return float64(values[i*width+first+j]) / 4 }
	r.expect("in order", inOrder, at, 0)
	r.expect("picked", picked, func(i, j int) float64 { return at(int(index[i]), j) }, 0)
}

func (r *rig) dropout(rows extent, cols int) {
	const step = 77
	in, out := r.input(rows, cols, 1, 2), r.output(rows, cols)
	drop := device.Dropout{Out: out.Matrix, In: in.Matrix, Rate: 0.25, Seed: 0xdeadbeef, Step: r.ints(step)}
	r.twice(r.Dropout(drop))
	dropped := 0.0
	r.expect("out", out, func(i, j int) float64 {
		if drop.Keeps(step, i, j) {
			return in.at(i, j) / 0.75
		}
		dropped++
		return 0
	}, tolerance)
	if n := float64(rows.live * cols); math.Abs(dropped-n/4) > 2*math.Sqrt(n) {
		r.Errorf("dropped %v of %v at a rate of 0.25", dropped, n)
	}
}

func (r *rig) loss(rows extent) {
	const at = 5
	logits, labels := r.input(rows, 1, -8, 8), r.index(rows.Max, 3)
	for i := range labels {
		labels[i] += device.Masked
	}
	out, record := r.output(rows, 1), r.variable(fixed(1), at+rows.Max, 0, 1)
	r.twice(
		r.LossGradient(device.LossGradient{Out: out.Matrix, Logits: logits.Matrix, Labels: r.ints(labels...), Scale: 3}),
		r.Collect(record.Matrix, r.ints(at), logits.Matrix),
	)
	r.expect("gradient", out, func(i, _ int) float64 {
		if labels[i] == device.Masked {
			return 0
		}
		return 3 * (sigmoid(logits.at(i, 0)) - float64(labels[i]))
	}, tolerance)
	r.expect("collected", record, func(_, j int) float64 {
		if j >= at && j < at+rows.live {
			return logits.at(j-at, 0)
		}
		return record.at(0, j)
	}, 0)
}

// extremes checks that activations saturate, and that NaN comes through so that training can notice it.
func (r *rig) extremes() {
	values := []float32{0, 1e-30, -1e-30, 15, -15, 90, -90, 1e30, -1e30, nan}
	in := r.NewMatrix(device.Fixed(1), len(values))
	r.Write(in, values)
	for f, formula := range activations {
		out, got := r.NewMatrix(device.Fixed(1), len(values)), make([]float32, len(values))
		r.Combine(device.Combine{Out: out, Terms: []device.Term{{Rows: device.Rows{Table: in}, Scale: 1}}, Activation: device.Activation(f)})()
		if err := r.Read(out, got); err != nil {
			r.Fatal(err)
		}
		for i, x := range values {
			want := formula.f(float64(x))
			if math.IsNaN(want) != math.IsNaN(float64(got[i])) || math.Abs(float64(got[i])-want) > tolerance*(1+math.Abs(want)) {
				r.Errorf("activation %d of %v is %v, want %v", f, x, got[i], want)
			}
		}
	}
}

// replay queues many recorded steps without waiting. Each must see the count and values written just before it.
func (r *rig) replay() {
	const steps = 40
	rows, total := r.varying(steps), r.variable(fixed(1), 1, 0, 0)
	in, part := r.NewMatrix(rows.Extent, 1), r.NewMatrix(device.Fixed(1), 1)
	add := r.SumRows(device.SumRows{Out: part, In: in})
	keep := r.Combine(device.Combine{Out: total.Matrix, Terms: []device.Term{
		{Rows: device.Rows{Table: total.Matrix}, Scale: 1}, {Rows: device.Rows{Table: part}, Scale: 1},
	}})
	step := r.Record(func() { add(); keep() })
	count, values := make([]int32, 1), make([]float32, steps)
	for n := range steps {
		count[0] = int32(n)
		for i := range values {
			values[i] = float32(n)
		}
		r.WriteInts(rows.Live, count)
		r.Write(in, values[:n])
		step()
	}
	r.expect("total", total, func(int, int) float64 { return sum(steps, func(n int) float64 { return float64(n * n) }) }, 0)
}

// fetch queues reads between writes, and waits for them later, in reverse, on another goroutine.
func (r *rig) fetch() {
	a, b := r.NewMatrix(device.Fixed(2), 3), r.NewMatrix(device.Fixed(1), 1)
	var got [5][4]float32
	var waits []func() error
	for i := range got {
		r.Write(a, []float32{1, 2, float32(i)})
		r.Write(b, []float32{float32(-i)})
		waits = append(waits, r.Fetch(device.Read{From: a, To: got[i][:3]}, device.Read{From: b, To: got[i][3:]}))
	}
	var other sync.WaitGroup
	other.Go(func() {
		for i, wait := range slices.Backward(waits) {
			if err, want := wait(), [4]float32{1, 2, float32(i), float32(-i)}; err != nil || got[i] != want {
				r.Errorf("fetch %d gave %v and %v, want %v", i, got[i], err, want)
			}
		}
	})
	other.Wait()
}
