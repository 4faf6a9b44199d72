package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// scanSlots is the most slots whose gradients fit in 16 registers, beside what a step needs.
const scanSlots = 10

// The layout of a scanStep.
const stepWeights, stepErase, stepAdd, stepBytes = 0, 8, 16, 24

func (t *target) scanGradients() {
	var names []string
	for slots := 1; slots <= scanSlots; slots++ {
		names = append(names, t.function(fmt.Sprint("scanGradient", slots), "(c *scanChunk, slot int)"))
		g := &scanGradient{target: t, slots: slots, column: AllocLocal(8), memory: AllocLocal(8)}
		g.write()
		finish()
	}
	t.field("scanGradient", list("[scanSlots]scanGradientLoop", names))
	t.foldLanes()
}

// scanGradient emits the loop over so many slots. They stay in registers while it goes through a chunk, for one vector of columns at a time.
type scanGradient struct {
	*target
	slots          int
	column, memory Mem // floats into a row, and into a memory
}

func (*scanGradient) chunk() gotypes.Component { return Dereference(Param("c")) }

// from returns the address of a slice of the chunk, so many floats on.
func (g *scanGradient) from(slice string, floats Mem) Register {
	offset := GP64()
	MOVQ(floats, offset)
	LEAQ(Mem{Base: integer(g.chunk().Field(slice).Base()), Index: offset, Scale: floatBytes}, offset)
	return offset
}

// row returns the place of a step's row of a table.
func (*scanGradient) row(table, step Register, field int) Mem {
	offset := GP64()
	MOVQ(at(step, field), offset)
	return Mem{Base: table, Index: offset, Scale: floatBytes}
}

// apart returns the floats from one vector's slots to the next one's.
func (g *scanGradient) apart() Register {
	floats := integer(g.chunk().Field("slots"))
	IMUL3Q(Imm(uint64(g.lanes)), floats, floats)
	return floats
}

// loadSlots also asks for those of the next columns.
func (g *scanGradient) loadSlots(from Register) (slots []Register) {
	apart := g.apart()
	for slot := range g.slots {
		slots = append(slots, g.load(at(from, slot*g.vectorBytes())))
	}
	for bytes := 0; bytes <= g.slots*g.vectorBytes(); bytes += cacheLine {
		PREFETCHT0(Mem{Base: from, Index: apart, Scale: floatBytes, Disp: bytes})
	}
	return slots
}

func (g *scanGradient) write() {
	floats := integer(Param("slot"))
	IMUL3Q(Imm(uint64(g.lanes)), floats, floats)
	MOVQ(floats, g.memory)
	MOVQ(U32(0), g.column)
	top := g.label("columns")
	Label(string(top))
	tables := [3]Register{g.from("weights", address(Param("slot"))), g.from("erase", g.column), g.from("add", g.column)}
	step, history := integer(g.chunk().Field("steps").Base()), integer(g.chunk().Field("history").Base())
	g.replay(tables, step, history)
	g.back(tables, step, history)

	ADDQ(g.apart(), g.memory)
	ADDQ(Imm(uint64(g.lanes)), g.column)
	CMPQ(g.column, integer(g.chunk().Field("stride")))
	JLT(top)
}

// replay stores the memory before each step, and moves step and history past the last.
func (g *scanGradient) replay(tables [3]Register, step, history Register) {
	memory := g.loadSlots(g.from("checkpoint", g.memory))
	g.repeat(integer(g.chunk().Field("steps").Len()), func() {
		weights, erase, add := g.row(tables[0], step, stepWeights), g.row(tables[1], step, stepErase), g.row(tables[2], step, stepAdd)
		e, a := g.load(erase), g.load(add)
		for slot, m := range memory {
			VMOVUPS(m, at(history, slot*g.vectorBytes()))
		}
		// On Zen 3 stores hold up fused multiply-adds, but not products and differences.
		for slot, m := range memory {
			VFMADD231PS(g.apply(VSUBPS, a, g.apply(VMULPS, e, m)), g.broadcast(weights.Offset(slot*floatBytes)), m)
		}
		ADDQ(Imm(stepBytes), step)
		ADDQ(U32(g.slots*g.vectorBytes()), history)
	})
}

