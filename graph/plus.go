package graph

import (
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Plus is lcirt-plus: logit = ability - difficulty, where difficulty depends on the question alone.
//
// Ability reads three views of the student: running scores, an LSTM over the answers,
// and a memory whose slots can find skills that belong together.
type Plus struct {
	Layers

	Response     *ops.Parameter
	Seen, Signed fromFeatures
	Sign         *ops.Parameter
	Gates        ops.Linear
	Recurrence   *ops.Parameter

	Slots, First *ops.Parameter
	Erase, Add   writer

	Exercise                                     *ops.Parameter
	FromScores                                   ops.Linear
	FromState, FromRead, FromExercise, FromPlace *ops.Parameter
	Ability                                      ops.Linear
	DirectAbility                                *ops.Parameter

	FromQuestion                              ops.Linear
	FromSkill                                 *ops.Parameter
	Difficulty, DirectDifficulty, SkillEffect *ops.Parameter
}

// fromFeatures is a layer over both kinds of feature.
type fromFeatures struct {
	Question ops.Linear
	Student  *ops.Parameter
}

func (l fromFeatures) apply(question, student *ops.Tensor) *ops.Tensor {
	return ops.Add(l.Question.Apply(question), ops.MatMul(student, l.Student))
}

// writer makes what is written to the memory. It does not see the skill: only
// the choice of slots does, so skills that share a slot must share a meaning.
type writer struct {
	Question, Outcome *ops.Parameter
}

// slotScale makes the choice of slots learn faster than the rest, before the rest has used the data up.
const slotScale = 5

// NewPlus reads every size. The hidden layers of ability and difficulty are twice and once Hidden wide.
func NewPlus(s Sizes) *Plus {
	const question, student = features.QuestionWidth, features.StudentWidth
	n := &Plus{Layers: Layers{sizes: s, IRT: true, Reads: Reads{History: true}}}
	both := func(name string) fromFeatures {
		return fromFeatures{n.Linear(name+".question", question, s.Key), n.Projection(name+".student", student, s.Key, question+student)}
	}
	n.Response, n.Seen, n.Signed = n.ResponseTable("response", s.Key), both("seen"), both("signed")
	n.Sign = n.New("sign", 2, s.Key, 1)
	n.Gates, n.Recurrence = n.Linear("gates", s.Key, 4*s.Hidden), n.Projection("recurrence", s.Hidden, 4*s.Hidden, s.Hidden)

	n.Slots, n.First = n.bySkill("slots", s.Slots, 0.03), n.New("first_memory", s.Slots, s.Value, embeddingSpread)
	n.Erase = writer{n.Projection("erase.question", question, s.Value, question), n.New("erase.outcome", 2, s.Value, embeddingSpread)}
	n.Add = writer{n.Projection("add.question", question, s.Value, question), n.New("add.outcome", 2, s.Value, 1)}

	wide := 2 * s.Hidden
	into := func(name string, in int) *ops.Parameter {
		return n.Projection("ability.from_"+name, in, wide, s.Hidden+s.Value+student)
	}
	n.Exercise, n.FromScores = n.SkillTable("exercise", s.Key), ops.Linear{Weights: into("scores", student), Bias: n.Bias("ability.hidden_bias", wide)}
	n.FromState, n.FromRead = into("state", s.Hidden), into("read", s.Value)
	n.FromExercise, n.FromPlace = into("exercise", s.Key), into("place", features.PlaceWidth)
	n.Ability, n.DirectAbility = n.Linear("ability", wide, 1), n.New("ability.direct", student, 1, 0)

	n.FromQuestion, n.FromSkill = n.Linear("difficulty.from_question", question, s.Hidden), n.SkillTable("difficulty.from_skill", s.Hidden)
	n.Difficulty, n.DirectDifficulty = n.Projection("difficulty.weights", s.Hidden, 1, s.Hidden), n.New("difficulty.direct", question, 1, 0)
	n.SkillEffect = n.bySkill("difficulty.skill", 1, 0)
	return n
}

// Forward implements Network.
func (n *Plus) Forward(in *Inputs) Outputs {
	question, student := in.History(0, features.QuestionWidth), in.History(features.QuestionWidth, features.StudentWidth)
	place := in.History(features.QuestionWidth-features.PlaceWidth, features.PlaceWidth)
	skills, outcome := in.Questions(), in.Outcomes()
	drop := func(x *ops.Tensor) *ops.Tensor { return ops.Dropout(x, n.sizes.Dropout) }

	x := ops.Add( // [answers, key]: all that an answer tells
		ops.Lookup(n.Response, in.Responses().Bags).At(in.Responses().Row),
		n.Seen.apply(question, student),
		ops.Multiply(n.Signed.apply(question, student), in.Use(n.Sign).At(outcome)))
	h := ops.Shift(ops.LSTM(n.Gates.Apply(drop(x)), n.Recurrence, in.Windows), in.Windows)

	written := func(l writer) *ops.Tensor {
		return ops.Add(ops.MatMul(question, l.Question), in.Use(l.Outcome).At(outcome))
	}
	w := ops.Softmax(ops.Lookup(n.Slots, skills.Bags).Scale(slotScale)).At(skills.Row)
	r := ops.MemoryScan(w, ops.Sigmoid(written(n.Erase)), ops.Tanh(written(n.Add)), n.First, in.Windows)

	k := ops.Lookup(n.Exercise, skills.Bags).At(skills.Row)
	m := ops.ReLU(ops.Add(n.FromScores.Apply(student), ops.MatMul(drop(h), n.FromState), ops.MatMul(r, n.FromRead),
		ops.MatMul(k, n.FromExercise), ops.MatMul(place, n.FromPlace)))
	ability := ops.Add(n.Ability.Apply(drop(m)), ops.MatMul(student, n.DirectAbility))

	// Difficulty starts as minus the fitted easiness, which is the first feature, and learns a correction.
	d := ops.ReLU(ops.Add(n.FromQuestion.Apply(question), ops.Lookup(n.FromSkill, skills.Bags).At(skills.Row)))
	difficulty := ops.Add(in.History(0, 1).Scale(-1), ops.MatMul(d, n.Difficulty), ops.MatMul(question, n.DirectDifficulty),
		ops.Lookup(n.SkillEffect, skills.Bags).At(skills.Row))

	return Outputs{Logit: ops.Add(ability, difficulty.Scale(-1)), Ability: ability, Difficulty: difficulty, Slope: 1, Attention: w}
}

// Direct is a network whose logit has a part that is linear in the features of History, beyond the first feature itself.
type Direct interface {
	// Mute makes that part the whole logit.
	Mute(ops.Values)
	// AddDirect adds to that part.
	AddDirect(ops.Values, features.Regression)
}

// Mute implements Direct.
func (n *Plus) Mute(values ops.Values) {
	clear(values.Of(n.Ability.Weights))
	clear(values.Of(n.Difficulty))
}

// AddDirect implements Direct.
func (n *Plus) AddDirect(values ops.Values, r features.Regression) {
	for i, weight := range r[:features.QuestionWidth] {
		values.Of(n.DirectDifficulty)[i] -= float32(weight)
	}
	for i, weight := range r[features.QuestionWidth:features.HistoryWidth] {
		values.Of(n.DirectAbility)[i] += float32(weight)
	}
	values.Of(n.Ability.Bias)[0] += float32(r[features.HistoryWidth])
}
