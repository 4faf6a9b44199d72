package main

import (
	"fmt"
	"math/bits"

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

// exp2 works in place.
func (t *target) exp2(xs []Register) {
	const rounder = 3<<22 + 127
	shifted, series := make([]Register, len(xs)), make([]Register, len(xs))
	t.sideBySide(xs, -127, func(i int, least Register) { VMAXPS(xs[i], least, xs[i]) }) // with x as the second operand, NaN comes through
	t.sideBySide(xs, rounder, func(i int, c Register) {
		shifted[i] = t.apply(VADDPS, xs[i], c)
		VSUBPS(t.apply(VSUBPS, shifted[i], c), xs[i], xs[i])
	})
	t.sideBySide(xs, 0.0013264727, func(i int, c Register) { series[i] = t.load(c) })
	for _, coefficient := range []float32{0.0096715129, 0.055507337, 0.24022242, 0.69314698, 1} {
		t.sideBySide(xs, coefficient, func(i int, c Register) { VFMADD213PS(c, xs[i], series[i]) })
	}
	for i := range xs {
		VMULPS(series[i], t.apply(VPSLLD, shifted[i], Imm(23)), xs[i])
	}
}

// powers goes through the rows of the slices, a few at a time and from the last to the first.
// It gives use 2 to the power of each vector that exponent returns.
func (s strip) powers(slices []string, exponent func(v int, current []Mem) Register, use func(v int, current []Mem, power Register)) {
	const together = 4 // vectors
	bytes := inBytes(Param(slices[0]).Len())
	var pointers []Register
	for _, slice := range slices {
		pointers = append(pointers, base(slice))
		ADDQ(bytes, pointers[len(pointers)-1])
	}
	s.unrolled(bytes, s.rowBytes(), func(rows int) {
		for first := 0; first < rows*s.vectors; first += together {
			var xs []Register
			var places [][]Mem
			for i := first; i < min(first+together, rows*s.vectors); i++ {
				var current []Mem
				for _, pointer := range pointers {
					current = append(current, at(pointer, i%s.vectors*s.vectorBytes()-(1+i/s.vectors)*s.rowBytes()))
				}
				xs, places = append(xs, exponent(i%s.vectors, current)), append(places, current)
			}
			s.exp2(xs)
			for i, power := range xs {
				use((first+i)%s.vectors, places[i], power)
			}
		}
		for _, pointer := range pointers {
			SUBQ(U32(rows*s.rowBytes()), pointer)
		}
	})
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
func (s strip) rows(slices []string, body func(v int, current []Mem), next func()) {
	bytes, offset, top := inBytes(Param(slices[0]).Len()), GP64(), s.label("rows")
	var bases []Register
	for _, slice := range slices {
		bases = append(bases, base(slice))
	}
	XORQ(offset, offset)
	Label(string(top))
	for v := range s.vectors {
		body(v, s.vectorsAt(bases, offset, v))
	}
	if next != nil {
		next()
	}
	ADDQ(U32(s.rowBytes()), offset)
	CMPQ(offset, bytes)
	JLT(top)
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
	s.rows([]string{"weights", "scores"}, func(v int, m []Mem) {
		x := s.apply(VADDPS, s.load(m[1]), at(bias, v*s.vectorBytes()))
		VMOVUPS(x, m[0])
		VMAXPS(largest[v], x, largest[v])
	}, func() { ADDQ(step, bias) })

	sums, kept := s.zeros(), AllocLocal(s.rowBytes()) // exp2 needs the registers
	for v := range largest {
		VMOVUPS(largest[v], kept.Offset(v*s.vectorBytes()))
	}
	s.powers([]string{"weights"}, func(v int, m []Mem) Register { return s.apply(VSUBPS, s.load(m[0]), kept.Offset(v*s.vectorBytes())) },
		func(v int, m []Mem, power Register) {
			VMOVUPS(power, m[0])
			VADDPS(power, sums[v], sums[v])
		})

	one := s.load(s.constant(1))
	shares := s.each(func(v int) Register { return s.apply(VDIVPS, one, s.apply(VMAXPS, one, sums[v])) })
	s.rows([]string{"weights"}, func(v int, m []Mem) { VMOVUPS(s.apply(VMULPS, shares[v], m[0]), m[0]) }, nil)
}

func (s strip) softmaxGradient() {
	means := s.zeros()
	s.rows([]string{"gradient", "weights"}, func(v int, m []Mem) { VFMADD231PS(m[0], s.load(m[1]), means[v]) }, nil)
	s.rows([]string{"gradient", "weights", "total"}, func(v int, m []Mem) {
		gradient := s.apply(VMULPS, s.apply(VSUBPS, s.load(m[0]), means[v]), m[1])
		VMOVUPS(gradient, m[0])
		VMOVUPS(s.apply(VADDPS, gradient, m[2]), m[2])
	}, nil)
}

// decay leaves the reach in slopes meanwhile.
func (s strip) decay() {
	distances, step := stepped("distances")
	last := inBytes(Param("scores").Len())
	SHRQ(Imm(uint64(bits.TrailingZeros(uint(s.rowBytes())))), last)
	DECQ(last)
	IMULQ(step, last)
	ADDQ(last, distances)
	between := s.zeros()
	rate := AllocLocal(s.vectorBytes()) // exp2 needs the registers
	VMOVUPS(s.broadcast(address(Param("rate"))), rate)
	s.powers([]string{"scores", "factors", "slopes"}, func(v int, m []Mem) Register {
		reach := s.apply(VMULPS, between[v], at(distances, v*s.vectorBytes()))
		VSQRTPS(reach, reach)
		VMOVUPS(reach, m[2])
		if VADDPS(m[1], between[v], between[v]); v == s.vectors-1 {
			SUBQ(step, distances)
		}
		return s.apply(VMULPS, reach, rate)
	},
		func(_ int, m []Mem, factor Register) {
			score := s.apply(VMULPS, factor, m[0])
			VMOVUPS(score, m[0])
			VMOVUPS(factor, m[1])
			VMOVUPS(s.apply(VMULPS, score, m[2]), m[2])
		})
}

func (s strip) decayGradient() {
	total := base("total")
	sums := s.each(func(v int) Register { return s.load(at(total, v*s.vectorBytes())) })
	s.rows([]string{"gradient", "factors", "slopes"}, func(v int, m []Mem) {
		gradient := s.load(m[0])
		VFMADD231PS(m[2], gradient, sums[v])
		VMOVUPS(s.apply(VMULPS, gradient, m[1]), m[0])
	}, nil)
	for v, sum := range sums {
		VMOVUPS(sum, at(total, v*s.vectorBytes()))
	}
}
