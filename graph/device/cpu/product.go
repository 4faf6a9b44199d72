package cpu

import "github.com/knowtrace/knowtrace/internal/numeric"

// panelVectors is the width of a full panel: the columns of B that one tile covers.
const panelVectors = 3

// panelFloats is as much of a panel as stays in the first-level cache while A streams past it.
const panelFloats = 6 << 10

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

// left is the operand A of a product: element (i, k) is data[i*row + k*step]. One of the two is 1.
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

// pass returns up to depth rows of a panel, from row k on.
func (b right) pass(p panel, k, depth int) right {
	from, stride := p.first, b.stride
	if stride == 0 {
		from, stride = p.first*b.depth, p.width
	}
	return right{b.data[from+k*stride:], stride, min(depth, b.depth-k)}
}

// after returns the memory of the pass after that of the first panel from row k. It is empty if there is none, or B is not packed.
func (b right) after(panels []panel, k, depth int) []float32 {
	if k += depth; k >= b.depth {
		k, panels = 0, panels[1:]
	}
	if b.stride != 0 || len(panels) == 0 {
		return b.data[:0]
	}
	next := b.pass(panels[0], k, depth)
	return next.data[:next.depth*next.stride]
}

// product sets, or adds to, some panels of rows rows of c. Each element is summed in order of k whatever
// the blocking, so a row's result does not depend on the others. Meanwhile it fetches ahead, which may be nil.
func (s *InstructionSet) product(c []float32, cStride, rows int, a left, b right, panels []panel, add bool, ahead *lookahead) {
	if rows == 0 {
		return
	}
	_, depth := cutDepth(b.depth, panelFloats/panelVectors, s.lanes)
	for i, p := range panels {
		vectors := p.width / s.lanes
		for k := 0; k < b.depth; k += depth {
			if ahead != nil {
				ahead.setPanel(b.after(panels[i:], k, depth), rows*depth/(4*len(s.tiles[vectors-1])))
			}
			s.panelProduct(c[p.first:], cStride, rows, left{a.data[k*a.step:], a.row, a.step}, b.pass(p, k, depth), vectors, add || k > 0, ahead)
		}
	}
}

// cutDepth cuts the depth of B into like passes, in which a vector's columns have at most so many floats.
func cutDepth(depth, floats, lanes int) (passes, each int) {
	if depth*lanes <= floats {
		return 1, depth // and no time goes into dividing
	}
	passes = numeric.CeilDiv(depth*lanes, floats)
	return passes, numeric.CeilDiv(depth, passes)
}

// panelProduct is product for one panel of so many vectors, in one pass over the depth.
func (s *InstructionSet) panelProduct(c []float32, cStride, rows int, a left, b right, vectors int, add bool, ahead *lookahead) {
	loops := s.tiles[vectors-1]
	tiles := int(uint32(rows) / uint32(len(loops)))
	if tiles > 0 {
		loops[len(loops)-1](c, a.data, b.data, cStride, a.row, a.step, b.stride, b.depth, tiles, add, ahead)
	}
	if done := tiles * len(loops); done < rows {
		loops[rows-done-1](c[done*cStride:], a.data[done*a.row:], b.data, cStride, a.row, a.step, b.stride, b.depth, 1, add, nil)
	}
}
