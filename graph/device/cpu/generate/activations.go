package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (t *target) activations() {
	forward := func(name string, f func(xs []Register) []Register) {
		t.loop(name, "(out, in []float32)")
		t.inGroups(inBytes(Param("out").Len()), []Register{base("out"), base("in")},
			func(m []Mem) Register { return t.load(m[1]) }, f, func(m []Mem, y Register) { VMOVUPS(y, m[0]) })
		finish()
	}
	forward("sigmoid", t.all(sigmoid))
	forward("tanh", t.all(tanh))
	forward("relu", func(xs []Register) []Register {
		zero := t.zero()
		for i, x := range xs {
			xs[i] = t.apply(VMAXPS, zero, x)
		}
		return xs
	})
	forward("exp", t.exp)

	backward := func(name string, f func(y Register, gradient Op) Register) {
		t.loop(name, "(out, y, gradient []float32)")
		t.elementwise([]string{"out", "y", "gradient"}, func(m []Mem) { VMOVUPS(f(t.load(m[1]), m[2]), m[0]) })
		finish()
	}
	backward("sigmoidGradient", t.throughSigmoid)
	backward("tanhGradient", t.throughTanh)
	backward("reluGradient", func(y Register, gradient Op) Register {
		// As integers, exactly the positive floats are above 0.
		zero := t.zero()
		positive := t.apply(VPSRAD, t.apply(VPSUBD, zero, t.apply(VPMAXSD, y, zero)), Imm(31))
		return t.apply(VANDPS, positive, gradient)
	})

	t.lstm()
	t.lstmGradient()
	t.gru()
	t.gruGradient()
}

// inGroups goes along bytes of some rows, a few vectors at a time: it gets one from each place, applies f to all, and uses the results.
func (t *target) inGroups(bytes Register, rows []Register, get func(m []Mem) Register, f func(xs []Register) []Register, use func(m []Mem, y Register)) {
	offset := GP64()
	XORQ(offset, offset)
	t.unrolled(copyOf(bytes), t.vectorBytes(), func(vectors int) {
		var xs []Register
		for v := range vectors {
			xs = append(xs, get(t.vectorsAt(rows, offset, v)))
		}
		for v, y := range f(xs) {
			use(t.vectorsAt(rows, offset, v), y)
		}
		ADDQ(U32(vectors*t.vectorBytes()), offset)
	})
}

// vectorsAt returns the place in each row that lies v vectors after an offset.
func (t *target) vectorsAt(rows []Register, offset Register, v int) []Mem {
	places := indexed(rows, offset)
	for i := range places {
		places[i].Disp = v * t.vectorBytes()
	}
	return places
}

// sideBySide does one step of a long chain for each of xs, with a constant. The processor overlaps chains only if their steps alternate.
func (t *target) sideBySide(xs []Register, constant float32, do func(i int, constant Register)) {
	shared := t.load(t.constant(constant))
	for i := range xs {
		do(i, shared)
	}
}

// exp takes up to four vectors, and overwrites them.
func (t *target) exp(xs []Register) []Register {
	const limit, rounder, ln2High = 80, 3<<22 + 127, 0.693359375
	shifted, series := make([]Register, len(xs)), make([]Register, len(xs))
	// With x as the second operand, NaN comes through.
	t.sideBySide(xs, -limit, func(i int, c Register) { VMAXPS(xs[i], c, xs[i]) })
	t.sideBySide(xs, limit, func(i int, c Register) { VMINPS(xs[i], c, xs[i]) })
	t.sideBySide(xs, rounder, func(i int, c Register) {
		shifted[i] = t.load(c)
		VFMADD231PS(t.constant(math.Log2E), xs[i], shifted[i])
		n := t.apply(VSUBPS, shifted[i], c)
		VFNMADD231PS(t.constant(ln2High), n, xs[i])
		VFNMADD231PS(t.constant(math.Ln2-ln2High), n, xs[i])
	})
	t.sideBySide(xs, 1./720, func(i int, c Register) { series[i] = t.load(c) })
	for _, coefficient := range []float32{1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1} {
		t.sideBySide(xs, coefficient, func(i int, c Register) { VFMADD213PS(c, xs[i], series[i]) })
	}
	for i := range xs {
		VMULPS(series[i], t.apply(VPSLLD, shifted[i], Imm(23)), xs[i])
	}
	return xs
}

