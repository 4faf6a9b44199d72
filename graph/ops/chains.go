package ops

import (
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// step is what runs as one kernel: a single op, or a chain of ops that go through the same rows; see device.Chainer.
type step struct {
	ops  []*op
	over *Count // nil for a single op
}

// byRows notes that each row of the op's output depends on that row of its inputs alone, but for those that it reads whole.
func (o *op) byRows(whole ...*op) *op {
	o.over, o.whole = o.rows, whole
	for _, t := range o.reads {
		if t.index != nil || !t.table.rows.same(o.rows) {
			o.whole = append(o.whole, t.table)
		}
	}
	return o
}

// summing notes that the op's output is a sum over the rows of its inputs.
func (o *op) summing() { o.over, o.sums = o.inputs[0].rows, true }

// follows reports whether o can take each row of an input as soon as that is made.
func (o *op) follows(input *op) bool {
	return o.over != nil && input.over != nil && o.over.same(input.over) && !input.sums && !slices.Contains(o.whole, input)
}

// singly gives each op a step of its own.
func singly(all []*op) (steps []step) {
	for _, o := range all {
		steps = append(steps, step{ops: []*op{o}})
	}
	return steps
}

// inChains orders ops so that chains are long. Single ops go first, since they let more join
// the next chain, and so do chains over tables before those over answers.
func inChains(all, ends []*op) []step {
	all = slices.SortedFunc(slices.Values(all), func(a, b *op) int { return a.serial - b.serial })
	place, steps := map[*op]int{}, []step{}
	isPlaced := func(o *op) bool { _, placed := place[o]; return placed }
	for waiting := slices.Clone(all); len(waiting) > 0; waiting = slices.DeleteFunc(waiting, isPlaced) {
		var first *op
		for _, o := range waiting {
			if (first == nil || o.urgency() > first.urgency()) && !slices.ContainsFunc(o.inputs, func(input *op) bool { return !isPlaced(input) }) {
				first = o
			}
		}
		now := len(steps)
		place[first], steps = now, append(steps, step{over: first.over})
		for _, o := range waiting {
			joins := first.over != nil && o.over != nil && o.over.same(first.over)
			for _, input := range o.inputs {
				joins = joins && isPlaced(input) && (place[input] < now || o.follows(input))
			}
			if joins {
				place[o] = now
			}
		}
	}
	postpone(all, ends, place, steps)
	for _, o := range all {
		steps[place[o]].ops = append(steps[place[o]].ops, o)
	}
	return slices.DeleteFunc(steps, func(s step) bool { return s.ops == nil })
}

func (o *op) urgency() int {
	switch {
	case o.over == nil:
		return 2
	case !o.over.ofAnswers:
		return 1
	}
	return 0
}

// postpone moves an op into the chain of its first reader, where that leaves no more columns to be kept until then.
// One that only spares keeping a matrix goes as late as it can.
func postpone(all, ends []*op, place map[*op]int, steps []step) {
	readers := map[*op][]*op{}
	for _, o := range slices.Backward(all) {
		kept := 0
		for _, input := range o.inputs {
			if readers[input] = append(readers[input], o); !slices.Contains(o.whole, input) {
				kept += input.cols
			}
		}
		if o.over == nil || kept > o.cols || slices.Contains(ends, o) {
			continue
		}
		first, to := len(steps), len(steps)
		for _, reader := range readers[o] {
			first, to = min(first, place[reader]), min(to, place[reader]-numeric.Bit(!reader.follows(o)))
		}
		for steps[to].over == nil || !steps[to].over.same(o.over) {
			to--
		}
		if to == first || o.repeats {
			place[o] = to
		}
	}
}
