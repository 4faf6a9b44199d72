package cpu

import (
	"math/bits"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// stage is a kernel that takes its rows a block at a time. Outside of Chain, it is a chain by itself.
type stage struct {
	rows    extent
	cost    int       // of a row, in floats that a simple loop would handle in that time
	touches []*matrix // of which it reads or writes the block's rows
	do      func(*block)

	isProduct bool
	weights   *packing // or nil
	total     *total   // or nil
}

// chain takes each block of rows through all its stages, so that they find it in cache.
type chain struct {
	*Device
	rows    extent
	stages  []stage
	passing int // floats in a row of all passing matrices

	runs         []run
	cost, height int // of a row, and the most rows in a block
	weights      []*packing
	totals       []*total
	parts        int // in this run
}

// run is a product, or the stages between two. Those take a block in smaller pieces, which stay in the first-level cache.
type run struct {
	stages  []stage
	height  int
	fetches []fetch // what a product asks for meanwhile
}

// passingBuffer is columns of the scratch memory of each worker.
type passingBuffer struct {
	first int // floats in a row of the passing matrices before it
}

func (*passingBuffer) Bytes() int { return 0 }

const (
	rowUnit         = 12                        // blocks are cut at multiples of the heights of the wide tiles
	lowest, tallest = 4 * rowUnit, 10 * rowUnit // of a full block
	blockFloats     = 48 << 10                  // floats in a block of all passing matrices, which share the second-level cache with the weights
	pieceFloats     = 1536                      // in a piece of one matrix
	mostParts       = 32                        // of a chain with totals
)

// block is the rows that a worker has in hand.
type block struct {
	first, end  int
	top, height int // the first row of the passing matrices, and their rows
	part        int
	starts      int // the part's first row
	passing     []float32
	scales      [tallest]float32 // for a stage's own use
	ahead       *lookahead       // nil if the rows are too few to gain from it
	worker      *worker
}

func (b *block) count() int { return b.end - b.first }

// of returns the block's rows of a matrix.
func (b *block) of(m *matrix) []float32 {
	if m.passing == nil {
		return m.rows(b.first, b.end)
	}
	return b.passing[m.passing.first*b.height+(b.first-b.top)*m.stride:][:b.count()*m.stride]
}

// pick returns a table, and for each of the block's rows its row of that.
func (b *block) pick(o *operand) (table []float32, index []int32) {
	if o.plain != nil {
		return b.of(o.plain), o.index[:b.count()]
	}
	return o.data, o.index[b.first:b.end]
}

func plainOf(operands ...*operand) (tables []*matrix) {
	for _, o := range operands {
		if o.plain != nil {
			tables = append(tables, o.plain)
		}
	}
	return tables
}

// Chain implements device.Chainer.
func (d *Device) Chain(rows device.Extent, bind func(passing func(cols int) device.Matrix)) device.Kernel {
	c := &chain{Device: d, rows: extentOf(rows)}
	d.open = c
	bind(func(cols int) device.Matrix {
		buffer := &passingBuffer{c.passing}
		c.passing += d.pad(cols)
		return device.Matrix{Buffer: buffer, Rows: rows, Cols: cols}
	})
	d.open = nil
	return c.bind()
}

func (d *Device) stage(s stage) device.Kernel {
	if d.open == nil {
		return (&chain{Device: d, rows: s.rows, stages: []stage{s}}).bind()
	}
	d.open.stages = append(d.open.stages, s)
	return nil
}

// rowStage binds a stage that fills out, in about so many passes over a row.
func (d *Device) rowStage(out *matrix, passes int, reads []*matrix, do func(*block)) device.Kernel {
	return d.stage(stage{rows: out.extent, cost: passes * out.stride, touches: append(reads, out), do: do})
}

func (c *chain) bind() device.Kernel {
	for _, s := range c.stages {
		if len(c.runs) == 0 || s.isProduct || c.runs[len(c.runs)-1].stages[0].isProduct {
			c.runs = append(c.runs, run{height: tallest})
		}
		r := &c.runs[len(c.runs)-1]
		r.stages, c.cost = append(r.stages, s), c.cost+s.cost
		for _, m := range s.touches {
			if !s.isProduct {
				r.height = min(r.height, max(pieceFloats/m.stride, 1))
			}
		}
		if s.weights != nil {
			c.weights = append(c.weights, s.weights)
		}
		if s.total != nil {
			c.totals = append(c.totals, s.total)
		}
	}
	c.height = min(max(blockFloats/max(c.passing, 1), lowest), tallest) / rowUnit * rowUnit
	c.planFetches()
	part, jobs := task(c.doPart), c.newJobs()
	return c.kernel(func() {
		c.cut()
		for _, p := range c.weights {
			if p.needed(c.rows.live()) {
				jobs.add(len(p.panels), p.part)
			}
		}
		jobs.run()
		c.pool.run(c.parts, part)
		for _, t := range c.totals {
			t.parts = c.parts
			jobs.add(t.pieces, t.add)
		}
		jobs.run()
	})
}

// cut sets the number of parts. Totals are summed part by part, so with them it follows from the shapes alone.
func (c *chain) cut() {
	const grain = 1 << 14 // the cost of a few microseconds
	rows, threads := c.rows.live(), c.pool.threads
	blocks := numeric.CeilDiv(rows, c.height)
	if c.totals == nil {
		c.parts = roundUp(blocks, threads)
	} else {
		// A power of two suits the usual numbers of threads: the one nearest to the blocks, but enough for sixteen.
		c.parts = min(1<<bits.Len(uint(max(blocks*3/4, min(rows/rowUnit, mostParts/2), 4)-1)), mostParts)
	}
	c.parts = min(c.parts, numeric.CeilDiv(rows, rowUnit), numeric.CeilDiv(rows*c.cost, grain))
}

// edge returns where one of so many like shares of some rows starts.
func edge(share, shares, rows int) int {
	return min(numeric.CeilDiv(rows, rowUnit)*share/shares*rowUnit, rows)
}

func (c *chain) doPart(part int, w *worker) {
	b, live := &w.block, c.rows.live()
	b.part, b.height, b.worker = part, min(c.height, c.rows.most), w
	w.carve([]int{c.passing * b.height}, &b.passing)
	if live <= rowUnit { // a live step, which has no time for more
		b.starts, b.top, b.ahead = 0, 0, nil
		c.doBlock(b, live, live)
		return
	}
	b.starts, b.ahead = edge(part, c.parts, live), &w.ahead
	rows := edge(part+1, c.parts, live) - b.starts
	for i, blocks := 0, numeric.CeilDiv(rows, c.height); i < blocks; i++ {
		b.top = b.starts + edge(i, blocks, rows)
		c.doBlock(b, b.starts+edge(i+1, blocks, rows), live)
	}
}

func (c *chain) doBlock(b *block, end, live int) {
	for i := range c.runs {
		r := &c.runs[i]
		if r.stages[0].isProduct && b.ahead != nil {
			b.ahead.reset()
			for _, f := range r.fetches {
				if f.next {
					b.ahead.add(f.rows(end, min(2*end-b.top, live)))
				} else {
					b.ahead.add(f.rows(b.top, end))
				}
			}
		}
		for b.first = b.top; b.first < end; b.first = b.end {
			b.end = min(b.first+r.height, end)
			for s := range r.stages {
				r.stages[s].do(b)
			}
		}
	}
}
