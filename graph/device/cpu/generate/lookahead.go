package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// stream is memory that a product fetches as it goes; see lookahead in package cpu.
type stream struct {
	at   Register
	pace Mem
}

// streams returns one for the next pass over B, and one for the spans. Without a lookahead they stand still, on B.
func (t *target) streams() (panel, span stream) {
	panel, span = stream{base("b"), AllocLocal(8)}, stream{base("b"), AllocLocal(8)}
	MOVQ(U32(0), panel.pace)
	MOVQ(U32(0), span.pace)
	t.ifAhead(func(ahead gotypes.Component) {
		Load(ahead.Field("panel"), panel.at)
		MOVQ(integer(ahead.Field("panelPace")), panel.pace)
	})
	return panel, span
}

func (s stream) fetch() {
	PREFETCHT1(at(s.at, 0))
	ADDQ(s.pace, s.at)
}

func (t *target) ifAhead(body func(ahead gotypes.Component)) {
	none := t.label("none")
	CMPQ(address(Param("ahead")), Imm(0))
	JEQ(none)
	body(Dereference(Param("ahead")))
	Label(string(none))
}

// take points s at the current span, and moves that on by some lines. It overwrites their number.
func (s stream) take(ahead gotypes.Component, lines Register) {
	const start, pace, more, size = 0, 8, 16, 24 // the layout of a span
	next, span := address(ahead.Field("next")), GP64()
	IMUL3Q(Imm(size), next, span)
	ADDQ(address(ahead.Field("spans").Base()), span)
	SUBQ(lines, at(span, more))
	ADCQ(Imm(0), next) // the subtraction borrows when no line is left
	MOVQ(at(span, pace), s.at)
	MOVQ(s.at, s.pace)
	IMULQ(s.at, lines)
	MOVQ(at(span, start), s.at)
	ADDQ(lines, at(span, start))
}
