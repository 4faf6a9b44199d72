package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (t *target) rows() {
	t.byIndex("setRows", func(x, scale Register, _ Mem) { VMULPS(scale, x, x) })
	t.byIndex("addRows", func(x, scale Register, old Mem) { VFMADD213PS(old, scale, x) })

	t.byPairs("multiplyRows", "", func() func(a, b Mem) Register {
		return func(a, b Mem) Register { return t.apply(VMULPS, t.load(a), b) }
	})
	t.byPairs("blendRows", ", aScale, bScale float32", func() func(a, b Mem) Register {
		aScale, bScale := t.broadcast(address(Param("aScale"))), t.broadcast(address(Param("bScale")))
		return func(a, b Mem) Register {
			sum := t.apply(VMULPS, aScale, a)
			VFMADD231PS(b, bScale, sum)
			return sum
		}
	})

	t.prefetchRows()
	t.widenRows()
	t.sumSquares()
	t.normalize()
	t.normalizeGradient()
	t.dropout()
	t.adam()
	t.flushDenormals()
}

func (t *target) prefetchRows() {
	t.loop("prefetchRows", "(from []float32, index []int32, stride, width int)")
	from, index, stride, width := base("from"), base("index"), inBytes(Param("stride")), inBytes(Param("width"))
	t.repeat(integer(Param("index").Len()), func() {
		row, line, top := GP64(), GP64(), t.label("line")
		MOVLQSX(at(index, 0), row)
		IMULQ(stride, row)
		ADDQ(from, row)
		XORQ(line, line)
		Label(string(top))
		PREFETCHT1(Mem{Base: row, Index: line, Scale: 1})
		ADDQ(Imm(cacheLine), line)
		CMPQ(line, width)
		JLT(top)
		ADDQ(Imm(4), index)
	})
	RET()
}

func (t *target) byIndex(name string, combine func(x, scale Register, old Mem)) {
	t.loop(name, "(to, from []float32, index []int32, toStride, fromStride, width int, scale float32)")
	to, from, index, rows := base("to"), base("from"), base("index"), integer(Param("index").Len())
	toStride, fromStride, width := inBytes(Param("toStride")), inBytes(Param("fromStride")), inBytes(Param("width"))
	scale, done := t.broadcast(address(Param("scale"))), t.label("done")
	TESTQ(rows, rows)
	JZ(done)
	known := integer(Param("index").Cap())
	t.repeat(rows, func() {
		// The processor cannot guess where an index leads, so a later row is fetched early. That may be one for the next call.
		const ahead = 4
		source, later := GP64(), GP64()
		MOVQ(U32(ahead), later)
		CMPQ(known, later)
		CMOVQLE(known, later)
		DECQ(known)
		MOVLQSX(Mem{Base: index, Index: later, Scale: 4, Disp: -4}, later)
		MOVLQSX(at(index, 0), source)
		for _, row := range []Register{source, later} {
			IMULQ(fromStride, row)
			ADDQ(from, row)
		}
		offset, left := GP64(), copyOf(width)
		XORQ(offset, offset)
		t.unrolled(left, t.vectorBytes(), func(vectors int) {
			for bytes := 0; bytes < vectors*t.vectorBytes(); bytes += t.vectorBytes() {
				m := indexed([]Register{later, source, to}, offset)
				if bytes%cacheLine == 0 {
					PREFETCHT0(m[0].Offset(bytes))
				}
				x := t.load(m[1].Offset(bytes))
				combine(x, scale, m[2].Offset(bytes))
				VMOVUPS(x, m[2].Offset(bytes))
			}
			ADDQ(U32(vectors*t.vectorBytes()), offset)
		})
		ADDQ(Imm(4), index)
		ADDQ(toStride, to)
	})
	Label(string(done))
	finish()
}

