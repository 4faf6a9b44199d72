// Package mastery reads from a student's answers the chance of a right answer to a typical item of each skill.
//
// It is an Elo rating (Pelánek 2016) whose step sizes are fitted. As of time t, the rating of a skill is
//
//	level + coupling·Δability + sway·Δform − cooling·2(1 − exp(−2·hours)) − fading·log(1 + days)
//
// where the changes, hours and days are since its last answer. Its logit of mastery is that and two offsets: the student's
// own, and that in the skill's topic. An answer moves the level of its skills by step·surprise.
// The ability, the form and the offsets share the least of those moves.
// The steps, the share, coupling, sway, cooling and fading are logistic functions, so none is negative. Whatever the weights:
//
//   - a right answer lowers no skill, and a wrong one raises none;
//   - each skill that was asked moves at least as far as any other;
//   - time away raises no skill.
//
// An answer costs the same however long the history is. The network is never run, so every network has the same reading.
package mastery

import (
	"errors"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Model is the fitted part of the reading. It never changes.
type Model struct {
	easiness easiness
	topics   []int32 // by skill
	weights  []float64
	fades    bool    // training had clock times
	answers  float64 // that the weights rest on
}

// What an answer decides. Each gate has weights on the inputs, one set for wrong answers and one for right ones.
const (
	stepGate = iota
	shareGate
	couplingGate
	offsetGate
	fadingGate // this and the next need clock times
	coolingGate
	gateCount
)

// The weights that all skills share: those of the gates, and then these.
const (
	firstLevel    = 2*gateCount*inputCount + iota // of a skill that is not yet met
	firstSlope                                    // of that level, on the skill's easiness
	firstCoupling                                 // the logit of its coupling
	firstSway                                     // the logit of how much a skill follows the student's form
	itemSlope                                     // of the expected answer, on the item's easiness
	warmUp                                        // added to the logit of an answer in the same session, by a fit alone
	topicStep                                     // a third of the logit of a topic's first step, so that a fit moves it far
	sharedWeights
)

// The weights of each skill, which are added to the shared ones.
const (
	ownLevel = iota
	ownFirstCoupling
	ownSway
	ownGates
	skillWeights = ownGates + 2*gateCount
)

func ofSkill(skill int32, which int) int { return sharedWeights + int(skill)*skillWeights + which }

// Unfitted returns a model for want of training data, with the usual weights, one topic and no fading. It takes the chance of a right
// answer to each skill and each item, for a student without answers.
func Unfitted(skills, items []float64) *Model {
	const worth = 10_000 // answers, should a fit go on from it
	m := &Model{
		easiness: easinessFrom(skills, items), topics: make([]int32, len(skills)),
		weights: numeric.Padded(usualWeights[:], ofSkill(int32(len(skills)), 0)), answers: worth,
	}
	m.weights[firstLevel], m.weights[firstSlope] = 0, 1
	return m
}

const (
	weightsTensor = "mastery.weights"
	skillsTensor  = "mastery.skill_counts"
	itemsTensor   = "mastery.item_counts"
	fadesTensor   = "mastery.fades"
	topicsTensor  = "mastery.topics"
	answersTensor = "mastery.answers"
)

// Store adds the model to a model file.
func (m *Model) Store(t *model.Tensors) {
	model.Put(t, weightsTensor, m.weights)
	model.Put(t, fadesTensor, []bool{m.fades})
	model.Put(t, answersTensor, []float64{m.answers})
	putTallies(t, skillsTensor, m.easiness.skills)
	putTallies(t, itemsTensor, m.easiness.items)
	model.Put(t, topicsTensor, m.topics)
}

// Load is the inverse of Store. It returns nil if the file has no such model.
func Load(t *model.Tensors, shape model.Shape) (*Model, error) {
	if _, stored := t.ByName[weightsTensor]; !stored {
		return nil, nil
	}
	weights, err1 := model.Get[float64](t, weightsTensor, ofSkill(int32(shape.Skills), 0))
	fades, err2 := model.Get[bool](t, fadesTensor, 1)
	answers, err3 := model.Get[float64](t, answersTensor, 1)
	skills, err4 := getTallies(t, skillsTensor, shape.Skills)
	items, err5 := getTallies(t, itemsTensor, shape.Items)
	topics, err6 := getTopics(t, shape.Skills)
	if err := errors.Join(err1, err2, err3, err4, err5, err6); err != nil {
		return nil, err
	}
	if answers[0] < 0 || slices.ContainsFunc(weights, func(w float64) bool { return math.Abs(w) > largestWeight }) {
		return nil, errors.New("a weight of mastery is out of range")
	}
	return &Model{easiness: newEasiness(skills, items), topics: topics, weights: weights, fades: fades[0], answers: answers[0]}, nil
}

const largestWeight = 30
