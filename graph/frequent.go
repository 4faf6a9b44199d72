package graph

import "github.com/knowtrace/knowtrace/graph/ops"

// itemLayer is an embedding for each frequent item, or for each such item and outcome. It starts at
// zero, so an item differs from the rest only as far as its answers say. Without frequent items it has no weights.
type itemLayer struct {
	Table     *ops.Parameter
	byOutcome bool
}

func newItemLayer(n *Layers, name string, cols int, byOutcome bool) itemLayer {
	const decay = 10 // times the usual, since each row rests on few answers
	l := itemLayer{byOutcome: byOutcome}
	if n.sizes.Frequent > 0 {
		l.Table = n.New(name, n.sizes.Frequent+1, cols, 0)
		if l.Table.Decay = decay; byOutcome {
			l.Table.Rows *= 2
		}
	}
	return l
}

// addTo returns x plus each answer's embedding.
func (l itemLayer) addTo(x *ops.Tensor, in *Inputs) *ops.Tensor {
	if l.Table == nil {
		return x
	}
	rows := in.frequentItems
	if l.byOutcome {
		rows = in.frequentOutcomes
	}
	return ops.Add(x, ops.Lookup(l.Table, rows().Bags).At(rows().Row))
}

func (in *Inputs) frequentItems() *Table {
	if in.frequent == nil {
		in.frequent = in.singleRows(in.sizes.Frequent+1, func(b *Batch, rows []int32) []int32 { return append(rows, b.Frequent...) })
	}
	return in.frequent
}

func (in *Inputs) frequentOutcomes() *Table {
	if in.frequentResponses == nil {
		in.frequentResponses = in.singleRows(2*(in.sizes.Frequent+1), func(b *Batch, rows []int32) []int32 {
			for a, number := range b.Frequent {
				rows = append(rows, 2*number+b.Correct[a])
			}
			return rows
		})
		in.frequentResponses.count.MarkOutcome("the responses to frequent items")
	}
	return in.frequentResponses
}