// byPairs writes a loop over the rows of two operands. prepare returns what makes one vector of the result.
func (t *target) byPairs(name, more string, prepare func() func(a, b Mem) Register) {
	t.loop(name, "(out, a, b []float32, aIndex, bIndex []int32, aStride, bStride, width int"+more+")")
	out, number, combine := base("out"), GP64(), prepare()
	XORQ(number, number)
	t.repeat(integer(Param("aIndex").Len()), func() {
		row := func(operand string) Register {
			row := base(operand + "Index")
			MOVLQSX(Mem{Base: row, Index: number, Scale: 4}, row)
			IMULQ(address(Param(operand+"Stride")), row)
			LEAQ(Mem{Base: base(operand), Index: row, Scale: floatBytes}, row)
			return row
		}
		a, b := row("a"), row("b")
		t.unrolled(integer(Param("width")), t.lanes, func(vectors int) {
			for v := range vectors {
				VMOVUPS(combine(at(a, v*t.vectorBytes()), at(b, v*t.vectorBytes())), at(out, v*t.vectorBytes()))
			}
			for _, pointer := range []Register{out, a, b} {
				ADDQ(U32(vectors*t.vectorBytes()), pointer)
			}
		})
		INCQ(number)
	})
	finish()
}

func (t *target) widenRows() {
	const shortBytes = 2
	t.loop("widenRows", "(out []float32, in []int16, index []int32, units []float32, inStride int)")
	out, in, index, units := base("out"), base("in"), base("index"), base("units")
	width := inBytes(Param("units").Len())
	t.repeat(integer(Param("index").Len()), func() {
		source := GP64()
		MOVLQSX(at(index, 0), source)
		IMULQ(address(Param("inStride")), source)
		LEAQ(Mem{Base: in, Index: source, Scale: shortBytes}, source)
		t.along(width, func(offset Register) {
			m, x := indexed([]Register{out, units}, offset), t.vector()
			VPMOVSXWD(at(source, 0), x)
			VCVTDQ2PS(x, x)
			VMOVUPS(t.apply(VMULPS, x, m[1]), m[0])
			ADDQ(Imm(uint64(t.lanes*shortBytes)), source)
		})
		ADDQ(Imm(4), index)
		ADDQ(width, out)
	})
	finish()
}

// halves returns the sum of the 256-bit halves of a vector in memory.
func (t *target) halves(vector Mem) Register {
	sum := YMM()
	VMOVUPS(vector, sum)
	if t.lanes == 16 {
		VADDPS(vector.Offset(32), sum, sum)
	}
	return sum
}

// totals returns the sum of the lanes of each of four 256-bit vectors, which it overwrites.
func totals(a, b, c, d Register) Register {
	VHADDPS(b, a, a)
	VHADDPS(d, c, c)
	VHADDPS(c, a, a)
	upper := XMM()
	VEXTRACTF128(U8(1), a, upper)
	VADDPS(a.(VecVirtual).AsX(), upper, upper)
	return upper
}

func (t *target) sumSquares() {
	t.loop("sumSquares", "(x []float32) float32")
	sums, kept := t.zero(), AllocLocal(t.vectorBytes())
	t.elementwise([]string{"x"}, func(m []Mem) {
		x := t.load(m[0])
		VFMADD231PS(x, x, sums)
	})
	VMOVUPS(sums, kept)
	first, others := t.halves(kept), t.halves(kept)
	VMOVSS(totals(first, others, others, others), address(ReturnIndex(0)))
	finish()
}

// mean is share times the total.
func (t *target) mean(sums, share Register) Register { return t.apply(VMULPS, t.total(sums), share) }

// total returns, in every lane, the sum of the lanes of a vector, which it overwrites.
func (t *target) total(sums Register) Register {
	swapped := t.vector()
	if t.lanes == 16 {
		VSHUFF32X4(U8(0b01001110), sums, sums, swapped)
		VADDPS(swapped, sums, sums)
		VSHUFF32X4(U8(0b10110001), sums, sums, swapped)
	} else {
		VPERM2F128(U8(1), sums, sums, swapped)
	}
	VADDPS(swapped, sums, sums)
	for _, order := range []U8{0b01001110, 0b10110001} {
		VADDPS(t.apply(VPERMILPS, sums, order), sums, sums)
	}
	return sums
}

