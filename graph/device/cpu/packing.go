package cpu

// packing is a matrix of weights, or its transpose, packed anew each time the weights may have changed.
type packing struct {
	*Device
	weights    *matrix
	transposed bool
	packed     right
	panels     []panel
	part       task
}

// newPacking takes the function that cuts columns into panels.
func (d *Device) newPacking(weights *matrix, transposed bool, cut func(width int) []panel) *packing {
	depth, width := weights.most, weights.stride
	if transposed {
		depth, width = weights.cols, d.pad(weights.most)
	}
	p := &packing{Device: d, weights: weights, transposed: transposed, packed: right{depth: depth}, panels: cut(width)}
	d.count(depth)
	p.part = p.pack
	return p
}

// needed reports whether a product with so many rows reads the packed form. Few rows do not repay packing.
func (p *packing) needed(rows int) bool {
	const worthPacking = 48
	needed := p.transposed || rows >= worthPacking
	if needed && p.packed.data == nil {
		last := p.panels[len(p.panels)-1]
		p.packed.data = aligned(p.packed.depth*(last.first+last.width), cacheLine)
	}
	return needed
}

// operand returns B for a product with so many rows.
func (p *packing) operand(rows int) right {
	if !p.needed(rows) {
		return right{p.weights.data, p.weights.stride, p.packed.depth}
	}
	return p.packed
}

// refresh is operand, after packing if that is needed.
func (p *packing) refresh(rows int) right {
	if p.needed(rows) {
		p.pool.run(len(p.panels), p.part)
	}
	return p.operand(rows)
}

func (p *packing) pack(part int, _ *worker) {
	w, depth, panel := p.weights, p.packed.depth, p.panels[part]
	to := p.packed.data[panel.first*depth:][:panel.width*depth]
	if p.transposed {
		p.transposeRows(to, w.data[panel.first*w.stride:], panel.width, w.stride, min(panel.width, w.most-panel.first), depth)
	} else {
		p.setRows(to, w.data[panel.first:], p.counting[:depth], panel.width, w.stride, panel.width, 1)
	}
}

// transposeRows copies any number of rows and columns of from to as many columns and rows of to.
func (s *InstructionSet) transposeRows(to, from []float32, toStride, fromStride, rows, cols int) {
	// A strip of columns at a time, whose lines of to stay in the first-level cache until they are full.
	const strip = 64
	for ; cols > strip; cols -= strip {
		s.transposeRows(to, from, toStride, fromStride, rows, strip)
		to, from = to[strip*toStride:], from[strip:]
	}
	for r := 0; r < rows; r += transposeSide {
		done := 0
		if r+transposeSide <= rows && cols >= transposeSide {
			s.transpose(to[r:], from[r*fromStride:], toStride, fromStride, cols/transposeSide)
			done = cols - cols%transposeSide
		}
		for edge := r; edge < min(r+transposeSide, rows) && done < cols; edge++ {
			for k, x := range from[edge*fromStride:][done:cols] {
				to[(done+k)*toStride+edge] = x
			}
		}
	}
}
