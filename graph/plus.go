package graph

import (
	"slices"

	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Plus is lcirt-plus: logit = ability - difficulty, where difficulty depends on the question alone.
// Equation numbers are those of docs/models.md.
//
// Ability reads three views of the student: running scores, an LSTM over the answers,
// and a memory whose slots can find skills that belong together.
type Plus struct {
	Layers
	student    []features.Feature
	lstm       plusLSTM
	memory     plusMemory
	ability    plusAbility
	difficulty plusDifficulty
}

// NewPlus reads every size. The hidden layers of ability and difficulty are twice and once Hidden wide.
// With practice, the network reads features.OfPractice and features.OfPaths too.
func NewPlus(s Sizes, practice bool) *Plus {
	n := &Plus{Layers: NewLayers(s), student: features.OfStudent}
	if practice {
		n.student = slices.Concat(features.OfStudent, features.OfPractice, features.OfPaths)
	}
	// Checkpoints and the norm of the gradient follow the order of the parameters.
	n.lstm = newPlusLSTM(&n.Layers, len(n.student))
	n.memory = newPlusMemory(&n.Layers)
	n.ability = newPlusAbility(&n.Layers, len(n.student))
	n.difficulty = newPlusDifficulty(&n.Layers)
	return n
}

// Forward implements Network.
func (n *Plus) Forward(inputs *Inputs) Outputs {
	in := plusInputs{
		Inputs: inputs, question: inputs.Features(features.OfQuestion...), student: inputs.Features(n.student...),
		outcome: inputs.Outcomes(),
	}
	h := n.lstm.forward(in)
	w, r := n.memory.forward(in)
	ability, difficulty := n.ability.forward(in, h, r), n.difficulty.forward(in)
	return Outputs{Logit: ops.Add(ability, difficulty.Scale(-1)), Ability: ability, Difficulty: difficulty, Slope: 1, Attention: w}
}

// plusInputs is what several layers read.
type plusInputs struct {
	*Inputs
	question, student *ops.Tensor
	outcome           *ops.Index
}

var questionWidth = len(features.OfQuestion)

func (in plusInputs) bySkill(table *ops.Parameter) *ops.Tensor {
	return ops.Lookup(table, in.Questions().Bags).At(in.Questions().Row)
}

// plusLSTM sums up the earlier answers.
type plusLSTM struct {
	Response, Sign, Recurrence *ops.Parameter
	Item                       itemLayer
	Seen, Signed               fromAnswer
	Gates                      ops.Linear
}

func newPlusLSTM(n *Layers, studentWidth int) (l plusLSTM) {
	key, hidden := n.sizes.Key, n.sizes.Hidden
	l.Response = n.ResponseTable("response", key)
	l.Item = newItemLayer(n, "item_response", key, true)
	l.Seen = newFromAnswer(n, "seen", studentWidth)
	l.Signed = newFromAnswer(n, "signed", studentWidth)
	l.Sign = n.New("sign", 2, key, 1)
	l.Gates = n.Linear("gates", key, 4*hidden)
	l.Recurrence = n.Projection("recurrence", hidden, 4*hidden, hidden)
	return l
}

// forward returns [answers, hidden]: the state before each answer.
func (l plusLSTM) forward(in plusInputs) *ops.Tensor {
	response := l.Item.addTo(ops.Lookup(l.Response, in.Responses().Bags).At(in.Responses().Row), in.Inputs)
	x := ops.Add(response, l.Seen.forward(in), ops.Multiply(l.Signed.forward(in), in.Use(l.Sign).At(in.outcome))) // eq. 1
	return ops.Shift(ops.LSTM(l.Gates.Apply(in.drop(x)), l.Recurrence, in.Windows), in.Windows)                   // eq. 2
}

// fromAnswer is a linear layer over all that comes with an answer, but for its outcome.
type fromAnswer struct {
	Question      ops.Linear
	Student       *ops.Parameter
	Before, After SideLayer
}

func newFromAnswer(n *Layers, name string, studentWidth int) (l fromAnswer) {
	key := n.sizes.Key
	l.Question = n.Linear(name+".question", questionWidth, key)
	l.Student = n.Projection(name+".student", studentWidth, key, questionWidth+studentWidth)
	l.Before = n.SideLayer(name+".before", features.KnownBefore, key)
	l.After = n.SideLayer(name+".after", features.KnownAfter, key)
	return l
}

func (l fromAnswer) forward(in plusInputs) *ops.Tensor {
	z := ops.Add(l.Question.Apply(in.question), ops.MatMul(in.student, l.Student))
	return l.After.AddTo(l.Before.AddTo(z, in.Inputs), in.Inputs)
}

// plusMemory is a key/value memory, in which each skill chooses its own slots.
type plusMemory struct {
	Slots, First *ops.Parameter
	Erase, Add   writer
}

// slotScale makes the choice of slots learn faster than the rest, before the rest has used the data up.
const slotScale = 5

func newPlusMemory(n *Layers) (l plusMemory) {
	const slotStd = 0.03
	l.Slots = n.bySkill("slots", n.sizes.Slots, slotStd)
	l.First = n.New("first_memory", n.sizes.Slots, n.sizes.Value, embeddingStd)
	l.Erase = newWriter(n, "erase", embeddingStd)
	l.Add = newWriter(n, "add", 1)
	return l
}

// forward returns the weights [answers, slots], and what they read before each answer, [answers, value].
func (l plusMemory) forward(in plusInputs) (w, r *ops.Tensor) {
	skills := in.Questions()
	w = ops.Softmax(ops.Lookup(l.Slots, skills.Bags).Scale(slotScale)).At(skills.Row) // eq. 3
	erase, add := ops.Sigmoid(l.Erase.forward(in)), ops.Tanh(l.Add.forward(in))       // eq. 4
	return w, ops.MemoryScan(w, erase, add, l.First, in.Windows)                      // eq. 5
}

// writer makes what is written to the memory. It does not see the skill: only
// the choice of slots does, so skills that share a slot must share a meaning.
type writer struct {
	Question, Outcome *ops.Parameter
	After             SideLayer
}

func newWriter(n *Layers, name string, outcomeStd float64) (l writer) {
	value := n.sizes.Value
	l.Question = n.Projection(name+".question", questionWidth, value, questionWidth)
	l.Outcome = n.New(name+".outcome", 2, value, outcomeStd)
	l.After = n.SideLayer(name+".after", features.KnownAfter, value)
	return l
}

func (l writer) forward(in plusInputs) *ops.Tensor {
	return l.After.AddTo(ops.Add(ops.MatMul(in.question, l.Question), in.Use(l.Outcome).At(in.outcome)), in.Inputs)
}

// plusAbility is a hidden layer over the three views of the student, beside a direct path from the running scores.
type plusAbility struct {
	Exercise                                     *ops.Parameter
	FromScores                                   ops.Linear
	FromState, FromRead, FromExercise, FromPlace *ops.Parameter
	FromItem                                     itemLayer
	FromBefore, FromEarlier                      SideLayer
	Output                                       ops.Linear
	Direct                                       *ops.Parameter
	DirectEarlier                                SideLayer
}

func newPlusAbility(n *Layers, studentWidth int) (l plusAbility) {
	s := n.sizes
	wide, fanIn := 2*s.Hidden, s.Hidden+s.Value+studentWidth
	l.Exercise = n.SkillTable("exercise", s.Key)
	l.FromScores.Weights = n.Projection("ability.from_scores", studentWidth, wide, fanIn)
	l.FromScores.Bias = n.Bias("ability.hidden_bias", wide)
	l.FromState = n.Projection("ability.from_state", s.Hidden, wide, fanIn)
	l.FromRead = n.Projection("ability.from_read", s.Value, wide, fanIn)
	l.FromExercise = n.Projection("ability.from_exercise", s.Key, wide, fanIn)
	l.FromPlace = n.Projection("ability.from_place", len(features.OfPlace), wide, fanIn)
	l.FromItem = newItemLayer(n, "ability.from_item", wide, false)
	l.FromBefore = n.SideLayer("ability.from_before", features.KnownBefore, wide)
	l.FromEarlier = n.SideLayer("ability.from_earlier", features.KnownEarlier, wide)
	l.Output = n.Linear("ability", wide, 1)
	l.Direct = n.New("ability.direct", studentWidth, 1, 0)
	l.DirectEarlier = n.SideLayer("ability.direct_earlier", features.KnownEarlier, 1)
	return l
}

func (l plusAbility) forward(in plusInputs, h, r *ops.Tensor) *ops.Tensor {
	z := ops.Add(l.FromScores.Apply(in.student), ops.MatMul(in.drop(h), l.FromState), ops.MatMul(r, l.FromRead),
		ops.MatMul(in.bySkill(l.Exercise), l.FromExercise), ops.MatMul(in.Features(features.OfPlace...), l.FromPlace))
	m := ops.ReLU(l.FromEarlier.AddTo(l.FromBefore.AddTo(l.FromItem.addTo(z, in.Inputs), in.Inputs), in.Inputs))   // eq. 6
	return l.DirectEarlier.AddTo(ops.Add(l.Output.Apply(in.drop(m)), ops.MatMul(in.student, l.Direct)), in.Inputs) // eq. 7
}

// plusDifficulty starts as minus the fitted easiness, and learns a correction.
type plusDifficulty struct {
	FromQuestion                ops.Linear
	FromSkill                   *ops.Parameter
	FromBefore                  SideLayer
	Output, Direct, SkillEffect *ops.Parameter
	DirectBefore                SideLayer
}

func newPlusDifficulty(n *Layers) (l plusDifficulty) {
	hidden := n.sizes.Hidden
	l.FromQuestion = n.Linear("difficulty.from_question", questionWidth, hidden)
	l.FromSkill = n.SkillTable("difficulty.from_skill", hidden)
	l.FromBefore = n.SideLayer("difficulty.from_before", features.KnownBefore, hidden)
	l.Output = n.Projection("difficulty.weights", hidden, 1, hidden)
	l.Direct = n.New("difficulty.direct", questionWidth, 1, 0)
	l.DirectBefore = n.SideLayer("difficulty.direct_before", features.KnownBefore, 1)
	l.SkillEffect = n.bySkill("difficulty.skill", 1, 0)
	return l
}

func (l plusDifficulty) forward(in plusInputs) *ops.Tensor {
	d := ops.ReLU(l.FromBefore.AddTo(ops.Add(l.FromQuestion.Apply(in.question), in.bySkill(l.FromSkill)), in.Inputs)) // eq. 8
	easiness := in.Features(features.QuestionEasiness)
	sum := ops.Add(easiness.Scale(-1), ops.MatMul(d, l.Output), ops.MatMul(in.question, l.Direct), in.bySkill(l.SkillEffect))
	return l.DirectBefore.AddTo(sum, in.Inputs) // eq. 9
}
