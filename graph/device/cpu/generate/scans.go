package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (t *target) scans() {
	const widest = 2 // vectors: their operands and sums fill 16 registers
	var names []string
	for vectors := 1; vectors <= widest; vectors++ {
		names = append(names, t.function(fmt.Sprint("scan", vectors), "(out, memory []float32, in *scanInputs, column, first, steps int)"))
		t.newScan(vectors).forward()
		finish()
	}
	t.field("scan", list("[scanVectors]scanLoop", names))
}

// scan emits one loop over a block of columns.
type scan struct {
	*target
	vectors int
	in      gotypes.Component
	answer  Register
	apart   Register // bytes from one vector's slots to the next one's
}

func (t *target) newScan(vectors int) *scan {
	s := &scan{target: t, vectors: vectors, in: Dereference(Param("in")), answer: integer(Param("first"))}
	s.apart = integer(s.in.Field("slots"))
	IMUL3Q(Imm(uint64(t.vectorBytes())), s.apart, s.apart)
	return s
}

// row returns the address of the current answer's row of an input.
func (s *scan) row(input, stride string, atColumn bool) Register {
	row := integer(s.in.Field(input + "Rows").Base())
	MOVLQSX(Mem{Base: row, Index: s.answer, Scale: 4}, row)
	IMULQ(address(s.in.Field(stride)), row)
	if atColumn {
		ADDQ(address(Param("column")), row)
	}
	SHLQ(Imm(2), row)
	ADDQ(address(s.in.Field(input).Base()), row)
	return row
}

func (s *scan) loadBlock(row Register) (block []Register) {
	for v := range s.vectors {
		block = append(block, s.load(at(row, v*s.vectorBytes())))
	}
	return block
}

func (s *scan) storeBlock(block []Register, row Register) {
	for v, vector := range block {
		VMOVUPS(vector, at(row, v*s.vectorBytes()))
	}
}

func (s *scan) zeros() (block []Register) {
	for range s.vectors {
		block = append(block, s.zero())
	}
	return block
}

func (s *scan) eraseAndAdd() (erase, add []Register) {
	load := func(input string) []Register {
		row := s.row(input, "stride", true)
		s.prefetchNextBlock(row)
		return s.loadBlock(row)
	}
	return load("erase"), load("add")
}

// cursor points at the current slot of each vector of a memory.
type cursor []Register

func (s *scan) cursor(memory Register, vectors int) cursor {
	c := cursor{memory}
	for len(c) < vectors {
		next := GP64()
		LEAQ(Mem{Base: c[len(c)-1], Index: s.apart, Scale: 1}, next)
		c = append(c, next)
	}
	return c
}

func (s *scan) weights() Register { return s.row("weights", "weightsStride", false) }

// overSlots runs body for each slot, with its weight in each row and its distance
// from the cursors. It moves the rows and the cursors past the slots.
func (s *scan) overSlots(rows []Register, cursors []cursor, body func(weights []Register, bytes int)) {
	s.unrolled(integer(s.in.Field("slots")), 1, func(unroll int) {
		for slot := range unroll {
			var weights []Register
			for _, row := range rows {
				weights = append(weights, s.broadcast(at(row, slot*floatBytes)))
			}
			body(weights, slot*s.vectorBytes())
		}
		for _, pointer := range slices.Concat(cursors...) {
			ADDQ(U32(unroll*s.vectorBytes()), pointer)
		}
		for _, row := range rows {
			ADDQ(Imm(uint64(unroll*floatBytes)), row)
		}
	})
}

// write is m += weight * (add - erase * m).
func (s *scan) write(m, weight, erase, add Register) {
	change := s.load(add)
	VFNMADD231PS(m, erase, change)
	VFMADD231PS(change, weight, m)
}

// forward takes two steps for each load and store of the memory; with one, the stores set the pace.
func (s *scan) forward() {
	out, left := base("out"), integer(Param("steps"))
	pairs, last, done := s.label("pairs"), s.label("last"), s.label("done")
	Label(string(pairs))
	SUBQ(Imm(2), left)
	JLT(last)
	s.advance(2, out)
	JMP(pairs)
	Label(string(last))
	INCQ(left)
	JNZ(done)
	s.advance(1, out)
	Label(string(done))
}

func (s *scan) advance(steps int, out Register) {
	erase, add, read := make([][]Register, steps), make([][]Register, steps), make([][]Register, steps)
	var rows []Register
	for t := range steps {
		erase[t], add[t] = s.eraseAndAdd()
		read[t], rows = s.zeros(), append(rows, s.weights())
		INCQ(s.answer)
	}
	memory := s.cursor(base("memory"), s.vectors)
	s.overSlots(rows, []cursor{memory}, func(weights []Register, bytes int) {
		for v := range s.vectors {
			m := s.load(at(memory[v], bytes))
			for t, weight := range weights {
				VFMADD231PS(m, weight, read[t][v])
				s.write(m, weight, erase[t][v], add[t][v])
			}
			VMOVUPS(m, at(memory[v], bytes))
		}
	})
	for _, block := range read {
		s.storeBlock(block, out)
		s.prefetchNextBlock(out)
		ADDQ(inBytes(s.in.Field("stride")), out)
	}
}

// prefetchNextBlock asks for the columns that a later call will use, since rows lie too far apart for the processor to guess.
func (s *scan) prefetchNextBlock(row Register) {
	for line := range s.vectorBytes() / 32 {
		PREFETCHT0(at(row, 4*s.vectorBytes()+64*line))
	}
}