// curve is one of the two functions that are made of numerator / (1 + exp(factor x)).
type curve struct{ factor, numerator float32 }

var sigmoid, tanh = curve{-1, 1}, curve{2, -2} // tanh then adds 1

// squash applies a curve to each of up to four vectors, and overwrites them.
func (t *target) squash(curves []curve, xs []Register) []Register {
	for i, x := range xs {
		VMULPS(t.constant(curves[i].factor), x, x)
	}
	for i, x := range t.exp(xs) {
		VADDPS(t.constant(1), x, x)
		if VDIVPS(x, t.load(t.constant(curves[i].numerator)), x); curves[i] == tanh {
			VADDPS(t.constant(1), x, x)
		}
	}
	return xs
}

// all is squash with one curve for all.
func (t *target) all(c curve) func(xs []Register) []Register {
	return func(xs []Register) []Register { return t.squash([]curve{c, c, c, c}, xs) }
}

// lessSquare is (from - y*y) * gradient.
func (t *target) lessSquare(from Op, y Register, gradient Op) Register {
	slope := t.load(from)
	VFNMADD231PS(y, y, slope)
	return t.apply(VMULPS, slope, gradient)
}

func (t *target) throughSigmoid(y Register, gradient Op) Register {
	return t.lessSquare(y, y, gradient)
}

func (t *target) throughTanh(y Register, gradient Op) Register {
	return t.lessSquare(t.constant(1), y, gradient)
}

// spaced returns n pointers that start at a slice and lie apart bytes apart.
func spaced(slice string, n int, apart Register) []Register {
	pointers := []Register{base(slice)}
	for len(pointers) < n {
		next := copyOf(pointers[len(pointers)-1])
		ADDQ(apart, next)
		pointers = append(pointers, next)
	}
	return pointers
}

func indexed(pointers []Register, offset Register) (places []Mem) {
	for _, pointer := range pointers {
		places = append(places, Mem{Base: pointer, Index: offset, Scale: 1})
	}
	return places
}

func (t *target) lstm() {
	t.loop("lstm", "(h, cell, saved, z []float32, hidden int)")
	width, z := inBytes(Param("h").Len()), spaced("z", 4, inBytes(Param("hidden")))
	saved, cell := spaced("saved", 6, width), base("cell")
	t.along(width, func(offset Register) {
		var gates []Register
		for _, place := range indexed(z, offset) {
			gates = append(gates, t.load(place))
		}
		s, own := indexed(saved, offset), Mem{Base: cell, Index: offset, Scale: 1}
		for i, gate := range t.squash([]curve{sigmoid, sigmoid, tanh, sigmoid}, gates) {
			VMOVUPS(gate, s[i])
		}
		old, sum := t.load(own), t.apply(VMULPS, gates[0], gates[2])
		VFMADD231PS(gates[1], old, sum)
		VMOVUPS(old, s[4])
		VMOVUPS(sum, own)
	})
	t.inGroups(width, []Register{base("h"), cell, saved[3], saved[5]}, func(m []Mem) Register { return t.load(m[1]) }, t.all(tanh),
		func(m []Mem, squashed Register) {
			VMOVUPS(squashed, m[3])
			VMOVUPS(t.apply(VMULPS, squashed, m[2]), m[0])
		})
	finish()
}

