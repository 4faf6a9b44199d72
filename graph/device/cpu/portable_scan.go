package cpu

import "slices"

// scanInputs is what the forward loops of a scan read.
type scanInputs struct {
	weights, erase, add             []float32
	weightsRows, eraseRows, addRows []int32
	weightsStride, stride           int
	slots                           int
}

func (in *scanInputs) at(answer, column int) (weights, erase, add []float32) {
	return in.weights[int(in.weightsRows[answer])*in.weightsStride:][:in.slots],
		in.erase[int(in.eraseRows[answer])*in.stride+column:],
		in.add[int(in.addRows[answer])*in.stride+column:]
}

// scanBlock is the loop over a block of columns of the memory, which lies as [vector][slot][lane].
// It covers answers first to first+steps-1, and out starts at that answer and that column.
type scanBlock struct {
	vectors, lanes int
}

// scan reads and writes the memory in place.
func (b scanBlock) scan(out, memory []float32, in *scanInputs, column, first, steps int) {
	for t := range steps {
		weights, erase, add := in.at(first+t, column)
		for c := 0; c < b.vectors*b.lanes; c += 4 {
			e, a, place := [4]float32(erase[c:]), [4]float32(add[c:]), b.place(c, in)
			var r0, r1, r2, r3 float32
			for _, w := range weights {
				m := memory[place : place+4 : place+4]
				r0, r1, r2, r3 = r0+w*m[0], r1+w*m[1], r2+w*m[2], r3+w*m[3]
				m[0] += w * (a[0] - e[0]*m[0])
				m[1] += w * (a[1] - e[1]*m[1])
				m[2] += w * (a[2] - e[2]*m[2])
				m[3] += w * (a[3] - e[3]*m[3])
				place += b.lanes
			}
			*(*[4]float32)(out[t*in.stride+c:]) = [4]float32{r0, r1, r2, r3}
		}
	}
}

// place is where column c of the first slot lies.
func (b scanBlock) place(c int, in *scanInputs) int { return c/b.lanes*in.slots*b.lanes + c%b.lanes }

// scanChunk is a run of answers, for the gradient. Matrices with a row per answer start at the first of them.
type scanChunk struct {
	weights, erase, add []float32
	steps               []scanStep
	dOut, dErase, dAdd  []float32
	checkpoint, dMemory []float32 // the memory before the first step, and the gradient of that after the last
	history             []float32 // room for a vector for each step and each slot of a loop
	dWeights            []float32 // [step][slot of a loop][lane]
	stride, slots       int
}

// scanStep says where an answer's rows start.
type scanStep struct {
	weights, erase, add int
}

// slotGroup is the loop over count slots of a memory.
type slotGroup struct {
	count, lanes int
}

// gradient computes the memory before each step again, and then goes back through the steps. It moves dMemory to before
// the first, and adds to dWeights. It adds to dErase and dAdd too, unless it starts at slot 0: then it sets them.
func (s slotGroup) gradient(c *scanChunk, slot int) {
	for column := range c.stride {
		lane := column % s.lanes
		var memory, dMemory [scanSlots]float32
		place := (column-lane)*c.slots + slot*s.lanes + lane
		for i := range s.count {
			memory[i], dMemory[i] = c.checkpoint[place+i*s.lanes], c.dMemory[place+i*s.lanes]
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
