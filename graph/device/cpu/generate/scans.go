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

func (t *target) scans() {
	bySlots := func(name string, body func(*scan)) {
		var names []string
		for slots := 1; slots <= scanSlots; slots++ {
			names = append(names, t.function(fmt.Sprint(name, slots), "(c *scanChunk, slot int)"))
			(&scan{target: t, slots: slots, column: AllocLocal(8), memory: AllocLocal(8)}).overColumns(body)
			finish()
		}
		t.field(name, list("[scanSlots]scanLoop", names))
	}
	bySlots("scan", (*scan).forward)
	bySlots("scanGradient", (*scan).gradient)
	t.foldLanes()
}

// scan emits a loop over so many slots. They stay in registers while it goes through a chunk, for one vector of columns at a time.
type scan struct {
	*target
	slots               int
	column, memory      Mem      // floats into a row, and into a memory
	weights, erase, add Register // the tables, at the first slot or the column
	step                Register
}

func (*scan) chunk() gotypes.Component { return Dereference(Param("c")) }

// from returns the address of a slice of the chunk, so many floats on.
func (s *scan) from(slice string, floats Mem) Register {
	offset := GP64()
	MOVQ(floats, offset)
	LEAQ(Mem{Base: integer(s.chunk().Field(slice).Base()), Index: offset, Scale: floatBytes}, offset)
	return offset
}

// row returns the place of the step's row of a table.
func (s *scan) row(table Register, field int) Mem {
	offset := GP64()
	MOVQ(at(s.step, field), offset)
	return Mem{Base: table, Index: offset, Scale: floatBytes}
}

// apart returns the floats from one vector's slots to the next one's.
func (s *scan) apart() Register {
	floats := integer(s.chunk().Field("slots"))
	IMUL3Q(Imm(uint64(s.lanes)), floats, floats)
	return floats
}

// slotsOf returns the address of the slots in a memory, and asks for those of the next columns.
func (s *scan) slotsOf(memory string) Register {
	place, apart := s.from(memory, s.memory), s.apart()
	for bytes := 0; bytes <= s.slots*s.vectorBytes(); bytes += cacheLine {
		PREFETCHT0(Mem{Base: place, Index: apart, Scale: floatBytes, Disp: bytes})
	}
	return place
}

func (s *scan) loadSlots(from Register) (slots []Register) {
	for slot := range s.slots {
		slots = append(slots, s.load(at(from, slot*s.vectorBytes())))
	}
	return slots
}

func (s *scan) storeSlots(slots []Register, to Register) {
	for slot, vector := range slots {
		VMOVUPS(vector, at(to, slot*s.vectorBytes()))
	}
}

func (s *scan) overColumns(body func(*scan)) {
	floats := integer(Param("slot"))
	IMUL3Q(Imm(uint64(s.lanes)), floats, floats)
	MOVQ(floats, s.memory)
	MOVQ(U32(0), s.column)
	top := s.label("columns")
	Label(string(top))
	s.weights, s.erase, s.add = s.from("weights", address(Param("slot"))), s.from("erase", s.column), s.from("add", s.column)
	s.step = integer(s.chunk().Field("steps").Base())
	body(s)

	ADDQ(s.apart(), s.memory)
	ADDQ(Imm(uint64(s.lanes)), s.column)
	CMPQ(s.column, integer(s.chunk().Field("stride")))
	JLT(top)
}

// startSums returns what the slots before have left in some places. The first slots start
// from zero, and ask for later columns, since rows lie too far apart for the processor to guess.
func (s *scan) startSums(places []Mem, ahead int, others ...Mem) (sums []Register) {
	later, started := s.label("later"), s.label("started")
	CMPQ(address(Param("slot")), Imm(0))
	JNE(later)
	for _, place := range append(others, places...) {
		PREFETCHT0(place.Offset(ahead))
	}
	for range places {
		sums = append(sums, s.zero())
	}
	JMP(started)
	Label(string(later))
	for i, place := range places {
		VMOVUPS(place, sums[i])
	}
	Label(string(started))
	return sums
}

