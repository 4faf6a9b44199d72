package cpu

import "slices"

// fetch is the rows that a block has of a whole matrix, or that the next block has.
type fetch struct {
	*matrix
	next bool
}

// planFetches has each whole matrix fetched by the last product before its first use that has the time.
func (c *chain) planFetches() {
	const costOfFetch = 6 // a product of this cost fetches one float
	var products []*run
	var spare []int // floats of a row that each could still fetch
	for i := range c.runs {
		if s := c.runs[i].stages[0]; s.isProduct {
			products, spare = append(products, &c.runs[i]), append(spare, s.cost/costOfFetch)
		}
	}
	var seen []uintptr
	before := 0 // products before the stage
	for _, s := range c.stages {
		for _, m := range s.touches {
			if m.passing != nil || slices.Contains(seen, addressOf(m.data)) {
				continue
			}
			seen = append(seen, addressOf(m.data))
			for back := 1; back <= len(products); back++ {
				if p := (before - back + len(products)) % len(products); spare[p] > 0 {
					products[p].fetches, spare[p] = append(products[p].fetches, fetch{m, back > before}), spare[p]-m.stride
					break
				}
			}
		}
		if s.isProduct {
			before++
		}
	}
}