func (t *target) lstmGradient() {
	t.loop("lstmGradient", "(dh, dCell, dz, saved []float32, hidden int)")
	offset := inBytes(Param("dh").Len())
	s, dz := indexed(spaced("saved", 6, offset), offset), indexed(spaced("dz", 4, inBytes(Param("hidden"))), offset)
	m, top := indexed([]Register{base("dh"), base("dCell")}, offset), t.label("back")
	Label(string(top))
	SUBQ(Imm(uint64(t.vectorBytes())), offset)
	i, f, g, o, squashed, dh := t.load(s[0]), t.load(s[1]), t.load(s[2]), t.load(s[3]), t.load(s[5]), t.load(m[0])
	dc := t.apply(VADDPS, t.throughTanh(squashed, t.apply(VMULPS, dh, o)), m[1])
	VMOVUPS(t.throughSigmoid(i, t.apply(VMULPS, dc, g)), dz[0])
	VMOVUPS(t.throughSigmoid(f, t.apply(VMULPS, dc, s[4])), dz[1])
	VMOVUPS(t.throughTanh(g, t.apply(VMULPS, dc, i)), dz[2])
	VMOVUPS(t.throughSigmoid(o, t.apply(VMULPS, dh, squashed)), dz[3])
	VMOVUPS(t.apply(VMULPS, dc, f), m[1])
	JNZ(top) // vector instructions leave the flags of the subtraction
	finish()
}

func (t *target) gru() {
	t.loop("gru", "(h, saved, x, y []float32, hidden int)")
	width, hidden, x, y := inBytes(Param("h").Len()), inBytes(Param("hidden")), base("x"), base("y")
	saved := spaced("saved", 5, width)
	for gate := range 2 {
		t.inGroups(width, []Register{x, y, saved[gate]}, func(m []Mem) Register { return t.apply(VADDPS, t.load(m[0]), m[1]) }, t.all(sigmoid),
			func(m []Mem, value Register) { VMOVUPS(value, m[2]) })
		ADDQ(hidden, x)
		ADDQ(hidden, y)
	}
	const h, xn, yn = 5, 6, 7 // after those that are saved
	t.inGroups(width, append(saved, base("h"), x, y), func(m []Mem) Register {
		sum, product := t.load(m[xn]), t.load(m[yn])
		VMOVUPS(product, m[3])
		VFMADD231PS(m[0], product, sum)
		return sum
	}, t.all(tanh), func(m []Mem, n Register) {
		old := t.load(m[h])
		VMOVUPS(n, m[2])
		VMOVUPS(old, m[4])
		VFMADD231PS(m[1], t.apply(VSUBPS, old, n), n)
		VMOVUPS(n, m[h])
	})
	finish()
}

func (t *target) gruGradient() {
	t.loop("gruGradient", "(dh, dx, dy, saved []float32, hidden int)")
	offset, hidden := inBytes(Param("dh").Len()), inBytes(Param("hidden"))
	s, dx, dy := indexed(spaced("saved", 5, offset), offset), indexed(spaced("dx", 3, hidden), offset), indexed(spaced("dy", 3, hidden), offset)
	own, top := Mem{Base: base("dh"), Index: offset, Scale: 1}, t.label("back")
	Label(string(top))
	SUBQ(Imm(uint64(t.vectorBytes())), offset)
	r, u, n, dh := t.load(s[0]), t.load(s[1]), t.load(s[2]), t.load(own)
	kept := t.apply(VMULPS, dh, u)
	dn := t.throughTanh(n, t.apply(VSUBPS, dh, kept))
	dr := t.throughSigmoid(r, t.apply(VMULPS, dn, s[3]))
	du := t.throughSigmoid(u, t.apply(VMULPS, dh, t.apply(VSUBPS, t.load(s[4]), n)))
	for gate, gradient := range []Register{dr, du} {
		VMOVUPS(gradient, dx[gate])
		VMOVUPS(gradient, dy[gate])
	}
	VMOVUPS(dn, dx[2])
	VMOVUPS(t.apply(VMULPS, dn, r), dy[2])
	VMOVUPS(kept, own)
	JNZ(top)
	finish()
}