func (s *scan) forward() {
	memory, after := s.loadSlots(s.slotsOf("before")), s.slotsOf("after")
	out, stride := s.from("out", s.column), inBytes(s.chunk().Field("stride"))
	s.repeat(integer(s.chunk().Field("steps").Len()), func() {
		weights, erase, add := s.row(s.weights, stepWeights), s.row(s.erase, stepErase), s.row(s.add, stepAdd)
		e, a := s.load(erase), s.load(add)
		read := s.startSums([]Mem{at(out, 0)}, 4*s.vectorBytes(), erase, add)[0]
		for slot, m := range memory {
			weight, change := s.broadcast(weights.Offset(slot*floatBytes)), s.load(a)
			VFMADD231PS(m, weight, read)
			VFNMADD231PS(m, e, change)
			VFMADD231PS(change, weight, m)
		}
		VMOVUPS(read, at(out, 0))
		ADDQ(stride, out)
		ADDQ(Imm(stepBytes), s.step)
	})
	s.storeSlots(memory, after)
}

func (s *scan) gradient() {
	history := integer(s.chunk().Field("history").Base())
	s.replay(history)
	s.back(history)
}

// replay stores the memory before each step, and moves step and history past the last.
func (s *scan) replay(history Register) {
	memory := s.loadSlots(s.slotsOf("before"))
	s.repeat(integer(s.chunk().Field("steps").Len()), func() {
		weights, erase, add := s.row(s.weights, stepWeights), s.row(s.erase, stepErase), s.row(s.add, stepAdd)
		e, a := s.load(erase), s.load(add)
		s.storeSlots(memory, history)
		// On Zen 3 stores hold up fused multiply-adds, but not products and differences.
		for slot, m := range memory {
			VFMADD231PS(s.apply(VSUBPS, a, s.apply(VMULPS, e, m)), s.broadcast(weights.Offset(slot*floatBytes)), m)
		}
		ADDQ(Imm(stepBytes), s.step)
		ADDQ(U32(s.slots*s.vectorBytes()), history)
	})
}

func (s *scan) back(history Register) {
	dMemory := s.loadSlots(s.slotsOf("dMemory"))
	row, sums := integer(s.chunk().Field("steps").Len()), GP64()
	IMUL3Q(U32(s.slots*s.vectorBytes()), row, sums)
	ADDQ(address(s.chunk().Field("dWeights").Base()), sums)
	stride := spilled(integer(s.chunk().Field("stride")))
	DECQ(row)
	IMULQ(stride, row)
	var places []Mem
	for _, slice := range []string{"dOut", "dErase", "dAdd"} {
		places = append(places, Mem{Base: s.from(slice, s.column), Index: row, Scale: floatBytes})
	}

	top := s.label("back")
	Label(string(top))
	SUBQ(Imm(stepBytes), s.step)
	SUBQ(U32(s.slots*s.vectorBytes()), history)
	SUBQ(U32(s.slots*s.vectorBytes()), sums)
	erased, added := s.row(s.erase, stepErase), s.row(s.add, stepAdd)
	erase, started := s.load(erased), s.startSums(places[1:], cacheLine, places[0], erased, added)
	dErase, dAdd := started[0], started[1]

	var add, dRead Op = added, places[0]
	if s.slots <= scanSlots-2 || s.lanes == 16 { // there are registers to spare
		add, dRead = s.load(add), s.load(dRead)
	}
	weights := s.row(s.weights, stepWeights)
	for slot, gradient := range dMemory {
		weight, m, sum := s.broadcast(weights.Offset(slot*floatBytes)), s.load(at(history, slot*s.vectorBytes())), at(sums, slot*s.vectorBytes())
		weighted := s.apply(VMULPS, weight, gradient)
		VADDPS(weighted, dAdd, dAdd)
		VFNMADD231PS(weighted, m, dErase)
		through := s.load(dRead)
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
	s.storeSlots(dMemory, s.from("dMemory", s.memory))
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
