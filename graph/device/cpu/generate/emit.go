package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const floatBytes, cacheLine = 4, 64

func (t *target) vectorBytes() int { return floatBytes * t.lanes }

func (t *target) vector() Register {
	if t.lanes == 16 {
		return ZMM()
	}
	return YMM()
}

// load copies memory or a register into a new vector.
func (t *target) load(from Op) Register {
	v := t.vector()
	VMOVUPS(from, v)
	return v
}

func (t *target) zero() Register {
	v := t.vector()
	VXORPS(v, v, v)
	return v
}

func (t *target) broadcast(from Mem) Register {
	v := t.vector()
	VBROADCASTSS(from, v)
	return v
}

// apply returns a op b in a new vector. b may be memory.
func (t *target) apply(op func(...Op), a Register, b Op) Register {
	v := t.vector()
	op(b, a, v)
	return v
}

// constants holds whole vectors, so that any instruction can take one from memory.
type constants map[string]Mem

func (t *target) words(name string, word func(lane int) uint32) Mem {
	if _, known := t.constants[name]; !known {
		t.constants[name] = GLOBL(name, RODATA|NOPTR)
		for lane := 0; lane < t.lanes; lane += 2 {
			DATA(floatBytes*lane, U64(uint64(word(lane))|uint64(word(lane+1))<<32))
		}
	}
	return t.constants[name]
}

func (t *target) bits(word uint32) Mem {
	return t.words(fmt.Sprintf("x%08x", word), func(int) uint32 { return word })
}

func (t *target) constant(x float32) Mem { return t.bits(math.Float32bits(x)) }

func integer(c gotypes.Component) Register { return Load(c, GP64()) }
func base(slice string) Register           { return integer(Param(slice).Base()) }

// inBytes loads a count of floats.
func inBytes(c gotypes.Component) Register {
	r := integer(c)
	SHLQ(Imm(2), r)
	return r
}

func address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func copyOf(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// spilled moves a value to the stack, for loops that are short of registers.
func spilled(r Register) Mem {
	place := AllocLocal(8)
	MOVQ(r, place)
	return place
}

func at(base Register, bytes int) Mem { return Mem{Base: base, Disp: bytes} }

func (t *target) label(name string) LabelRef {
	t.labels++
	return LabelRef(fmt.Sprint(name, t.labels))
}

// repeat runs body count times, at least once, and uses the count up.
func (t *target) repeat(count Op, body func()) {
	top := t.label("loop")
	Label(string(top))
	body()
	DECQ(count)
	JNZ(top)
}

// unrolled runs body for four units at a time and then for one, until it has used up left.
func (t *target) unrolled(left Register, unit int, body func(units int)) {
	for _, units := range []int{4, 1} {
		top, done := t.label("unrolled"), t.label("done")
		SUBQ(U32(units*unit), left)
		JLT(done)
		Label(string(top))
		body(units)
		SUBQ(U32(units*unit), left)
		JGE(top)
		if Label(string(done)); units > 1 {
			ADDQ(U32(units*unit), left)
		}
	}
}

// along runs body for each vector in bytes, which is not 0.
func (t *target) along(bytes Register, body func(offset Register)) {
	offset, top := GP64(), t.label("along")
	XORQ(offset, offset)
	Label(string(top))
	body(offset)
	ADDQ(Imm(uint64(t.vectorBytes())), offset)
	CMPQ(offset, bytes)
	JLT(top)
}

// elementwise runs body along the first of the slices, with the current vector of each.
func (t *target) elementwise(slices []string, body func(current []Mem)) {
	var bases []Register
	for _, slice := range slices {
		bases = append(bases, base(slice))
	}
	t.along(inBytes(Param(slices[0]).Len()), func(offset Register) {
		var current []Mem
		for _, b := range bases {
			current = append(current, Mem{Base: b, Index: offset, Scale: 1})
		}
		body(current)
	})
}

func finish() {
	VZEROUPPER()
	RET()
}
