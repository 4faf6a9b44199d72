package devicetest

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// attentionCase is a shape of device.Attention. Its form is any of these letters:
// s for Self, d for Decay, p for Places, o for OwnKeys and OwnValues, i for indexed operands.
type attentionCase struct {
	lengths                       []int
	heads, width, span, distances int
	form                          string
}

func (c attentionCase) has(letter byte) bool { return slices.Contains([]byte(c.form), letter) }

func attentionChecks() (checks []check) {
	short, long := []int{5, 3, 3, 2, 1, 1, 1}, []int{70, 33, 17, 16, 1}
	for _, c := range []attentionCase{
		{nil, 2, 3, 4, 5, "d"}, {[]int{1}, 1, 1, 1, 1, ""}, {short, 3, 5, 2, 3, "sdi"}, {short, 2, 16, 9, 4, "i"},
		{short, 1, 70, 4, 9, "sdpo"}, {short, 2, 32, 40, 41, "d"}, {short, 2, 3, 1, 1, "sp"},
		{long, 2, 3, 45, 46, ""}, {long, 1, 8, 7, 5, "sd"}, {long, 1, 4, 100, 20, "dpi"}, {long, 2, 2, 20, 21, "sdpoi"},
		{long, 1, 2, 37, 30, "sp"}, {[]int{165}, 1, 2, 150, 151, "sd"},
	} {
		checks = append(checks, checkf(func(r *rig) { r.attention(c) }, "Attention/%dx%dx%dx%d%s", len(c.lengths), c.heads, c.width, c.span, c.form))
	}
	for _, c := range []attentionCase{
		{[]int{0}, 1, 2, 3, 4, ""}, {[]int{1}, 2, 16, 40, 41, "sdo"}, {[]int{37}, 3, 5, 9, 4, "di"}, {[]int{35}, 1, 33, 50, 51, "sdoi"},
	} {
		for _, answers := range []int{0, 2, c.span + 1} {
			checks = append(checks, checkf(func(r *rig) { r.peek(c, answers) }, "AttentionPeek/%dx%dx%dx%d%s/after%d", c.lengths[0], c.heads, c.width, c.span, c.form, answers))
		}
	}
	return checks
}

// attending is the operands of a case, on the device and on a tape.
type attending struct {
	attentionCase
	tape
	args                                                   device.Attention
	out, state                                             *matrix
	queries, keys, values, ownKeys, ownValues, bias, decay grid
}

// attending makes all but the keys and values. The state slots have seen so many answers.
func (r *rig) attending(c attentionCase, rows extent, answers ...int) *attending {
	cols, ringRows := c.heads*c.width, device.RingRows(c.span)
	a := &attending{attentionCase: c, out: r.output(rows, cols), state: r.variable(fixed(len(answers)*ringRows), cols, -1, 1)}
	for slot, n := range answers {
		a.state.written[slot*ringRows*cols] = float32(device.RingCount(n, c.span))
	}
	r.Write(a.state.Matrix, a.state.written)
	bias := r.input(fixed(c.heads), c.distances, -1, 1)
	a.args = device.Attention{Heads: c.heads, Span: c.span, Self: c.has('s'), Out: a.out.Matrix, Bias: bias.Matrix, State: a.state.Matrix}
	a.bias = leaves(c.heads, c.distances, bias.at)
	a.args.Queries, a.queries = a.operand(r, rows, 3)
	if c.has('o') {
		a.args.OwnKeys, a.ownKeys = a.operand(r, rows, 1)
		a.args.OwnValues, a.ownValues = a.operand(r, rows, 1)
	}
	if c.has('d') {
		decay := r.input(fixed(1), c.heads, -2, 1)
		a.args.Decay, a.decay = decay.Matrix, leaves(1, c.heads, decay.at)
	}
	return a
}

func (a *attending) operand(r *rig, rows extent, size float32) (device.Rows, grid) {
	o := r.operand(a.has('i'), rows, a.heads*a.width, -size, size)
	return o.Rows, leaves(rows.live, a.heads*a.width, o.at)
}

// remembered returns the keys and values in a ring, oldest first.
func (a *attending) remembered(ring grid) (keys, values grid) {
	count := int(ring[0][0].value)
	for n := max(count-a.span, 0); n < count; n++ {
		keys, values = append(keys, ring[1+n%a.span]), append(values, ring[1+a.span+n%a.span])
	}
	return keys, values
}

