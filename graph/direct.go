package graph

import (
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Direct is a network whose logit has a part that can hold a features.Regression.
type Direct interface {
	// Mute makes that part the whole logit.
	Mute(ops.Values)
	// AddDirect adds to that part.
	AddDirect(ops.Values, features.Regression)
	// Scale multiplies the whole logit.
	Scale(ops.Values, float32)
}

// Mute implements Direct.
func (n *Plus) Mute(values ops.Values) {
	clear(values.Of(n.ability.Output.Weights))
	clear(values.Of(n.difficulty.Output))
}

// AddDirect implements Direct.
func (n *Plus) AddDirect(values ops.Values, r features.Regression) {
	add := func(sign float32, to *ops.Parameter, first int) {
		if to != nil {
			for i, weight := range r[first:][:to.Rows] {
				values.Of(to)[i] += sign * float32(weight)
			}
		}
	}
	before, _ := n.sizes.Side.Span(features.KnownBefore)
	earlier, _ := n.sizes.Side.Span(features.KnownEarlier)
	add(-1, n.difficulty.Direct, int(features.OfQuestion[0]))
	add(-1, n.difficulty.DirectBefore.Weights, before)
	add(+1, n.ability.Direct, int(features.OfStudent[0]))
	add(+1, n.ability.DirectEarlier.Weights, earlier)
	values.Of(n.ability.Output.Bias)[0] += float32(r.Bias())
}

// Scale implements Direct. It multiplies both ability and difficulty.
func (n *Plus) Scale(values ops.Values, factor float32) {
	a, d := &n.ability, &n.difficulty
	for _, p := range []*ops.Parameter{a.Output.Weights, a.Output.Bias, a.Direct, a.DirectEarlier.Weights, d.Output, d.Direct, d.DirectBefore.Weights, d.SkillEffect} {
		if p != nil {
			for i := range values.Of(p) {
				values.Of(p)[i] *= factor
			}
		}
	}
	values.Of(d.Direct)[features.QuestionEasiness] += 1 - factor // for the term that has no weight
}
