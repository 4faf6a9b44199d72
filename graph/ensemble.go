package graph

import (
	"fmt"

	"github.com/knowtrace/knowtrace/graph/ops"
)

// Ensemble is the mean logit of copies of a network that start from different weights
// and drop different units. They train side by side in one graph, each on its own loss.
type Ensemble struct {
	Layers
	Members []Network
}

// NewEnsemble calls build for each member.
func NewEnsemble(members int, build func() Network) *Ensemble {
	n := &Ensemble{}
	for m := range members {
		n.Members = append(n.Members, build())
		own := n.Members[m].Describe()
		n.Adopt(fmt.Sprintf("member%d.", m+1), &own.Parameters)
		n.BySkill, n.ByItem, n.sizes = append(n.BySkill, own.BySkill...), append(n.ByItem, own.ByItem...), own.sizes
	}
	return n
}

// Forward implements Network. Attention is that of the first member, since slots differ in meaning between members.
func (n *Ensemble) Forward(in *Inputs) Outputs {
	var all []Outputs
	for _, member := range n.Members {
		all = append(all, member.Forward(in))
	}
	each := func(output func(Outputs) *ops.Tensor) (tensors []*ops.Tensor) {
		for _, member := range all {
			tensors = append(tensors, output(member))
		}
		return tensors
	}
	mean := func(tensors []*ops.Tensor) *ops.Tensor { return ops.Add(tensors...).Scale(1 / float32(len(tensors))) }

	out := all[0]
	out.members = each(func(o Outputs) *ops.Tensor { return o.Logit })
	if out.Logit = mean(out.members); out.isIRT() {
		out.Ability = mean(each(func(o Outputs) *ops.Tensor { return o.Ability }))
		out.Difficulty = mean(each(func(o Outputs) *ops.Tensor { return o.Difficulty }))
	}
	return out
}
