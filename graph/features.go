package graph

import (
	"slices"

	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// GroupPairs is the distinct pairs of a question and a capability group.
type GroupPairs struct {
	Question, Group *ops.Index // by pair
	Row             *ops.Index // by answer
}

// QuestionsByGroup returns the pairs of a batch.
func (in *Inputs) QuestionsByGroup() GroupPairs {
	of := in.pass.of
	in.reads.Group = true
	d, row := in.pairs(features.GroupCount, func(b *Batch) []int32 { return of(b).Group })
	question, group := in.splitPairs(d, features.GroupCount)
	return GroupPairs{question, group, row}
}

// Levels is each answer's difficulty level.
func (in *Inputs) Levels() *ops.Index {
	in.reads.Level = true
	levels := in.OneHot(in.Windows.Answers, features.LevelCount)
	in.fills = append(in.fills, func(b *Batch) { levels.Set(b.Level) })
	return levels
}

// Features returns [answers, len(which)], for at least one feature. Package features has the usual groups of them.
func (in *Inputs) Features(which ...features.Feature) *ops.Tensor {
	in.reads.Practice = in.reads.Practice || slices.Max(which) >= features.OfPractice[0]
	var runs []*ops.Tensor // of features that are stored side by side
	for len(which) > 0 {
		n := 1
		for n < len(which) && which[n] == which[n-1]+1 {
			n++
		}
		runs, which = append(runs, in.history().Columns(int(which[0]), n)), which[n:]
	}
	if len(runs) == 1 {
		return runs[0]
	}
	return ops.Concat(runs...)
}

// Side returns a part of the side columns and item facts, or nil if the data has nothing for it; a SideLayer copes with either.
// The part features.KnownAfter must be delayed before it reaches an output.
func (in *Inputs) Side(part features.SidePart) *ops.Tensor {
	in.reads.Side = true
	first, width := in.sizes.Side.Span(part)
	switch side := &in.pass.side[part]; {
	case width == 0 || *side != nil:
	case part == features.KnownAfter:
		*side = in.history().OutcomeColumns("KnownAfter", first, width)
	default:
		*side = in.history().Columns(first, width)
	}
	return in.pass.side[part]
}

func (in *Inputs) history() *ops.Records {
	p := in.pass
	if in.reads.History = true; p.history == nil {
		p.history = in.Records(in.Windows.Answers, in.sizes.Side.RowWidth(), features.HistoryUnit)
		in.fills = append(in.fills, func(b *Batch) { p.history.Set(b.Place, p.of(b).History) })
	}
	return p.history
}

// Keep puts the features of a log on the device, as far as it has room, for a graph that will run
// on that log alone. It returns the columns that batches must still bring. Call it before compiling.
func (in *Inputs) Keep(columns features.Columns) features.Columns {
	if in.capacity.Bundles {
		columns = columns.WithAsked(in.asked.keep(columns.Asked()))
	}
	return in.inTurn.keep(columns)
}

func (p *pass) keep(columns features.Columns) features.Columns {
	if p.history != nil && columns.History != nil && p.history.Keep(columns.History.Int16s()) {
		columns.History = nil
	}
	return columns
}

// SideLayer is a projection of a part of the side columns and item facts. On data without that part it has no weights.
type SideLayer struct {
	Weights *ops.Parameter
	part    features.SidePart
}

// SideLayer adds a layer. Its weights start at zero, so a network starts as it would without side columns.
func (l *Layers) SideLayer(name string, part features.SidePart, cols int) SideLayer {
	layer := SideLayer{part: part}
	if _, width := l.sizes.Side.Span(part); width > 0 {
		layer.Weights = l.New(name, width, cols, 0)
	}
	return layer
}

// AddTo returns x plus the projection.
func (l SideLayer) AddTo(x *ops.Tensor, in *Inputs) *ops.Tensor {
	if side := in.Side(l.part); side != nil {
		return ops.Add(x, ops.MatMul(side, l.Weights))
	}
	return x
}
