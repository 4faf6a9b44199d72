// Package parallel shares work among threads. Work is cut by its shape, never by
// the number of threads, so results do not depend on that number.
package parallel

import (
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// Pool is threads that each own a scratch value, which outlives a Run.
type Pool[Scratch any] struct {
	scratch []*Scratch
}

// NewPool returns a pool of so many threads. Their scratch values start as zero values.
func NewPool[Scratch any](threads int) Pool[Scratch] {
	return Pool[Scratch]{make([]*Scratch, max(threads, 1))}
}

// Run does parts 0 to parts-1. Once ctx ends it skips the rest, and returns its error.
func (p Pool[Scratch]) Run(ctx context.Context, parts int, do func(part int, scratch *Scratch)) error {
	var next atomic.Int64
	work := func(thread int) {
		if p.scratch[thread] == nil {
			p.scratch[thread] = new(Scratch)
		}
		for part := int(next.Add(1)) - 1; part < parts && ctx.Err() == nil; part = int(next.Add(1)) - 1 {
			do(part, p.scratch[thread])
		}
	}
	var others sync.WaitGroup
	for thread := 1; thread < min(len(p.scratch), parts); thread++ {
		others.Go(func() { work(thread) })
	}
	work(0)
	others.Wait()
	return ctx.Err()
}

// Do is Run for short work that needs no scratch.
func Do(threads, parts int, do func(part int)) {
	_ = NewPool[struct{}](threads).Run(context.Background(), parts, func(part int, _ *struct{}) { do(part) }) // that context never ends
}

// Each is Run over every row of every span.
func (p Pool[Scratch]) Each(ctx context.Context, spans []Span, do func(row int, scratch *Scratch)) error {
	return p.Run(ctx, len(spans), func(part int, scratch *Scratch) {
		for row := spans[part].First; row < spans[part].End; row++ {
			do(row, scratch)
		}
	})
}

// Span is rows First to End-1.
type Span struct{ First, End int }

// Accumulate turns the count of each row r, in starts[r+1], into where the rows start. It returns a copy, to fill them by.
func Accumulate(starts []int) []int {
	for r := 1; r < len(starts); r++ {
		starts[r] += starts[r-1]
	}
	return slices.Clone(starts)
}

// Cut divides rows into spans of at least grain entries, where row r has entries starts[r] to starts[r+1]-1.
func Cut(starts []int, grain int) []Span {
	var spans []Span
	for first, rows := 0, len(starts)-1; first < rows; {
		end := min(rows, first+sort.SearchInts(starts[first:], starts[first]+max(grain, 1)))
		spans, first = append(spans, Span{first, end}), end
	}
	return spans
}

// GrainForSums returns the grain for work in which each span adds up a vector of this
// width of its own: few enough spans that their vectors cost less than the work.
func GrainForSums(entries, width int) int {
	const most, least = 64, 4096
	spans := min(most, entries/least, max(2, entries/(4*width)))
	return entries/max(spans&^1, 1) + 1 // an even number suits more machines
}

// CutForSums is Cut at the GrainForSums.
func CutForSums(starts []int, width int) []Span {
	return Cut(starts, GrainForSums(starts[len(starts)-1], width))
}