// attend is the formula for the query of a row, given all keys and values before its place.
func (a *attending) attend(row int, keys, values grid) (out []*scalar) {
	seen := min(len(keys), a.span)
	keys, values = slices.Clone(keys[len(keys)-seen:]), slices.Clone(values[len(values)-seen:])
	if a.has('o') {
		keys, values = append(keys, a.ownKeys[row]), append(values, a.ownValues[row])
	} else if a.has('s') {
		keys, values = append(keys, a.keys[row]), append(values, a.values[row])
	}
	for head := range a.heads {
		scores := leaves(1, len(keys), zero)[0]
		for j, key := range keys {
			for c := head * a.width; c < (head+1)*a.width; c++ {
				scores[j] = a.add(scores[j], a.mul(a.queries[row][c], key[c]))
			}
			scores[j] = a.mul(scores[j], &scalar{value: 1 / math.Sqrt(float64(a.width))})
		}
		weights := a.weights(head, scores, seen)
		if a.decay != nil {
			rate, between := a.softplus(a.decay[0][head]), 0.0
			for j := range slices.Backward(scores) {
				scores[j] = a.mul(scores[j], a.exp(a.mul(rate, &scalar{value: -math.Sqrt(between * float64(seen-j))})))
				between += weights[j].value
			}
			weights = a.weights(head, scores, seen)
		}
		for c := head * a.width; c < (head+1)*a.width; c++ {
			total := &scalar{}
			for j, value := range values {
				total = a.add(total, a.mul(weights[j], value[c]))
			}
			out = append(out, total)
		}
	}
	return out
}

// weights is the softmax of scores and biases. The first score is at distance farthest.
func (a *attending) weights(head int, scores []*scalar, farthest int) (weights []*scalar) {
	total := &scalar{}
	for j, score := range scores {
		weights = append(weights, a.exp(a.add(score, a.bias[head][min(farthest-j, a.distances-1)])))
		total = a.add(total, weights[j])
	}
	for j := range weights {
		weights[j] = a.mul(weights[j], a.power(total, -1))
	}
	return weights
}

// places makes bundles: none in the first rows of a window, then short ones, and one longer than a block of queries.
func (r *rig) places(b batch, bundles bool) []int32 {
	places := make([]int32, b.answers.Max)
	for w := range b.from {
		for row := b.offsets[w]; row < b.offsets[w+1]; row++ {
			at, length := row-b.offsets[w], b.offsets[w+1]-b.offsets[w]
			joins := at > 0 && (length < 40 || at > 18) && (r.random.IntN(2) == 0 || at > 28 && at < 66)
			if places[row] = row; bundles && joins {
				places[row] = places[row-1]
			}
		}
	}
	return places
}

func (r *rig) attention(c attentionCase) {
	b, cols := r.batch(c.lengths), c.heads*c.width
	a, places := r.attending(c, b.answers, c.span/2, 1, c.span+c.span/3, 2), r.places(b, c.has('p'))
	a.args.Windows = b.Windows
	a.args.Keys, a.keys = a.operand(r, b.answers, 1)
	a.args.Values, a.values = a.operand(r, b.answers, 1)
	if c.has('p') {
		a.args.Places = r.ints(places...)
	}

	var keys, values grid // of the window so far, after those of its state
	want, after := b.follow(leaves(device.RingRows(c.span), cols, zero), a.state, func(ring grid, row int) (grid, []*scalar) {
		if slices.Contains(b.offsets, int32(row)) {
			keys, values = a.remembered(ring)
		}
		before := len(keys) - (row - int(places[row]))
		out := a.attend(row, keys[:before], values[:before])
		keys, values = append(keys, a.keys[row]), append(values, a.values[row])

		next, count := slices.Clone(ring), int(ring[0][0].value)
		next[0] = append([]*scalar{{value: float64(device.RingCount(count+1, c.span))}}, ring[0][1:]...)
		next[1+count%c.span], next[1+c.span+count%c.span] = a.keys[row], a.values[row]
		return next, out
	})
	dOut := r.input(b.answers, cols, -1, 1)
	a.back(want, dOut)

	var expectations []func()
	gradient := func(name string, present bool, of grid, rows extent, cols int) device.Matrix {
		if !present {
			return device.Matrix{}
		}
		m := r.output(rows, cols)
		expectations = append(expectations, func() { r.expect("gradient of "+name, m, of.gradient, tolerance) })
		return m.Matrix
	}
	gradients := device.AttentionGradients{
		Out: dOut.Matrix, Queries: gradient("queries", true, a.queries, b.answers, cols),
		Keys: gradient("keys", true, a.keys, b.answers, cols), Values: gradient("values", true, a.values, b.answers, cols),
		OwnKeys:   gradient("own keys", c.has('o'), a.ownKeys, b.answers, cols),
		OwnValues: gradient("own values", c.has('o'), a.ownValues, b.answers, cols),
		Bias:      gradient("bias", true, a.bias, fixed(c.heads), c.distances), Decay: gradient("decay", c.has('d'), a.decay, fixed(1), c.heads),
	}
	r.forwardAndBack(a.out, a.state, want, after, func(withGradient bool) (device.Kernel, device.Kernel) {
		forward, backward := r.Attention(a.args)
		return binder(forward, backward, withGradient, gradients)
	})
	for _, expect := range expectations {
		expect()
	}
}

func (r *rig) peek(c attentionCase, answers int) {
	a := r.attending(c, r.varying(c.lengths[0]), answers)
	r.inputs = append(r.inputs, a.state)
	keys, values := a.remembered(leaves(a.state.live, a.state.Cols, a.state.at))
	var want grid
	for row := range c.lengths[0] {
		want = append(want, a.attend(row, keys, values))
	}
	forward, _ := r.Attention(a.args)
	r.twice(forward)
	r.expect("out", a.out, want.value, tolerance)
}