func (g *scanGradient) back(tables [3]Register, step, history Register) {
	dMemory := g.loadSlots(g.from("dMemory", g.memory))
	row, sums := integer(g.chunk().Field("steps").Len()), GP64()
	IMUL3Q(U32(g.slots*g.vectorBytes()), row, sums)
	ADDQ(address(g.chunk().Field("dWeights").Base()), sums)
	stride := spilled(integer(g.chunk().Field("stride")))
	DECQ(row)
	IMULQ(stride, row)
	var places []Mem
	for _, slice := range []string{"dOut", "dErase", "dAdd"} {
		places = append(places, Mem{Base: g.from(slice, g.column), Index: row, Scale: floatBytes})
	}

	top, later, started := g.label("back"), g.label("later"), g.label("started")
	Label(string(top))
	SUBQ(Imm(stepBytes), step)
	SUBQ(U32(g.slots*g.vectorBytes()), history)
	SUBQ(U32(g.slots*g.vectorBytes()), sums)
	erased, added := g.row(tables[1], step, stepErase), g.row(tables[2], step, stepAdd)
	erase, dErase, dAdd := g.load(erased), g.vector(), g.vector()
	CMPQ(address(Param("slot")), Imm(0))
	JNE(later)
	// Rows lie too far apart for the processor to guess, so the first slots ask for the next columns.
	for _, place := range append(places, erased, added) {
		PREFETCHT0(place.Offset(cacheLine))
	}
	VXORPS(dErase, dErase, dErase)
	VXORPS(dAdd, dAdd, dAdd)
	JMP(started)
	Label(string(later))
	VMOVUPS(places[1], dErase)
	VMOVUPS(places[2], dAdd)
	Label(string(started))

	var add, dRead Op = added, places[0]
	if g.slots <= scanSlots-2 || g.lanes == 16 { // there are registers to spare
		add, dRead = g.load(add), g.load(dRead)
	}
	weights := g.row(tables[0], step, stepWeights)
	for slot, gradient := range dMemory {
		weight, m, sum := g.broadcast(weights.Offset(slot*floatBytes)), g.load(at(history, slot*g.vectorBytes())), at(sums, slot*g.vectorBytes())
		weighted := g.apply(VMULPS, weight, gradient)
		VADDPS(weighted, dAdd, dAdd)
		VFNMADD231PS(weighted, m, dErase)
		through := g.load(dRead)
		VFNMADD231PS(gradient, erase, through)
		VFMADD213PS(sum, through, m)
		VFMADD231PS(add, gradient, m)
		VMOVUPS(m, sum)
		VFMADD231PS(through, weight, gradient)
	}
	VMOVUPS(dErase, places[1])
	VMOVUPS(dAdd, places[2])
	SUBQ(stride, row)
	JGE(top)

	to := g.from("dMemory", g.memory)
	for slot, gradient := range dMemory {
		VMOVUPS(gradient, at(to, slot*g.vectorBytes()))
	}
}

func (t *target) foldLanes() {
	const group = 4
	t.loop("foldLanes", "(sums, vectors []float32)")
	sums, vectors, groups, zero := base("sums"), base("vectors"), integer(Param("sums").Len()), t.zero()
	SHRQ(Imm(2), groups)
	t.repeat(groups, func() {
		var halves [group]Register
		for i := range halves {
			halves[i] = t.halves(at(vectors, i*t.vectorBytes()))
			VMOVUPS(zero, at(vectors, i*t.vectorBytes()))
		}
		VMOVUPS(totals(halves[0], halves[1], halves[2], halves[3]), at(sums, 0))
		ADDQ(U32(group*t.vectorBytes()), vectors)
		ADDQ(Imm(group*floatBytes), sums)
	})
	finish()
}
