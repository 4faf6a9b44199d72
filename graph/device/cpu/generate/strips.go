package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const stripVectors, hidden = 2, -1e30

// strip writes the loops that use so many vectors of each row of a strip.
type strip struct {
	*target
	vectors int
}

func (t *target) strips() {
	for _, loop := range []struct {
		name, signature string
		write           func(strip)
	}{
		{"stripSoftmax", "(weights, scores, bias []float32, first, step int)", strip.softmax},
		{"stripSoftmaxGradient", "(gradient, weights, total []float32)", strip.softmaxGradient},
		{"stripDecay", "(scores, factors, slopes, distances []float32, first, step int, rate float32)", strip.decay},
		{"stripDecayGradient", "(gradient, factors, slopes, total []float32)", strip.decayGradient},
	} {
		var byVectors []string
		for vectors := 1; vectors <= stripVectors; vectors++ {
			byVectors = append(byVectors, t.function(fmt.Sprint(loop.name, vectors), loop.signature))
			loop.write(strip{t, vectors})
			finish()
		}
		t.field(loop.name, list("[stripVectors]"+loop.name+"Loop", byVectors))
	}
}

func (t *target) exp2(x Register) Register {
	const rounder = 3<<22 + 127
	x = t.apply(VMAXPS, t.load(t.constant(-127)), x) // with x as the second operand, NaN comes through
	shifted := t.apply(VADDPS, x, t.constant(rounder))
	r := t.apply(VSUBPS, x, t.apply(VSUBPS, shifted, t.constant(rounder)))
	series := t.load(t.constant(0.0013264727))
	for _, coefficient := range []float32{0.0096715129, 0.055507337, 0.24022242, 0.69314698, 1} {
		VFMADD213PS(t.constant(coefficient), r, series)
	}
	return t.apply(VMULPS, series, t.apply(VPSLLD, shifted, Imm(23)))
}

func (s strip) rowBytes() int { return stripVectors * s.vectorBytes() }

// each returns a register for each vector of a row.
func (s strip) each(value func(v int) Register) (row []Register) {
	for v := range s.vectors {
		row = append(row, value(v))
	}
	return row
}

func (s strip) zeros() []Register { return s.each(func(int) Register { return s.zero() }) }

// rows runs body for each vector of each row of the slices, and then next, if there is one.
func (s strip) rows(slices []string, backwards bool, body func(v int, current []Mem), next func()) {
	bytes, offset, top := inBytes(Param(slices[0]).Len()), GP64(), s.label("rows")
	var bases []Register
	for _, slice := range slices {
		bases = append(bases, base(slice))
	}
	pace := s.rowBytes()
	if XORQ(offset, offset); backwards {
		LEAQ(at(bytes, -pace), offset)
		pace = -pace
	}
	Label(string(top))
	for v := range s.vectors {
		current := indexed(bases, offset)
		for i := range current {
			current[i].Disp = v * s.vectorBytes()
		}
		body(v, current)
	}
	if next != nil {
		next()
	}
	ADDQ(I32(pace), offset)
	CMPQ(offset, bytes)
	JCS(top) // unsigned, so an offset below 0 ends the loop too
}

// stepped returns the first row of a slice that the parameters first and step describe, and the step in bytes.
func stepped(slice string) (row, step Register) {
	row = base(slice)
	ADDQ(inBytes(Param("first")), row)
	return row, inBytes(Param("step"))
}

func (s strip) softmax() {
	bias, step := stepped("bias")
	largest := s.each(func(int) Register { return s.load(s.constant(hidden / 2)) })
	s.rows([]string{"weights", "scores"}, false, func(v int, m []Mem) {
		x := s.apply(VADDPS, s.load(m[1]), at(bias, v*s.vectorBytes()))
		VMOVUPS(x, m[0])
		VMAXPS(largest[v], x, largest[v])
	}, func() { ADDQ(step, bias) })

	sums := s.zeros()
	s.rows([]string{"weights"}, false, func(v int, m []Mem) {
		power := s.exp2(s.apply(VSUBPS, s.load(m[0]), largest[v]))
		VMOVUPS(power, m[0])
		VADDPS(power, sums[v], sums[v])
	}, nil)

	one := s.load(s.constant(1))
	shares := s.each(func(v int) Register { return s.apply(VDIVPS, one, s.apply(VMAXPS, one, sums[v])) })
	s.rows([]string{"weights"}, false, func(v int, m []Mem) { VMOVUPS(s.apply(VMULPS, shares[v], m[0]), m[0]) }, nil)
}

func (s strip) softmaxGradient() {
	means := s.zeros()
	s.rows([]string{"gradient", "weights"}, false, func(v int, m []Mem) { VFMADD231PS(m[0], s.load(m[1]), means[v]) }, nil)
	s.rows([]string{"gradient", "weights", "total"}, false, func(v int, m []Mem) {
		gradient := s.apply(VMULPS, s.apply(VSUBPS, s.load(m[0]), means[v]), m[1])
		VMOVUPS(gradient, m[0])
		VMOVUPS(s.apply(VADDPS, gradient, m[2]), m[2])
	}, nil)
}

// decay makes two passes, which leave the reach in slopes meanwhile: short loops overlap better than one long chain.
func (s strip) decay() {
	distances, step := stepped("distances")
	last := inBytes(Param("scores").Len())
	for bytes := s.rowBytes(); bytes > 1; bytes /= 2 {
		SHRQ(Imm(1), last)
	}
	DECQ(last)
	IMULQ(step, last)
	ADDQ(last, distances)
	between := s.zeros()
	s.rows([]string{"scores", "factors", "slopes"}, true, func(v int, m []Mem) {
		reach := s.apply(VMULPS, between[v], at(distances, v*s.vectorBytes()))
		VSQRTPS(reach, reach)
		VMOVUPS(reach, m[2])
		VADDPS(m[1], between[v], between[v])
	}, func() { SUBQ(step, distances) })

	rate := s.broadcast(address(Param("rate")))
	s.rows([]string{"scores", "factors", "slopes"}, false, func(_ int, m []Mem) {
		reach := s.load(m[2])
		factor := s.exp2(s.apply(VMULPS, reach, rate))
		score := s.apply(VMULPS, factor, m[0])
		VMOVUPS(score, m[0])
		VMOVUPS(factor, m[1])
		VMOVUPS(s.apply(VMULPS, score, reach), m[2])
	}, nil)
}

func (s strip) decayGradient() {
	total := base("total")
	sums := s.each(func(v int) Register { return s.load(at(total, v*s.vectorBytes())) })
	s.rows([]string{"gradient", "factors", "slopes"}, false, func(v int, m []Mem) {
		gradient := s.load(m[0])
		VFMADD231PS(m[2], gradient, sums[v])
		VMOVUPS(s.apply(VMULPS, gradient, m[1]), m[0])
	}, nil)
	for v, sum := range sums {
		VMOVUPS(sum, at(total, v*s.vectorBytes()))
	}
}
