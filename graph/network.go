// Package graph holds the networks. Each is a struct of named layers and one
// Forward function, which serves training, bulk prediction and live tracing on every device.
package graph

import "github.com/knowtrace/knowtrace/graph/ops"

// Sizes holds the sizes of a network. Each network reads those that it has.
type Sizes struct {
	Skills                    int
	Slots, Key, Value, Hidden int
	Dropout                   float32
}

// Network is a graph's parameters and equations.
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

// Reported returns the logit, then the ability and the difficulty if there are any.
func (o Outputs) Reported() []*ops.Tensor {
	if o.Ability == nil {
		return []*ops.Tensor{o.Logit}
	}
	return []*ops.Tensor{o.Logit, o.Ability, o.Difficulty}
}

// Layers is the parameters of a network.
type Layers struct {
	ops.Parameters
	// BySkill lists the tables with equally many rows for each skill, after as many for answers without one.
	BySkill []*ops.Parameter
	// Reads marks the features that the network needs.
	Reads Reads
	// IRT says that the outputs have an ability and a difficulty.
	IRT   bool
	sizes Sizes
}

// Reads marks features.
type Reads struct {
	Group, Level, History bool
}

// Describe implements Network.
func (l *Layers) Describe() *Layers { return l }

// embeddingSpread is the standard deviation of new embeddings and memories.
const embeddingSpread = 0.1

// NewLayers starts the parameters of a network that is defined outside this package.
func NewLayers(s Sizes) Layers { return Layers{sizes: s} }

// SkillTable adds embeddings to look up with Inputs.Questions.
func (l *Layers) SkillTable(name string, cols int) *ops.Parameter {
	return l.bySkill(name, cols, embeddingSpread)
}

// ResponseTable adds embeddings to look up with Inputs.Responses.
func (l *Layers) ResponseTable(name string, cols int) *ops.Parameter {
	table := l.SkillTable(name, cols)
	table.Rows *= 2
	return table
}

func (l *Layers) bySkill(name string, cols int, initStd float64) *ops.Parameter {
	l.BySkill = append(l.BySkill, l.New(name, l.sizes.Skills+1, cols, initStd))
	return l.BySkill[len(l.BySkill)-1]
}
