package cpu

import "slices"

// scanChunk is a run of answers. Matrices with a row per answer start at the first of them, and a memory lies as [vector][slot][lane].
type scanChunk struct {
	weights, erase, add []float32
	steps               []scanStep
	before              []float32 // the memory before the first step
	stride, slots       int

	out, after []float32 // only forward; after may be before

	// Only for the gradient.
	dOut, dErase, dAdd []float32
	dMemory            []float32 // of the memory after the last step
	history            []float32 // room for a vector for each step and each slot of a loop
	dWeights           []float32 // [step][slot of a loop][lane]
}

// scanStep says where an answer's rows start.
type scanStep struct {
	weights, erase, add int
}

// slotGroup is the loop over count slots of a memory.
type slotGroup struct {
	count, lanes int
}

// scan reads and writes the memory. It adds to out, unless it starts at slot 0: then it sets it.
func (s slotGroup) scan(c *scanChunk, slot int) {
	for column := 0; column < c.stride; column += 4 {
		var memory [scanSlots][4]float32
		for i := range s.count {
			memory[i] = [4]float32(c.before[s.place(c, slot+i, column):])
		}
		for t, step := range c.steps {
			e, a, out := [4]float32(c.erase[step.erase+column:]), [4]float32(c.add[step.add+column:]), (*[4]float32)(c.out[t*c.stride+column:])
			var r0, r1, r2, r3 float32
			if slot > 0 {
				r0, r1, r2, r3 = out[0], out[1], out[2], out[3]
			}
			for i, w := range c.weights[step.weights+slot:][:s.count] {
				m := &memory[i]
				r0, r1, r2, r3 = r0+w*m[0], r1+w*m[1], r2+w*m[2], r3+w*m[3]
				m[0] += w * (a[0] - e[0]*m[0])
				m[1] += w * (a[1] - e[1]*m[1])
				m[2] += w * (a[2] - e[2]*m[2])
				m[3] += w * (a[3] - e[3]*m[3])
			}
			*out = [4]float32{r0, r1, r2, r3}
		}
		for i := range s.count {
			*(*[4]float32)(c.after[s.place(c, slot+i, column):]) = memory[i]
		}
	}
}

// place is where a cell lies in a memory.
func (s slotGroup) place(c *scanChunk, slot, column int) int {
	lane := column & (s.lanes - 1)
	return (column-lane)*c.slots + slot*s.lanes + lane
}

// gradient computes the memory before each step again, and then goes back through the steps. It moves dMemory to before
// the first, and adds to dWeights. It adds to dErase and dAdd too, unless it starts at slot 0: then it sets them.
func (s slotGroup) gradient(c *scanChunk, slot int) {
	for column := range c.stride {
		var memory, dMemory [scanSlots]float32
		place, lane := s.place(c, slot, column), column%s.lanes
		for i := range s.count {
			memory[i], dMemory[i] = c.before[place+i*s.lanes], c.dMemory[place+i*s.lanes]
		}
		for t, step := range c.steps {
			e, a, history := c.erase[step.erase+column], c.add[step.add+column], c.history[t*s.count:][:s.count]
			for i, w := range c.weights[step.weights+slot:][:s.count] {
				history[i] = memory[i]
				memory[i] += w * (a - e*memory[i])
			}
		}
		for t, step := range slices.Backward(c.steps) {
			at := t*c.stride + column
			e, a, dRead := c.erase[step.erase+column], c.add[step.add+column], c.dOut[at]
			history, sums := c.history[t*s.count:][:s.count], c.dWeights[t*s.count*s.lanes+lane:]
			var de, da float32
			if slot > 0 {
				de, da = c.dErase[at], c.dAdd[at]
			}
			for i, w := range c.weights[step.weights+slot:][:s.count] {
				m, g := history[i], dMemory[i]
				through := dRead - g*e
				sums[i*s.lanes] += g*a + m*through
				da += w * g
				de -= w * g * m
				dMemory[i] = g + w*through
			}
			c.dErase[at], c.dAdd[at] = de, da
		}
		for i := range s.count {
			c.dMemory[place+i*s.lanes] = dMemory[i]
		}
	}
}

// foldGroup divides the length of the sums that fold takes.
const foldGroup = 4

// fold sets each sum to the total of one vector, and clears the vectors.
func (s slotGroup) fold(sums, vectors []float32) {
	for i := range sums {
		sums[i] = 0
		for _, x := range vectors[i*s.lanes:][:s.lanes] {
			sums[i] += x
		}
	}
	clear(vectors[:len(sums)*s.lanes])
}
