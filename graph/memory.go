package graph

import (
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Switches turn DKVMN, which has none, into DKT-LCIRT, which has all.
type Switches struct {
	Group      bool // attention depends on the capability group
	Difficulty bool // the hidden layer reads the difficulty level
	Recurrent  bool // the hidden layer is recurrent and reads the last response, not the key
	IRT        bool // the logit is 3 * ability - difficulty
}

// Memory is the key/value memory network. Equation numbers are those of the DKT-LCIRT paper.
//
// A layer over joined vectors is written as a sum of products, so that each can be taken on the smallest table.
type Memory struct {
	Layers
	on                 Switches
	Exercise, Response *ops.Parameter
	Keys, GroupKeys    *ops.Parameter
	Erase, Add         ops.Linear
	First              *ops.Parameter

	FromRead, FromKey, FromResponse, FromLevel, Recurrence, HiddenBias *ops.Parameter
	Output, Hardness                                                   ops.Linear
}

// abilityScale lets abilities and difficulties in (-1, 1) reach probabilities near 0 and 1.
const abilityScale = 3

// NewMemory reads every size.
func NewMemory(s Sizes, on Switches) *Memory {
	n := &Memory{Layers: Layers{sizes: s}, on: on}
	n.Exercise = n.SkillTable("exercise", s.Key)
	n.Response = n.ResponseTable("response", s.Value)
	n.Keys = n.New("keys", s.Key, s.Slots, embeddingStd)
	n.Erase, n.Add = n.Linear("erase", s.Value, s.Value), n.Linear("add", s.Value, s.Value)
	n.First = n.New("first_memory", s.Slots, s.Value, embeddingStd)
	n.FromRead = n.Projection("hidden.from_read", s.Value, s.Hidden, s.Value)
	n.HiddenBias = n.Bias("hidden.bias", s.Hidden)
	n.Output = n.Linear("output", s.Hidden, 1)
	if on.Group {
		n.GroupKeys = n.New("keys.group", features.GroupCount, s.Slots, embeddingStd)
	}
	if on.Difficulty {
		n.FromLevel = n.Projection("hidden.from_level", features.LevelCount, s.Hidden, s.Value)
	}
	if on.Recurrent {
		n.FromResponse = n.Projection("hidden.from_response", s.Value, s.Hidden, s.Value)
		n.Recurrence = n.Projection("hidden.recurrence", s.Hidden, s.Hidden, s.Hidden)
	} else {
		n.FromKey = n.Projection("hidden.from_key", s.Key, s.Hidden, s.Value)
	}
	if on.IRT {
		n.Hardness = n.Linear("difficulty", s.Key, 1)
	}
	return n
}

// Forward implements Network.
func (n *Memory) Forward(in *Inputs) Outputs {
	questions, responses := in.Questions(), in.Responses()
	k := ops.Lookup(n.Exercise, questions.Bags) // [questions, key]
	v := ops.Lookup(n.Response, responses.Bags) // [responses, value]

	w := n.attend(in, k)                                     // eq. 6
	erase := ops.Sigmoid(n.Erase.Apply(v)).At(responses.Row) // eq. 14
	add := ops.Tanh(n.Add.Apply(v)).At(responses.Row)        // eq. 15
	r := ops.MemoryScan(w, erase, add, n.First, in.Windows)  // eq. 7, 16, 17

	h := n.hidden(in, r, k.At(questions.Row), v.At(responses.Row)) // eq. 10
	z := n.Output.Apply(ops.Dropout(h, n.sizes.Dropout))
	if !n.on.IRT {
		return Outputs{Logit: z, Attention: w}
	}
	ability := ops.Tanh(z)                                              // eq. 11
	difficulty := ops.Tanh(n.Hardness.Apply(k)).At(questions.Row)       // eq. 12
	logit := ops.Add(ability.Scale(abilityScale), difficulty.Scale(-1)) // eq. 13
	return Outputs{Logit: logit, Ability: ability, Difficulty: difficulty, Slope: abilityScale, Attention: w}
}

// attend returns [answers, slots].
func (n *Memory) attend(in *Inputs, k *ops.Tensor) *ops.Tensor {
	match := ops.MatMul(k, n.Keys)
	if !n.on.Group {
		return ops.Softmax(match).At(in.Questions().Row)
	}
	pairs := in.QuestionsByGroup()
	return ops.Softmax(ops.Add(match.At(pairs.Question), in.Use(n.GroupKeys).At(pairs.Group))).At(pairs.Row)
}

// hidden returns [answers, hidden].
func (n *Memory) hidden(in *Inputs, r, k, v *ops.Tensor) *ops.Tensor {
	z := ops.Add(ops.MatMul(r, n.FromRead), in.Use(n.HiddenBias))
	if n.on.Difficulty {
		z = ops.Add(z, in.Use(n.FromLevel).At(in.Levels()))
	}
	if !n.on.Recurrent {
		return ops.Tanh(ops.Add(z, ops.MatMul(k, n.FromKey)))
	}
	last := ops.Shift(ops.MatMul(v, n.FromResponse), in.Windows)
	return ops.RNN(ops.Add(z, last), n.Recurrence, in.Windows)
}
