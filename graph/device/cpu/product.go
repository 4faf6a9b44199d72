package cpu

import "github.com/knowtrace/knowtrace/internal/numeric"

// panelVectors is the width of a full panel: the columns of B that one tile covers.
const panelVectors = 3

// panel is a range of columns of B and C.
type panel struct {
	first, width int
}

// panels cuts padded columns into panels. Two of two vectors beat one of three and one of one.
func (s *InstructionSet) panels(width int) []panel {
	var panels []panel
	for first := 0; first < width; {
		vectors := (width - first) / s.lanes
		if vectors == panelVectors+1 {
			vectors = panelVectors - 1
		}
		panels = append(panels, panel{first, min(vectors, panelVectors) * s.lanes})
		first += panels[len(panels)-1].width
	}
	return panels
}

// left is the operand A of a product: element (i, k) is data[i*row + k*step].
type left struct {
	data      []float32
	row, step int
}

// right is the operand B. A stride of 0 means that it is packed: each panel lies
// row after row, from first*depth on, so that a tile reads memory in order.
type right struct {
	data          []float32
	stride, depth int
}

// product sets, or adds to, some panels of rows rows of c. Each element is summed
// in order of k whatever the blocking, so a row's result does not depend on the others.
func (s *InstructionSet) product(c []float32, cStride, rows int, a left, b right, panels []panel, add bool) {
	if rows == 0 {
		return
	}
	// As much of a panel as stays in the first-level cache while A streams past it.
	const panelFloats = 5 << 10
	blocks := numeric.CeilDiv(b.depth, panelFloats/(panelVectors*s.lanes))
	depth := numeric.CeilDiv(b.depth, blocks)
	for k := 0; k < b.depth; k += depth {
		for _, p := range panels {
			from, stride := p.first, b.stride
			if stride == 0 {
				from, stride = p.first*b.depth, p.width
			}
			s.panelProduct(c[p.first:], cStride, rows, left{a.data[k*a.step:], a.row, a.step},
				right{b.data[from+k*stride:], stride, min(depth, b.depth-k)}, p.width/s.lanes, add || k > 0)
		}
	}
}

// panelProduct is product for one panel of so many vectors, in one pass over the depth.
func (s *InstructionSet) panelProduct(c []float32, cStride, rows int, a left, b right, vectors int, add bool) {
	loops := s.tiles[vectors-1]
	tiles := int(uint32(rows) / uint32(len(loops)))
	if tiles > 0 {
		loops[len(loops)-1](c, a.data, b.data, cStride, a.row, a.step, b.stride, b.depth, tiles, add)
	}
	if done := tiles * len(loops); done < rows {
		loops[rows-done-1](c[done*cStride:], a.data[done*a.row:], b.data, cStride, a.row, a.step, b.stride, b.depth, 1, add)
	}
}

// packing is a matrix of weights, or its transpose, packed anew each time the weights may have changed.
type packing struct {
	*Device
	weights    *matrix
	transposed bool
	packed     right
	panels     []panel
	part       task
}

func (d *Device) newPacking(weights *matrix, transposed bool) *packing {
	depth, width := weights.most, weights.stride
	if transposed {
		depth, width = weights.cols, d.pad(weights.most)
	}
	p := &packing{Device: d, weights: weights, transposed: transposed, packed: right{depth: depth}, panels: d.panels(width)}
	d.count(depth)
	p.part = func(part int, _ *worker) { p.pack(p.panels[part]) }
	return p
}

// refresh returns the operand for a product with rows rows. Few rows do not repay packing.
func (p *packing) refresh(rows int) right {
	const worthPacking = 48
	if !p.transposed && rows < worthPacking {
		return right{p.weights.data, p.weights.stride, p.packed.depth}
	}
	if p.packed.data == nil {
		last := p.panels[len(p.panels)-1]
		p.packed.data = aligned(p.packed.depth*(last.first+last.width), cacheLine)
	}
	p.pool.run(len(p.panels), p.part)
	return p.packed
}

func (p *packing) pack(panel panel) {
	w, depth := p.weights, p.packed.depth
	to := p.packed.data[panel.first*depth:][:panel.width*depth]
	if !p.transposed {
		p.setRows(to, w.data[panel.first:], p.counting[:depth], panel.width, w.stride, panel.width, 1)
		return
	}
	rows := min(panel.width, w.most-panel.first)
	for r := 0; r < rows; r += transposeSide {
		done := 0
		if r+transposeSide <= rows && depth >= transposeSide {
			p.transpose(to[r:], w.data[(panel.first+r)*w.stride:], panel.width, w.stride, depth/transposeSide)
			done = depth - depth%transposeSide
		}
		for edge := r; edge < min(r+transposeSide, rows); edge++ {
			for k, x := range w.row(panel.first + edge)[done:depth] {
				to[(done+k)*panel.width+edge] = x
			}
		}
	}
}
