package cpu

import (
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// chunkSteps is the number of answers between two checkpoints of the memory. The gradient recomputes
// a few slots and one vector of columns of such a chunk at a time, which stay in the first-level cache.
const chunkSteps = 24

// scanSlots is the most slots that a loop takes at a time.
const scanSlots = 10

// scan goes through each window a chunk at a time; see scanChunk.
type scan struct {
	*Device
	*windows
	weights, erase, add *operand
	out, first, state   *matrix
	slots, stride, size int       // size is the floats in one memory
	groups              []int     // the slots of each loop
	initial             []float32 // first, in the loops' layout
	checkpoints         []float32 // nil unless there is a gradient
}

// Scan implements device.Kernels.
func (d *Device) Scan(args device.Scan) (device.Kernel, func(device.ScanGradients) device.Kernel) {
	s := &scan{Device: d, windows: windowsOf(args.Windows), out: d.view(args.Out), first: d.view(args.First), state: d.view(args.State)}
	s.weights, s.erase, s.add = d.operand(args.Weights, s.out.most), d.operand(args.Erase, s.out.most), d.operand(args.Add, s.out.most)
	s.slots, s.stride, s.size = s.first.most, s.out.stride, s.first.most*s.out.stride
	for left, groups := s.slots, numeric.CeilDiv(s.slots, scanSlots); groups > 0; groups-- {
		count := numeric.CeilDiv(left, groups)
		s.groups, left = append(s.groups, count), left-count
	}
	s.initial = d.floats(s.size)
	d.count(max(s.slots, s.most))
	forward := d.byWindows(s.windows, s.forward)
	return d.kernel(func() {
		s.gather(s.initial, s.first.data)
		forward()
	}), s.bindGradient
}

// gather changes a memory from a row per slot to the loops' layout.
func (s *scan) gather(memory, rows []float32) {
	for column := 0; column < s.stride; column += s.lanes {
		s.setRows(memory[column*s.slots:], rows[column:], s.counting[:s.slots], s.lanes, s.stride, s.lanes, 1)
	}
}

// scatter is the inverse of gather.
func (s *scan) scatter(rows, memory []float32) {
	for column := 0; column < s.stride; column += s.lanes {
		s.setRows(rows[column:], memory[column*s.slots:], s.counting[:s.slots], s.stride, s.lanes, s.lanes, 1)
	}
}

// checkpoint returns the memory before an answer that starts a chunk. No two such answers share a place.
func (s *scan) checkpoint(window, answer int) []float32 {
	if s.from[window] == device.NoSlot && answer == int(s.offsets[window]) {
		return s.initial
	}
	return s.checkpoints[(window+answer/chunkSteps)*s.size:][:s.size]
}

// chunk returns the worker's chunk, set to some answers.
func (s *scan) chunk(first, end int, w *worker) *scanChunk {
	c := &w.chunk
	c.weights, c.erase, c.add, c.stride, c.slots, c.steps = s.weights.data, s.erase.data, s.add.data, s.stride, s.slots, c.steps[:0]
	for a := first; a < end; a++ {
		c.steps = append(c.steps, scanStep{int(s.weights.index[a]) * s.weights.width, int(s.erase.index[a]) * s.stride, int(s.add.index[a]) * s.stride})
	}
	return c
}

func (s *scan) forward(window int, w *worker) {
	var own []float32
	w.carve([]int{s.size}, &own)
	start, end := s.span(window)
	before := func(answer int) []float32 {
		if s.checkpoints == nil || answer >= end {
			return own
		}
		return s.checkpoint(window, answer)
	}
	memory := s.initial
	if slot := int(s.from[window]); slot != device.NoSlot {
		memory = before(start)
		s.gather(memory, s.state.data[slot*s.size:])
	}
	for first := start; first < end; first += chunkSteps {
		c, slot := s.chunk(first, min(first+chunkSteps, end), w), 0
		c.out, c.before, c.after = s.out.data[first*s.stride:], memory, before(first+chunkSteps)
		for _, count := range s.groups {
			s.scan[count-1](c, slot)
			slot += count
		}
		memory = c.after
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
	sum := s.byRows(extent{most: s.slots}, s.most*s.stride, func(first, end int) {
		part := total[first*s.stride : end*s.stride]
		clear(part)
		s.addRows(part, g.dMemories[first*s.stride:], s.counting[:s.live()], 0, s.size, len(part), 1)
	})
	return s.kernel(func() {
		backward()
		sum()
		s.scatter(dFirst.data, total)
	})
}

func (g *scanGradient) backward(window int, w *worker) {
	var history, dWeights, folded []float32
	most, dMemory := roundUp(chunkSteps*scanSlots, foldGroup), g.dMemories[window*g.size:][:g.size]
	w.carve([]int{most * g.lanes, most * g.lanes, most}, &history, &dWeights, &folded)
	clear(dMemory)
	clear(dWeights)

	start, end := g.span(window)
	for first := end - 1 - (end-1-start)%chunkSteps; first >= start; first, end = first-chunkSteps, first {
		c, slot := g.chunk(first, end, w), 0
		c.before, c.dMemory, c.history, c.dWeights = g.checkpoint(window, first), dMemory, history, dWeights
		c.dOut, c.dErase, c.dAdd = g.dOut.rows(first, end), g.dErase.rows(first, end), g.dAdd.rows(first, end)
		for _, count := range g.groups {
			g.scanGradient[count-1](c, slot)
			g.foldLanes(folded[:roundUp(len(c.steps)*count, foldGroup)], dWeights)
			for t := range c.steps {
				copy(g.dWeights.row(first + t)[slot:], folded[t*count:][:count])
			}
			slot += count
		}
	}
	if g.from[window] != device.NoSlot {
		clear(dMemory)
	}
}
