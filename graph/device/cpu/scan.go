package cpu

import (
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// scanChunk is the number of answers between two checkpoints of the memory. The
// gradient recomputes one chunk of one block of columns at a time, which stays in cache.
const scanChunk = 32

// scanVectors is the width of a full block of columns.
const scanVectors = 2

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
		weightsStride: weights.width, stride: s.out.stride, slots: slots, foldSlots: numeric.CeilDiv(slots, foldGroup) * foldGroup,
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
	return s.checkpoints[(window+answer/scanChunk)*s.size:][:s.size]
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
	for first := start; first < end; first += scanChunk {
		if s.checkpoints != nil && !s.fresh(window, first) {
			copy(s.checkpoint(window, first), memory)
		}
		for column := 0; column < s.in.stride; {
			vectors := s.blockVectors(column)
			s.scan[vectors-1](s.out.data[first*s.in.stride+column:], memory[column*s.in.slots:], &s.in, column, first, min(scanChunk, end-first))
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
	s.checkpoints = s.floats((s.most + s.out.most/scanChunk) * s.size)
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
	in, loops := &g.in, g.InstructionSet
	perStep := in.foldSlots * g.lanes
	var history, lanes []float32
	w.carve([]int{scanChunk * scanVectors * in.slots * g.lanes, scanChunk * perStep}, &history, &lanes)
	dMemory := g.dMemories[window*g.size:][:g.size]
	clear(dMemory)
	clear(lanes)

	start, end := g.span(window)
	for first := end - 1 - (end-1-start)%scanChunk; first >= start; first -= scanChunk {
		steps, checkpoint := min(scanChunk, end-first), g.checkpoint(window, first)
		for column := 0; column < in.stride; {
			vectors := g.blockVectors(column)
			block, size, at := column*in.slots, vectors*in.slots*g.lanes, first*in.stride+column
			copy(history, checkpoint[block:block+size])
			if steps > 1 {
				loops.replay[vectors-1](history[size:], history, in, column, first, steps-1)
			}
			loops.scanGradient[vectors-1](g.dOut.data[at:], g.dErase.data[at:], g.dAdd.data[at:], lanes, dMemory[block:], history, in, column, first, steps)
			column += vectors * g.lanes
		}
		for t := range steps {
			loops.foldLanes(g.dWeights.row(first + t)[:in.foldSlots], lanes[t*perStep:])
		}
	}
	if g.from[window] != device.NoSlot {
		clear(dMemory)
	}
}
