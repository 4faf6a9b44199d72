// Package graph holds the networks. Each is a struct of named layers and one
// Forward function, which serves training, bulk prediction and live tracing on every device.
package graph

import (
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Sizes holds the sizes of a network. Each network reads those that it has.
type Sizes struct {
	Skills, Items             int
	Frequent                  int // items; see features.Frequent
	Side                      features.Side
	Slots, Key, Value, Hidden int
	Heads, Layers             int
	Span                      int // how many earlier answers an attention sees
	Dropout                   float32
}

// Network is a graph's parameters and equations. Forward may be called many times, also on one graph, and must build the same each time.
type Network interface {
	Describe() *Layers
	Forward(*Inputs) Outputs
}

// Outputs has a row for each answer, computed from its question and from earlier answers only:
// Build refuses any that depends on the answer's own outcome. All but Logit may be nil.
type Outputs struct {
	// Logit is Slope * Ability - Difficulty, where the network has those.
	Logit, Ability, Difficulty *ops.Tensor
	Slope                      float64
	Attention                  *ops.Tensor // over the slots of the memory
	members                    []*ops.Tensor
}

// requireCausal checks every output. An ensemble's logit depends on those of all its members.
func (o Outputs) requireCausal(g *ops.Graph) {
	for _, output := range []struct {
		name   string
		tensor *ops.Tensor
	}{{"logit", o.Logit}, {"ability", o.Ability}, {"difficulty", o.Difficulty}, {"attention", o.Attention}} {
		if output.tensor != nil {
			g.RequireCausal(output.name, output.tensor)
		}
	}
}

// Trained returns the logits whose losses training lowers.
func (o Outputs) Trained() []*ops.Tensor {
	if o.members != nil {
		return o.members
	}
	return []*ops.Tensor{o.Logit}
}

func (o Outputs) isIRT() bool { return o.Ability != nil && o.Difficulty != nil }

// Reported returns the logit, then the ability and the difficulty if there are any.
func (o Outputs) Reported() []*ops.Tensor {
	if !o.isIRT() {
		return []*ops.Tensor{o.Logit}
	}
	return []*ops.Tensor{o.Logit, o.Ability, o.Difficulty}
}

// Layers is the parameters of a network.
type Layers struct {
	ops.Parameters
	// BySkill lists the tables with equally many rows for each skill, after as many for answers without one. ByItem does so for items.
	BySkill, ByItem []*ops.Parameter
	sizes           Sizes
}

// Describe implements Network.
func (l *Layers) Describe() *Layers { return l }

// Sizes returns those that the network was made with.
func (l *Layers) Sizes() Sizes { return l.sizes }

// embeddingStd is the standard deviation of new embeddings and memories.
const embeddingStd = 0.1

// NewLayers starts the parameters of a network that is defined outside this package.
func NewLayers(s Sizes) Layers { return Layers{sizes: s} }

// SkillTable adds embeddings to look up with Inputs.Questions.
func (l *Layers) SkillTable(name string, cols int) *ops.Parameter {
	return l.bySkill(name, cols, embeddingStd)
}

// ResponseTable adds embeddings to look up with Inputs.Responses.
func (l *Layers) ResponseTable(name string, cols int) *ops.Parameter {
	table := l.SkillTable(name, cols)
	table.Rows *= 2
	return table
}

// ItemTable adds embeddings to look up with Inputs.Items.
func (l *Layers) ItemTable(name string, cols int) *ops.Parameter {
	l.ByItem = append(l.ByItem, l.New(name, l.sizes.Items+1, cols, embeddingStd))
	return l.ByItem[len(l.ByItem)-1]
}

func (l *Layers) bySkill(name string, cols int, initStd float64) *ops.Parameter {
	l.BySkill = append(l.BySkill, l.New(name, l.sizes.Skills+1, cols, initStd))
	return l.BySkill[len(l.BySkill)-1]
}