// eachRow runs body for each row of the slices, which are as wide as ones, with its place in scales.
// along runs a function for each vector of the row: it gets those of the slices, then that of ones, and which of two sums to use.
func (t *target) eachRow(slices []string, body func(scale Mem, along func(func(m []Mem, turn int)))) {
	var rows []Register
	for _, slice := range slices {
		rows = append(rows, base(slice))
	}
	scales, ones, width := base("scales"), base("ones"), inBytes(Param("ones").Len())
	t.repeat(integer(Param("scales").Len()), func() {
		body(at(scales, 0), func(do func(m []Mem, turn int)) {
			offset := GP64()
			XORQ(offset, offset)
			t.unrolled(copyOf(width), t.vectorBytes(), func(vectors int) {
				for v := range vectors {
					do(t.vectorsAt(append(rows[:len(rows):len(rows)], ones), offset, v), v%2)
				}
				ADDQ(U32(vectors*t.vectorBytes()), offset)
			})
		})
		for _, row := range rows {
			ADDQ(width, row)
		}
		ADDQ(Imm(floatBytes), scales)
	})
}

// normalize goes through all rows three times: the processor overlaps short chains of one row and the next.
func (t *target) normalize() {
	const epsilon = 1e-5 // device.LayerNormEpsilon
	t.loop("normalize", "(out, in, ones, scales []float32, share float32)")
	share := t.broadcast(address(Param("share")))
	mean := func(sums [2]Register) Register {
		return t.mean(t.apply(VADDPS, sums[0], sums[1]), share).(VecVirtual).AsX()
	}
	t.eachRow([]string{"in"}, func(scale Mem, along func(func([]Mem, int))) {
		sums := [2]Register{t.zero(), t.zero()}
		along(func(m []Mem, turn int) { VADDPS(m[0], sums[turn], sums[turn]) })
		VMOVSS(mean(sums), scale)
	})
	t.eachRow([]string{"out", "in"}, func(scale Mem, along func(func([]Mem, int))) {
		centre, squares := t.broadcast(scale), [2]Register{t.zero(), t.zero()}
		along(func(m []Mem, turn int) {
			x := t.load(m[1])
			VFNMADD231PS(m[2], centre, x)
			VFMADD231PS(x, x, squares[turn])
			VMOVUPS(x, m[0])
		})
		// One lane is quicker to divide than all.
		root, one := mean(squares), XMM()
		VADDSS(t.constant(epsilon), root, root)
		VSQRTSS(root, root, root)
		VMOVSS(t.constant(1), one)
		VDIVSS(root, one, root)
		VMOVSS(root, scale)
	})
	t.eachRow([]string{"out"}, func(scale Mem, along func(func([]Mem, int))) {
		factor := t.broadcast(scale)
		along(func(m []Mem, _ int) { VMOVUPS(t.apply(VMULPS, factor, m[0]), m[0]) })
	})
	finish()
}

func (t *target) normalizeGradient() {
	t.loop("normalizeGradient", "(y, gradient, ones, scales []float32, share float32)")
	share := t.broadcast(address(Param("share")))
	t.eachRow([]string{"y", "gradient"}, func(scale Mem, along func(func([]Mem, int))) {
		sums, products := [2]Register{t.zero(), t.zero()}, [2]Register{t.zero(), t.zero()}
		along(func(m []Mem, turn int) {
			g := t.load(m[1])
			VADDPS(g, sums[turn], sums[turn])
			VFMADD231PS(m[0], g, products[turn])
		})
		mean, slope := t.mean(t.apply(VADDPS, sums[0], sums[1]), share), t.mean(t.apply(VADDPS, products[0], products[1]), share)
		factor := t.broadcast(scale)
		along(func(m []Mem, _ int) {
			g := t.load(m[1])
			VFNMADD231PS(m[2], mean, g)
			VFNMADD231PS(m[0], slope, g)
			VMOVUPS(t.apply(VMULPS, g, factor), m[0])
		})
	})
	finish()
}

