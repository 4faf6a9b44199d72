package cpu

import "github.com/knowtrace/knowtrace/internal/numeric"

// sparseVectors is the width of a full panel of a sparse product: enough sums of one row to keep the multipliers busy.
// For each row of A, its loop fetches sparsePanelLines lines of the next pass.
const sparseVectors, sparsePanelLines = 8, 8

// entries is the memory in which a worker lists the numbers of A that are not zero.
type entries struct {
	values        []float32
	index, starts []int32
}

// worthListing reports whether a product into so many padded columns gains from skipping zeros.
func (s *InstructionSet) worthListing(width int) bool { return width >= sparseVectors*s.lanes }

// widePanels cuts padded columns into like panels for sparseProduct.
func (s *InstructionSet) widePanels(width int) (panels []panel) {
	for first, left := 0, numeric.CeilDiv(width, sparseVectors*s.lanes); left > 0; left-- {
		panels = append(panels, panel{first, s.pad(numeric.CeilDiv(width-first, left))})
		first += panels[len(panels)-1].width
	}
	return panels
}

// sparseProduct is product for an A that is mostly zeros, and gives the same bits.
// A's rows lie aStride apart, and are padded with zeros to whole vectors.
func (s *InstructionSet) sparseProduct(c []float32, cStride, rows int, a []float32, aStride int, b right, panels []panel, add bool, e *entries, ahead *lookahead) {
	passes, depth := cutDepth(b.depth, panelFloats/sparseVectors, s.lanes)
	depth = s.pad(depth)
	room := rows*s.pad(b.depth) + s.lanes
	e.values, e.index, e.starts = atLeast(e.values, room), atLeast(e.index, room), atLeast(e.starts, passes*rows+1)
	for k, starts := 0, e.starts; k < b.depth; k, starts = k+depth, starts[rows:] {
		s.compress(e.values, e.index, starts[:rows+1], a[k:], aStride, s.pad(min(depth, b.depth-k)))
	}
	for i, p := range panels {
		for k, starts := 0, e.starts; k < b.depth; k, starts = k+depth, starts[rows:] {
			pass := b.pass(p, k, depth)
			if ahead != nil {
				ahead.setPanel(b.after(panels[i:], k, depth), sparsePanelLines*rows)
			}
			s.sparseRows[p.width/s.lanes-1](c[p.first:], pass.data, e.values, e.index, starts[:rows+1], cStride, pass.stride, add || k > 0, ahead)
		}
	}
}

// atLeast returns memory if it has n elements, or else new zeros.
func atLeast[T any](memory []T, n int) []T {
	if len(memory) < n {
		return make([]T, n)
	}
	return memory
}
