package features

import (
	"runtime"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Easiness is the part of an answer's logit that does not depend on the student:
// an overall level, the mean of an effect for each skill, and an effect for the item.
//
// A plain share of right answers blames an item for being given to weak students.
// So the effects are fitted beside two more, for the student and for the student
// on that skill, which are then thrown away. All are shrunk toward zero.
type Easiness struct {
	Overall Effect
	Skills  []Effect
	Items   []Item
}

// Effect is an estimate with the evidence behind it.
type Effect struct {
	Logit  float32
	Weight float32 // Fisher information
}

// Item is what the students' attempts tell of an item.
type Item struct {
	Effect
	// Profile tells in what kind of exercise the item comes. With few answers to
	// an item, that says as much of the next one as those answers do.
	Profile [profileWidth]float32
	// Slopes tells how closely the item's outcome follows what came before it. Each is the mean,
	// shrunk toward zero, of its residual times another number.
	Slopes [slopeCount]float32
}

// The other numbers. Residuals here allow for the student's fitted effect.
const (
	onLast       = iota // the residual of the answer before, on whatever skills
	onSecondLast        // that of the one before it
	onStrength          // the student's fitted effect, which makes the slope a discrimination
	slopeCount
)

// The entries of a profile. Each is a mean over the first attempts, shrunk toward zero.
const (
	shareRight        = iota // from -1 to 1
	company                  // the students' strength on its skills, beyond their overall one
	outcomeBefore            // the residual of the answer before, if that had the same skills
	coupling                 // that residual times its own
	placeInRun               // log of the answers with the same skills just before it
	runGoesOn                // whether the next answer has the same skills
	placeInHistory           // log of the student's answers before it
	neighbourEffect          // of the other items with the same skills within two answers
	neighbourEvidence        // behind those effects
	profileWidth
)

// prior is the precision of every effect's prior, which is centred on zero.
const prior = 2

// certainty is the share of an estimate that comes from evidence rather than from the prior.
func (e Effect) certainty() float32 { return e.Weight / (e.Weight + prior) }

var noItem Item

func (e *Easiness) ofItem(item int32) *Item {
	if item == datasets.None {
		return &noItem
	}
	return &e.Items[item]
}

const fetchedItems = 64

// fetch brings some items into the cache. They lie far apart, and in a loop of their own the waits for memory overlap.
func (e *Easiness) fetch(items []int32) {
	var touched float32
	for _, id := range items {
		item := e.ofItem(id)
		touched += item.Logit + item.Slopes[slopeCount-1]
	}
	runtime.KeepAlive(touched)
}

// ofSkills returns the logit of an average item with these skills.
func (e *Easiness) ofSkills(skills []int32) float32 {
	var sum float32
	for _, skill := range skills {
		sum += e.Skills[skill].Logit
	}
	return e.Overall.Logit + sum/float32(max(len(skills), 1))
}

// describe fills the features OfQuestion.
func (q *posed) describe(x *values) {
	skill, item := q.skillLogit, q.item
	p := &item.Profile
	x.set(QuestionEasiness, skill+item.Logit)
	x.set(ItemEasiness, item.Logit)
	x.set(ExpectedScore, 2*q.chance-1)
	x.set(ItemShareRight, p[shareRight])

	x.set(SkillEasiness, skill)
	x.set(ItemCertainty, item.certainty())
	x.set(ItemEvidence, log1p(int32(attemptsPerWeight*min(item.Weight, 1e8))))
	x.set(ItemCompany, p[company])
	x.set(ItemOutcomeBefore, p[outcomeBefore])
	x.set(ItemCoupling, p[coupling])
	x.set(ItemPlaceInRun, p[placeInRun])
	x.set(ItemRunGoesOn, p[runGoesOn])
	x.set(ItemPlaceInHistory, p[placeInHistory])
	x.set(NeighbourEasiness, p[neighbourEffect])
	x.set(NeighbourCertainty, p[neighbourEvidence])
}

// attemptsPerWeight is about how many attempts give a Fisher information of 1.
const attemptsPerWeight = 5

// Attempts is about how many attempts an item's effect rests on.
func (item *Item) Attempts() float32 {
	return max(float32(numeric.Bit(item.Weight > 0)), attemptsPerWeight*item.Weight)
}

func (e *Easiness) grown(items, skills int) *Easiness {
	return &Easiness{e.Overall, numeric.Padded(e.Skills, skills), numeric.Padded(e.Items, items)}
}