func (t *target) dropout() {
	const mixFirst, mixSecond = 0x7feb352d, 0x846ca68b // as in device.Mix
	t.loop("dropout", "(out, in []float32, width int, counter, cols, threshold uint32, scale float32)")
	threshold, scale, cols := t.broadcast(address(Param("threshold"))), t.broadcast(address(Param("scale"))), t.broadcast(address(Param("cols")))
	first := t.apply(VPADDD, t.broadcast(address(Param("counter"))), t.words("lanes", func(lane int) uint32 { return uint32(lane) }))
	rows, width, left, top := []Register{base("out"), base("in")}, inBytes(Param("width")), inBytes(Param("out").Len()), t.label("rows")
	Label(string(top))
	counter := t.load(first)
	t.along(width, func(offset Register) {
		m := indexed(rows, offset)
		fold := func(x Register, bits uint64) Register { return t.apply(VXORPS, x, t.apply(VPSRLD, x, Imm(bits))) }
		x := t.apply(VPMULLD, fold(counter, 16), t.bits(mixFirst))
		x = fold(t.apply(VPMULLD, fold(x, 15), t.bits(mixSecond)), 16)
		dropped := t.apply(VPSRAD, t.apply(VPSUBD, t.apply(VPSRLD, x, Imm(8)), threshold), Imm(31))
		VMOVUPS(t.apply(VANDNPS, dropped, t.apply(VMULPS, scale, m[1])), m[0])
		VPADDD(t.bits(uint32(t.lanes)), counter, counter)
	})
	VPADDD(cols, first, first)
	for _, row := range rows {
		ADDQ(width, row)
	}
	SUBQ(width, left)
	JNZ(top)
	finish()
}

func (t *target) adam() {
	t.loop("adam", "(weights, mean, square, gradient []float32, c *adamConstants)")
	constants := Dereference(Param("c"))
	c := func(name string) Register { return t.broadcast(address(constants.Field(name))) }
	keepMean, toMean, keepSquare, toSquare := c("keepMean"), c("toMean"), c("keepSquare"), c("toSquare")
	keepWeight, rate, epsilon := c("keepWeight"), c("rate"), c("epsilon")
	t.elementwise([]string{"weights", "mean", "square", "gradient"}, func(m []Mem) {
		g, mean, square := t.load(m[3]), t.apply(VMULPS, keepMean, m[1]), t.apply(VMULPS, keepSquare, m[2])
		VFMADD231PS(g, toMean, mean)
		VFMADD231PS(g, t.apply(VMULPS, toSquare, g), square)
		VMOVUPS(mean, m[1])
		VMOVUPS(square, m[2])
		VSQRTPS(square, square)
		weights := t.apply(VMULPS, keepWeight, m[0])
		VFNMADD231PS(t.apply(VDIVPS, mean, t.apply(VADDPS, square, epsilon)), rate, weights)
		VMOVUPS(weights, m[0])
	})
	finish()
}

func (t *target) flushDenormals() {
	const flushToZero, denormalsAreZero = 0x8000, 0x40
	t.loop("flushDenormals", "(on bool)")
	control, mode := AllocLocal(8), GP32()
	MOVBLZX(address(Param("on")), mode)
	IMUL3L(U32(flushToZero|denormalsAreZero), mode, mode)
	VSTMXCSR(control)
	ANDL(I32(^(flushToZero | denormalsAreZero)), control)
	ORL(mode, control)
	VLDMXCSR(control)
	RET()
}
