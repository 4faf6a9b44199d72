package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (t *target) products() {
	var byVectors []string
	for v, most := range t.tileRows {
		var byRows []string
		for rows := 1; rows <= most; rows++ {
			byRows = append(byRows, t.function(fmt.Sprintf("tile%dx%d", rows, v+1),
				"(c, a, b []float32, cStride, aRow, aStep, bStride, depth, tiles int, add bool, ahead *lookahead)"))
			t.tile(rows, v+1)
			finish()
		}
		byVectors = append(byVectors, list("", byRows))
	}
	t.field("tiles", list("[panelVectors][]tileLoop", byVectors))
	t.dotRows()
	t.transpose()
}

func (t *target) dotRows() {
	t.loop("dotRows", "(out, a, b []float32)")
	a, b, width := base("a"), base("b"), inBytes(Param("b").Len())
	firstLane := t.words("firstLane", func(lane int) uint32 { return uint32(min(lane, 1)) - 1 })
	t.elementwise([]string{"out"}, func(out []Mem) {
		sums := t.zero()
		t.along(width, func(offset Register) {
			m := indexed([]Register{a, b}, offset)
			VFMADD231PS(m[1], t.load(m[0]), sums)
		})
		VMOVUPS(t.apply(VANDPS, t.total(sums), firstLane), out[0])
		ADDQ(width, a)
	})
	finish()
}

// tile has a loop for each layout of A. That spares instructions, which counts where two threads share a core.
func (t *target) tile(rows, vectors int) {
	byColumns := t.label("byColumns")
	CMPQ(address(Param("aStep")), Imm(1))
	JNE(byColumns)
	t.tiles(rows, vectors, &rowsOfA{rows: rows, apart: inBytes(Param("aRow"))})
	finish()
	Label(string(byColumns))
	t.tiles(rows, vectors, &columnsOfA{rows: rows, walk: newWalk(inBytes(Param("aStep")))})
}

// layoutOfA addresses the numbers of A that one tile reads.
type layoutOfA interface {
	start(a Register) // and move a to the next tile
	at(row, step int) Mem
	advance(steps int)
}

// rowsOfA is an A with aStep 1. An address reaches three rows, so it needs a pointer for each three.
type rowsOfA struct {
	rows   int
	apart  Register
	thirds []Register
}

func (l *rowsOfA) start(a Register) {
	for row := range l.rows {
		if row%3 == 0 {
			l.thirds = append(l.thirds, copyOf(a))
		}
		ADDQ(l.apart, a)
	}
}

func (l *rowsOfA) at(row, step int) Mem {
	if row%3 == 0 {
		return at(l.thirds[row/3], step*floatBytes)
	}
	return Mem{Base: l.thirds[row/3], Index: l.apart, Scale: uint8(row % 3), Disp: step * floatBytes}
}

func (l *rowsOfA) advance(steps int) {
	for _, third := range l.thirds {
		ADDQ(Imm(uint64(steps*floatBytes)), third)
	}
}

// columnsOfA is an A with aRow 1.
type columnsOfA struct {
	rows int
	*walk
}

func (l *columnsOfA) start(a Register) {
	l.pointer = copyOf(a)
	ADDQ(Imm(uint64(l.rows*floatBytes)), a)
}

func (l *columnsOfA) at(row, step int) Mem { return l.after(step).Offset(row * floatBytes) }

// walk reaches four steps of some stride from one pointer.
type walk struct {
	pointer, stride, triple Register
}

func newWalk(stride Register) *walk {
	w := &walk{stride: stride, triple: GP64()}
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, w.triple)
	return w
}

func (w *walk) after(steps int) Mem {
	switch steps {
	case 0:
		return at(w.pointer, 0)
	case 3:
		return Mem{Base: w.pointer, Index: w.triple, Scale: 1}
	}
	return Mem{Base: w.pointer, Index: w.stride, Scale: uint8(steps)}
}

func (w *walk) advance(steps int) { LEAQ(w.after(steps), w.pointer) }

func (t *target) tiles(rows, vectors int, layout layoutOfA) {
	c, a, b := base("c"), base("a"), newWalk(inBytes(Param("bStride")))
	cStride, tiles := spilled(inBytes(Param("cStride"))), spilled(integer(Param("tiles")))
	sums := make([]Register, rows*vectors)
	eachSum := func(row Register, do func(sum Register, place Mem)) {
		for i, sum := range sums {
			if do(sum, at(row, i%vectors*t.vectorBytes())); (i+1)%vectors == 0 {
				ADDQ(cStride, row)
			}
		}
	}
	panel, span := t.streams()
	t.repeat(tiles, func() {
		t.ifAhead(func(ahead gotypes.Component) {
			lines := integer(Param("depth"))
			SHRQ(Imm(2), lines)
			span.take(ahead, lines)
		})
		fresh, started := t.label("fresh"), t.label("started")
		CMPB(address(Param("add")), Imm(0))
		JEQ(fresh)
		for i := range sums {
			sums[i] = t.vector()
		}
		eachSum(copyOf(c), func(sum Register, place Mem) { VMOVUPS(place, sum) })
		JMP(started)
		Label(string(fresh))
		for _, sum := range sums {
			VXORPS(sum, sum, sum)
		}
		Label(string(started))

		layout.start(a)
		b.pointer = base("b")
		t.unrolled(integer(Param("depth")), 1, func(steps int) {
			for step := range steps {
				t.addOuterProduct(sums, vectors, b.after(step), func(row int) Mem { return layout.at(row, step) })
			}
			layout.advance(steps)
			if b.advance(steps); steps > 1 {
				panel.fetch()
				span.fetch()
			}
		})
		eachSum(c, func(sum Register, place Mem) { VMOVUPS(sum, place) })
	})
}

func (t *target) addOuterProduct(sums []Register, vectors int, b Mem, a func(row int) Mem) {
	var right []Register
	for v := range vectors {
		right = append(right, t.load(b.Offset(v*t.vectorBytes())))
	}
	for row := range len(sums) / vectors {
		left := t.broadcast(a(row))
		for v := range vectors {
			VFMADD231PS(right[v], left, sums[row*vectors+v])
		}
	}
}

func (t *target) transpose() {
	const side = 4
	t.loop("transpose", "(to, from []float32, toStride, fromStride, blocks int)")
	to, from, toStride, fromStride := base("to"), base("from"), inBytes(Param("toStride")), inBytes(Param("fromStride"))
	// interleave merges rows 0 and 2, and 1 and 3. Twice over, that is the transpose.
	interleave := func(in []Register) (out []Register) {
		for i := range side / 2 {
			low, high := XMM(), XMM()
			VUNPCKLPS(in[i+side/2], in[i], low)
			VUNPCKHPS(in[i+side/2], in[i], high)
			out = append(out, low, high)
		}
		return out
	}
	t.repeat(integer(Param("blocks")), func() {
		row, block := copyOf(from), make([]Register, side)
		for i := range block {
			block[i] = XMM()
			VMOVUPS(at(row, 0), block[i])
			ADDQ(fromStride, row)
		}
		for _, column := range interleave(interleave(block)) {
			VMOVUPS(column, at(to, 0))
			ADDQ(toStride, to)
		}
		ADDQ(Imm(side*floatBytes), from)
	})
	finish()
}
