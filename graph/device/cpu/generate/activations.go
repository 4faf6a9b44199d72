package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (t *target) activations() {
	forward := func(name string, f func(x Register) Register) {
		t.loop(name, "(out, in []float32)")
		t.elementwise([]string{"out", "in"}, func(m []Mem) { VMOVUPS(f(t.load(m[1])), m[0]) })
		finish()
	}
	forward("sigmoid", t.sigmoid)
	forward("tanh", t.tanh)
	forward("relu", func(x Register) Register { return t.apply(VMAXPS, t.zero(), x) })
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

func (t *target) exp(x Register) Register {
	const limit, rounder, ln2High = 80, 3<<22 + 127, 0.693359375
	// With x as the second operand, NaN comes through.
	r := t.apply(VMINPS, t.load(t.constant(limit)), t.apply(VMAXPS, t.load(t.constant(-limit)), x))
	shifted := t.load(t.constant(rounder))
	VFMADD231PS(t.constant(math.Log2E), r, shifted)
	n := t.apply(VSUBPS, shifted, t.constant(rounder))
	VFNMADD231PS(t.constant(ln2High), n, r)
	VFNMADD231PS(t.constant(math.Ln2-ln2High), n, r)
	series := t.load(t.constant(1. / 720))
	for _, coefficient := range []float32{1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1} {
		VFMADD213PS(t.constant(coefficient), r, series)
	}
	return t.apply(VMULPS, series, t.apply(VPSLLD, shifted, Imm(23)))
}

// overOnePlusExp is numerator / (1 + exp(x)).
func (t *target) overOnePlusExp(numerator float32, x Register) Register {
	below := t.apply(VADDPS, t.exp(x), t.constant(1))
	return t.apply(VDIVPS, t.load(t.constant(numerator)), below)
}

func (t *target) sigmoid(x Register) Register {
	return t.overOnePlusExp(1, t.apply(VXORPS, x, t.bits(1<<31)))
}

func (t *target) tanh(x Register) Register {
	return t.apply(VADDPS, t.overOnePlusExp(-2, t.apply(VADDPS, x, x)), t.constant(1))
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

// lstm goes along the gates one by one: short loops overlap better than one long chain.
func (t *target) lstm() {
	t.loop("lstm", "(h, cell, saved, z []float32, hidden int)")
	width, hidden, z := inBytes(Param("h").Len()), inBytes(Param("hidden")), base("z")
	saved := spaced("saved", 6, width)
	for gate, f := range []func(Register) Register{t.sigmoid, t.sigmoid, t.tanh, t.sigmoid} {
		t.along(width, func(offset Register) {
			m := indexed([]Register{z, saved[gate]}, offset)
			VMOVUPS(f(t.load(m[0])), m[1])
		})
		ADDQ(hidden, z)
	}
	state := []Register{base("h"), base("cell")}
	t.along(width, func(offset Register) {
		s, m := indexed(saved, offset), indexed(state, offset)
		old := t.load(m[1])
		cell := t.apply(VMULPS, t.load(s[0]), s[2])
		VFMADD231PS(s[1], old, cell)
		VMOVUPS(old, s[4])
		VMOVUPS(cell, m[1])
		squashed := t.tanh(cell)
		VMOVUPS(squashed, s[5])
		VMOVUPS(t.apply(VMULPS, squashed, s[3]), m[0])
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
		t.along(width, func(offset Register) {
			m := indexed([]Register{x, y, saved[gate]}, offset)
			VMOVUPS(t.sigmoid(t.apply(VADDPS, t.load(m[0]), m[1])), m[2])
		})
		ADDQ(hidden, x)
		ADDQ(hidden, y)
	}
	others := []Register{base("h"), x, y}
	t.along(width, func(offset Register) {
		s, m := indexed(saved, offset), indexed(others, offset)
		old, sum, yn := t.load(m[0]), t.load(m[1]), t.load(m[2])
		VFMADD231PS(s[0], yn, sum)
		n := t.tanh(sum)
		VMOVUPS(n, s[2])
		VMOVUPS(yn, s[3])
		VMOVUPS(old, s[4])
		VFMADD231PS(s[1], t.apply(VSUBPS, old, n), n)
		VMOVUPS(n, m[0])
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
