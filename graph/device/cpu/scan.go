package cpu

import (
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// chunkSteps is the number of answers between two checkpoints of the memory. The gradient recomputes
// a few slots and one vector of columns of such a chunk at a time, which stay in the first-level cache.
const chunkSteps = 24

// scanVectors is the width of a full block of columns, and scanSlots the most slots that the gradient takes at a time.
const scanVectors, scanSlots = 2, 10

// scan keeps each window's memory in the first-level cache, as [vector][slot][lane].
// Its loops are bound by arithmetic, not by loads and stores, so one loop serves any number of slots.
type scan struct {
	*Device
	*windows
	in                scanInputs
	out, first, state *matrix
	size              int       // floats in one memory
	initial           []float32 // first, in the loops' layout
	checkpoints       []float32 // nil unless there is a gradient
}

// Scan implements device.Kernels.
func (d *Device) Scan(args device.Scan) (device.Kernel, func(device.ScanGradients) device.Kernel) {
	s := &scan{Device: d, windows: windowsOf(args.Windows), out: d.view(args.Out), first: d.view(args.First), state: d.view(args.State)}
	weights, erase, add := d.operand(args.Weights, s.out.most), d.operand(args.Erase, s.out.most), d.operand(args.Add, s.out.most)
	slots := s.first.most
	s.in = scanInputs{
		weights: weights.data, erase: erase.data, add: add.data,
		weightsRows: weights.index, eraseRows: erase.index, addRows: add.index,
		weightsStride: weights.width, stride: s.out.stride, slots: slots,
	}
	s.size = slots * s.out.stride
	s.initial = d.floats(s.size)
	d.count(max(slots, s.most))
	forward := d.byWindows(s.windows, s.forward)
	return d.kernel(func() {
		s.gather(s.initial, s.first.data)
		forward()
	}), s.bindGradient
}

// gather changes a memory from a row per slot to the loops' layout.
func (s *scan) gather(memory, rows []float32) {
	for column := 0; column < s.in.stride; column += s.lanes {
		s.setRows(memory[column*s.in.slots:], rows[column:], s.counting[:s.in.slots], s.lanes, s.in.stride, s.lanes, 1)
	}
}

// scatter is the inverse of gather.
func (s *scan) scatter(rows, memory []float32) {
	for column := 0; column < s.in.stride; column += s.lanes {
		s.setRows(rows[column:], memory[column*s.in.slots:], s.counting[:s.in.slots], s.in.stride, s.lanes, s.lanes, 1)
	}
}

// checkpoint returns the memory before an answer that starts a chunk. No two such answers share a place.
func (s *scan) checkpoint(window, answer int) []float32 {
	if s.fresh(window, answer) {
		return s.initial
	}
	return s.checkpoints[(window+answer/chunkSteps)*s.size:][:s.size]
}

func (s *scan) fresh(window, answer int) bool {
	return s.from[window] == device.NoSlot && answer == int(s.offsets[window])
}

// blockVectors returns the width of the block at a column.
func (s *scan) blockVectors(column int) int {
	if column+scanVectors*s.lanes > s.in.stride {
		return 1
	}
	return scanVectors
}

func (s *scan) forward(window int, w *worker) {
	var memory []float32
	w.carve([]int{s.size}, &memory)
	if slot := int(s.from[window]); slot == device.NoSlot {
		copy(memory, s.initial)
	} else {
		s.gather(memory, s.state.data[slot*s.size:])
	}
	start, end := s.span(window)
	for first := start; first < end; first += chunkSteps {
		var checkpoint []float32
		if s.checkpoints != nil && !s.fresh(window, first) {
			checkpoint = s.checkpoint(window, first)
		}
		for column := 0; column < s.in.stride; {
			vectors := s.blockVectors(column)
			if block, size := column*s.in.slots, vectors*s.lanes*s.in.slots; checkpoint != nil {
				copy(checkpoint[block:][:size], memory[block:])
				s.prefetchRows(checkpoint[block+size:], s.counting[:1], 0, size)
			}
			s.scan[vectors-1](s.out.data[first*s.in.stride+column:], memory[column*s.in.slots:], &s.in, column, first, min(chunkSteps, end-first))
			column += vectors * s.lanes
		}
	}
	if slot := int(s.to[window]); slot != device.NoSlot {
		s.scatter(s.state.data[slot*s.size:], memory)
	}
}

type scanGradient struct {
	*scan
	dOut, dWeights, dErase, dAdd *matrix
	dMemories                    []float32 // one for each window
}

func (s *scan) bindGradient(args device.ScanGradients) device.Kernel {
	s.checkpoints = s.floats((s.most + s.out.most/chunkSteps) * s.size)
	g := &scanGradient{s, s.view(args.Out), s.view(args.Weights), s.view(args.Erase), s.view(args.Add), s.floats(s.most * s.size)}
	backward, dFirst, total := s.byWindows(s.windows, g.backward), s.view(args.First), s.floats(s.size)
	sum := s.byRows(extent{most: s.in.slots}, s.most*s.in.stride, func(first, end int) {
		part := total[first*s.in.stride : end*s.in.stride]
		clear(part)
		s.addRows(part, g.dMemories[first*s.in.stride:], s.counting[:s.live()], 0, s.size, len(part), 1)
	})
	return s.kernel(func() {
		backward()
		sum()
		s.scatter(dFirst.data, total)
	})
}

func (g *scanGradient) backward(window int, w *worker) {
	in, c := &g.in, &w.chunk
	*c = scanChunk{
		weights: in.weights, erase: in.erase, add: in.add, steps: c.steps,
		dMemory: g.dMemories[window*g.size:][:g.size], stride: in.stride, slots: in.slots,
	}
	var folded []float32
	most := roundUp(chunkSteps*scanSlots, foldGroup)
	w.carve([]int{most * g.lanes, most * g.lanes, most}, &c.history, &c.dWeights, &folded)
	clear(c.dMemory)
	clear(c.dWeights)

	start, end := g.span(window)
	for first := end - 1 - (end-1-start)%chunkSteps; first >= start; first, end = first-chunkSteps, first {
		c.checkpoint, c.steps = g.checkpoint(window, first), c.steps[:0]
		c.dOut, c.dErase, c.dAdd = g.dOut.rows(first, end), g.dErase.rows(first, end), g.dAdd.rows(first, end)
		for a := first; a < end; a++ {
			c.steps = append(c.steps, scanStep{int(in.weightsRows[a]) * in.weightsStride, int(in.eraseRows[a]) * in.stride, int(in.addRows[a]) * in.stride})
		}
		for slot, groups := 0, numeric.CeilDiv(in.slots, scanSlots); groups > 0; groups-- {
			count := numeric.CeilDiv(in.slots-slot, groups)
			g.scanGradient[count-1](c, slot)
			g.foldLanes(folded[:roundUp(len(c.steps)*count, foldGroup)], c.dWeights)
			for t := range c.steps {
				copy(g.dWeights.row(first + t)[slot:], folded[t*count:][:count])
			}
			slot += count
		}
	}
	if g.from[window] != device.NoSlot {
		clear(c.dMemory)
	}
}
