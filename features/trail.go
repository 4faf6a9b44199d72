package features

import (
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/state"
)

// trail tracks the paths that a student takes. It builds on the student's history, and must observe each answer before that does.
type trail struct {
	history *history
	paths   *Paths
	trailRecord
}

type trailRecord struct {
	Route    route
	Last     [reach]float32    // residuals, as in surprise; the latest first
	Attempts [5]stretch        // by attemptKind
	Own      [ownSlots]ownPath // by key modulo ownSlots
}

// ownPath is the student's own answers at the end of a path of skills. Only a path with training answers gets one.
type ownPath struct {
	Key     int32
	Answers stretch
}

// ownSlots keeps a student's state from growing with each new path. A path takes its slot from any other.
const ownSlots = 128

// ownKinds is the paths on which a student has a record.
var ownKinds = [...]struct {
	kind              int
	strength, answers Feature
}{{twoSkills, TwoSkillsStrength, TwoSkillsAnswers}, {threeSkills, ThreeSkillsStrength, ThreeSkillsAnswers}}

func (t *trail) reset() { t.trailRecord = trailRecord{} }

// pose completes q, after the history has.
func (t *trail) pose(q *posed) {
	q.skillsHash = hashOfSkills(q.Skills)
	t.Route.keys(q.Item, int(q.onItem.Right)+int(q.onItem.Wrong), q.skillsHash, &q.keys)
	q.places = t.paths.find(&q.keys)
}

// attemptKind is 0 for a first attempt at an item. The others differ in the last outcome on the item, and in whether that was the last answer.
func (t *trail) attemptKind(q *posed) int {
	if q.onItem.Step == 0 {
		return 0
	}
	return 1 + numeric.Bit(q.onItem.LastRight) + 2*numeric.Bit(q.onItem.Step == t.history.All.Step)
}

func (t *trail) observe(q *posed, outcome Outcome) {
	own := surpriseOf(outcome.Correct, q.skillLogit+q.item.Logit+t.history.All.strength(prior))
	for _, o := range ownKinds {
		if t.paths.slots[q.places[o.kind]].Weight == 0 {
			continue
		}
		key := q.keys[o.kind]
		r := &t.Own[key%ownSlots]
		if r.Key != key {
			*r = ownPath{Key: key}
		}
		r.Answers.addSurprise(own)
	}
	t.Attempts[t.attemptKind(q)].addSurprise(own)
	t.Route.add(q.Item, q.skillsHash, outcome.Correct)
	copy(t.Last[1:], t.Last[:])
	t.Last[0] = own.Residual
}

func (s *stretch) addSurprise(own surprise) {
	s.Answers, s.Residual, s.Weight = s.Answers+1, s.Residual+own.Residual, s.Weight+own.Weight
}

// pathPrior is the precision of the prior on the effect of a path, and on the slope of a link.
const pathPrior = 3

// describe fills the features OfPaths.
func (t *trail) describe(q *posed, x *values) {
	places, slots := &q.places, t.paths.slots
	for kind, place := range places[:pathKinds] {
		x.set(TwoSkillsEffect+Feature(kind), slots[place].Residual/(slots[place].Weight+pathPrior))
	}
	for i, kind := range [...]int{twoSkills, threeSkills, twoItems, attempt} {
		x.set(TwoSkillsCertainty+Feature(i), Effect{Weight: slots[places[kind]].Weight}.certainty())
	}
	var linked float32
	for i, place := range places[pathKinds:] {
		linked += t.Last[i] * slots[place].Residual / (slots[place].Weight + pathPrior)
	}
	x.set(LinkedResiduals, linked)

	for _, o := range ownKinds {
		if r := &t.Own[q.keys[o.kind]%ownSlots]; r.Key == q.keys[o.kind] {
			x.set(o.strength, r.Answers.strength(prior))
			x.set(o.answers, log1p(r.Answers.Answers))
		}
	}
	x.set(AttemptStrength, t.Attempts[t.attemptKind(q)].strength(prior))
}

func (t *trail) undo(_ Question, original tracker) { t.trailRecord = original.(*trail).trailRecord }

func (t *trail) save(saved []byte) []byte { return state.AppendRecord(saved, &t.trailRecord) }

func (t *trail) load(r *state.Reader) {
	state.ReadRecord(r, &t.trailRecord)
	r.Require(finite(t.Last[:]...) && !slices.ContainsFunc(t.Attempts[:], func(s stretch) bool { return !s.sound() }))
	r.Require(!slices.ContainsFunc(t.Own[:], func(o ownPath) bool { return !o.Answers.sound() }))
}
