package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// As in package cpu.
const sparseVectors, sparsePanelLines = 8, 8

func (t *target) sparse() {
	var names []string
	for vectors := 1; vectors <= sparseVectors; vectors++ {
		names = append(names, t.function(fmt.Sprint("sparseRows", vectors),
			"(c, b, values []float32, index, starts []int32, cStride, bStride int, add bool, ahead *lookahead)"))
		t.sparseRows(vectors)
		finish()
	}
	t.field("sparseRows", list("[sparseVectors]sparseLoop", names))
	t.compress()
}

func (t *target) sparseRows(vectors int) {
	const spanLines = 6
	c, b, starts := base("c"), base("b"), base("starts")
	cStride, bStride, rows := inBytes(Param("cStride")), inBytes(Param("bStride")), integer(Param("starts").Len())
	DECQ(rows)
	panel, span := t.streams()
	t.repeat(spilled(rows), func() {
		t.ifAhead(func(ahead gotypes.Component) {
			lines := GP64()
			MOVQ(U32(spanLines), lines)
			span.take(ahead, lines)
			for range spanLines {
				span.fetch()
			}
			for range sparsePanelLines {
				panel.fetch()
			}
		})
		sums, started := make([]Register, vectors), t.label("started")
		for v := range sums {
			sums[v] = t.zero()
		}
		CMPB(address(Param("add")), Imm(0))
		JEQ(started)
		for v, sum := range sums {
			if VMOVUPS(at(c, v*t.vectorBytes()), sum); v*t.vectorBytes()%cacheLine == 0 {
				PREFETCHT0(Mem{Base: c, Index: cStride, Scale: 2, Disp: v * t.vectorBytes()})
			}
		}
		Label(string(started))

		entry, end, top, done := GP64(), GP64(), t.label("entries"), t.label("done")
		MOVLQSX(at(starts, 0), entry)
		MOVLQSX(at(starts, 4), end)
		SUBQ(end, entry) // which now counts up to 0
		JEQ(done)
		values, index := base("values"), base("index")
		LEAQ(Mem{Base: values, Index: end, Scale: floatBytes}, values)
		LEAQ(Mem{Base: index, Index: end, Scale: 4}, index)
		Label(string(top))
		row, value := GP64(), t.broadcast(Mem{Base: values, Index: entry, Scale: floatBytes})
		MOVLQSX(Mem{Base: index, Index: entry, Scale: 4}, row)
		IMULQ(bStride, row)
		ADDQ(b, row)
		for v, sum := range sums {
			VFMADD231PS(at(row, v*t.vectorBytes()), value, sum)
		}
		INCQ(entry)
		JNE(top)
		Label(string(done))

		for v, sum := range sums {
			VMOVUPS(sum, at(c, v*t.vectorBytes()))
		}
		ADDQ(cStride, c)
		ADDQ(Imm(4), starts)
	})
}

func (t *target) compress() {
	t.loop("compress", "(values []float32, index, starts []int32, a []float32, stride, width int)")
	values, index, starts, a := base("values"), base("index"), base("starts"), base("a")
	stride, width, rows, entry := inBytes(Param("stride")), inBytes(Param("width")), integer(Param("starts").Len()), GP64()
	DECQ(rows)
	MOVLQSX(at(starts, 0), entry)
	zero, gather := t.zero(), t.gatherer()
	t.repeat(rows, func() {
		first := t.zero() // the column of the vector's first lane, in every lane
		t.along(width, func(offset Register) {
			kept, lanes, mask := gather(t.load(Mem{Base: a, Index: offset, Scale: 1}), zero)
			VMOVUPS(kept, Mem{Base: values, Index: entry, Scale: floatBytes})
			VMOVUPS(t.apply(VPADDD, lanes, first), Mem{Base: index, Index: entry, Scale: 4})
			POPCNTQ(mask, mask)
			ADDQ(mask, entry)
			VPADDD(t.bits(uint32(t.lanes)), first, first)
		})
		ADDQ(Imm(4), starts)
		MOVL(entry.As32(), at(starts, 0))
		ADDQ(stride, a)
	})
	finish()
}

// gatherer returns what moves the lanes of x that are not zero to the front, with their numbers, and gives their bits.
func (t *target) gatherer() func(x, zero Register) (kept, lanes, mask Register) {
	const differs = 4 // true of NaN too
	if t.lanes == 16 {
		numbers := t.load(t.words("lanes", func(lane int) uint32 { return uint32(lane) }))
		return func(x, zero Register) (_, _, _ Register) {
			k, kept, lanes, mask := K(), ZMM(), ZMM(), GP64()
			VCMPPS(Imm(differs), zero, x, k)
			VCOMPRESSPS_Z(x, k, kept)
			VPCOMPRESSD_Z(numbers, k, lanes)
			KMOVW(k, mask.As32())
			return kept, lanes, mask
		}
	}
	orders := GLOBL("orders", RODATA|NOPTR) // by mask: a byte with the number of each of its bits
	for mask := range 1 << t.lanes {
		var order uint64
		for lane := t.lanes - 1; lane >= 0; lane-- {
			if mask>>lane&1 == 1 {
				order = order<<8 | uint64(lane)
			}
		}
		DATA(8*mask, U64(order))
	}
	table := GP64()
	LEAQ(orders, table)
	return func(x, zero Register) (_, _, _ Register) {
		differ, lanes, mask := YMM(), YMM(), GP64()
		VCMPPS(Imm(differs), zero, x, differ)
		VMOVMSKPS(differ, mask.As32())
		VPMOVZXBD(Mem{Base: table, Index: mask, Scale: 8}, lanes)
		return t.apply(VPERMPS, lanes, x), lanes, mask
	}
}
