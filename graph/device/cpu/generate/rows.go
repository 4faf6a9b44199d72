package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (t *target) rows() {
	t.byIndex("setRows", func(x, scale Register, _ Mem) { VMULPS(scale, x, x) })
	t.byIndex("addRows", func(x, scale Register, old Mem) { VFMADD213PS(old, scale, x) })

	t.loop("multiply", "(out, a, b []float32)")
	t.elementwise([]string{"out", "a", "b"}, func(m []Mem) { VMOVUPS(t.apply(VMULPS, t.load(m[1]), m[2]), m[0]) })
	finish()

	t.prefetchRows()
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
	t.repeat(rows, func() {
		// The processor cannot guess where an index leads, so a later row is fetched early.
		const ahead = 4
		source, later := GP64(), GP64()
		MOVQ(U32(ahead), later)
		CMPQ(rows, later)
		CMOVQLE(rows, later)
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
	sums, spilled := t.zero(), AllocLocal(t.vectorBytes())
	t.elementwise([]string{"x"}, func(m []Mem) {
		x := t.load(m[0])
		VFMADD231PS(x, x, sums)
	})
	VMOVUPS(sums, spilled)
	first, others := t.halves(spilled), t.halves(spilled)
	VMOVSS(totals(first, others, others, others), address(ReturnIndex(0)))
	finish()
}

// mean returns, in every lane, share times the sum of the lanes of a vector, which it overwrites.
func (t *target) mean(sums, share Register) Register {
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
	return t.apply(VMULPS, sums, share)
}

func (t *target) normalize() {
	const epsilon = 1e-5 // device.LayerNormEpsilon
	t.loop("normalize", "(out, in, ones []float32, share float32) float32")
	share, sums, squares := t.broadcast(address(Param("share"))), t.zero(), t.zero()
	t.elementwise([]string{"out", "in"}, func(m []Mem) { VADDPS(m[1], sums, sums) })
	mean := t.mean(sums, share)
	t.elementwise([]string{"out", "in", "ones"}, func(m []Mem) {
		x := t.load(m[1])
		VFNMADD231PS(m[2], mean, x)
		VFMADD231PS(x, x, squares)
		VMOVUPS(x, m[0])
	})
	// One lane is quicker to divide than all.
	root, one, scale := t.apply(VADDPS, t.mean(squares, share), t.constant(epsilon)).(VecVirtual).AsX(), XMM(), t.vector()
	VSQRTSS(root, root, root)
	VMOVSS(t.constant(1), one)
	VDIVSS(root, one, root)
	VMOVSS(root, address(ReturnIndex(0)))
	VBROADCASTSS(root, scale)
	t.elementwise([]string{"out"}, func(m []Mem) { VMOVUPS(t.apply(VMULPS, scale, m[0]), m[0]) })
	finish()
}

func (t *target) normalizeGradient() {
	t.loop("normalizeGradient", "(y, gradient, ones []float32, share, scale float32)")
	share, scale := t.broadcast(address(Param("share"))), t.broadcast(address(Param("scale")))
	sums, products := t.zero(), t.zero()
	t.elementwise([]string{"y", "gradient"}, func(m []Mem) {
		g := t.load(m[1])
		VADDPS(g, sums, sums)
		VFMADD231PS(m[0], g, products)
	})
	mean, along := t.mean(sums, share), t.mean(products, share)
	t.elementwise([]string{"y", "gradient", "ones"}, func(m []Mem) {
		g := t.load(m[1])
		VFNMADD231PS(m[2], mean, g)
		VFNMADD231PS(m[0], along, g)
		VMOVUPS(t.apply(VMULPS, g, scale), m[0])
	})
	finish()
}

func (t *target) dropout() {
	const mixFirst, mixSecond = 0x7feb352d, 0x846ca68b // as in device.Mix
	t.loop("dropout", "(out, in []float32, counter, threshold uint32, scale float32)")
	threshold, scale := t.broadcast(address(Param("threshold"))), t.broadcast(address(Param("scale")))
	counter := t.apply(VPADDD, t.broadcast(address(Param("counter"))), t.words("lanes", func(lane int) uint32 { return uint32(lane) }))
	t.elementwise([]string{"out", "in"}, func(m []Mem) {
		fold := func(x Register, bits uint64) Register { return t.apply(VXORPS, x, t.apply(VPSRLD, x, Imm(bits))) }
		x := t.apply(VPMULLD, fold(counter, 16), t.bits(mixFirst))
		x = fold(t.apply(VPMULLD, fold(x, 15), t.bits(mixSecond)), 16)
		dropped := t.apply(VPSRAD, t.apply(VPSUBD, t.apply(VPSRLD, x, Imm(8)), threshold), Imm(31))
		VMOVUPS(t.apply(VANDNPS, dropped, t.apply(VMULPS, scale, m[1])), m[0])
		VPADDD(t.bits(uint32(t.lanes)), counter, counter)
	})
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
