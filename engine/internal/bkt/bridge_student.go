package bkt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

type bridgeStudent struct {
	*student
	model *Bridge
	*gains
}

// gains is how far a student's chains are above their equilibrium, by rate and as a mean over each skill's items, so that
// mastery costs the same however many items a skill has. It is kept from the first time that mastery is asked for.
type gains struct {
	bySkill online.Rows
	kept    bool
}

func (b *Bridge) newStudent() bridgeStudent {
	return bridgeStudent{newStudent(b), b, &gains{bySkill: online.Rows{Width: bridgeRates}}}
}

// count adds an item's gains to its skills, or with a sign of -1 takes them back. They
// are rounded so that their sums are exact, and so the same in whatever order they came.
func (s bridgeStudent) count(item int32, sign float64) {
	const unit = 0x1p-52
	if !s.kept || item == datasets.None {
		return
	}
	row := s.lacking.Find(item)
	if row == nil {
		return
	}
	s.chains(item, s.scratch)
	for _, skill := range s.model.itemSkills[item] {
		sums, units := s.bySkill.Find(skill), 1/unit/float64(len(s.model.skillItems[skill]))
		if sums == nil {
			sums = s.bySkill.Add(skill)
		}
		for r, c := range s.scratch {
			sums[r] += sign * unit * math.RoundToEven((1-row[r]-c.prior)*units)
		}
	}
}

func (s bridgeStudent) Reset() {
	s.student.Reset()
	s.kept = false
}

func (s bridgeStudent) UnmarshalBinary(saved []byte) error {
	s.kept = false
	return s.student.UnmarshalBinary(saved)
}

func (s bridgeStudent) Undo(q model.Question, original online.Student) {
	s.count(q.Item, -1)
	s.student.Undo(q, original.(bridgeStudent).student)
	s.count(q.Item, 1)
}

func (s bridgeStudent) ability() float64 { return floats.Dot(s.rates, bridgeAbility[:]) }

func (s bridgeStudent) Abilities() (means, errors []float64) {
	mean, variance := s.ability(), 0.0
	for r, share := range s.rates {
		variance += share * (bridgeAbility[r] - mean) * (bridgeAbility[r] - mean)
	}
	return []float64{mean}, []float64{math.Sqrt(variance)}
}

func (s bridgeStudent) Predict(q model.Question) model.Prediction {
	p, curve := s.student.Predict(q), s.model.curve(int(s.units(q, &s.one)[0]))
	p.Ability, p.Difficulty = s.ability(), curve.Difficulty
	p.Information = curve.Information(p.Ability)
	return p
}

// Observe takes each unknown item for a new one, whose chain is at equilibrium.
func (s bridgeStudent) Observe(q model.Question, outcome model.Outcome) {
	s.count(q.Item, -1)
	s.student.Observe(q, outcome)
	s.count(q.Item, 1)
	if q.Item == datasets.None {
		row := s.lacking.Find(s.model.unknown())
		for r, c := range s.scratch {
			row[r] = 1 - c.prior
		}
	}
}

// Mastery is the expected share of the skill's items whose chains are in the mastered state.
func (s bridgeStudent) Mastery(skill int32) float64 {
	if !s.kept {
		s.bySkill.Reset()
		s.kept = true
		for item := range s.lacking.IDs() {
			s.count(item, 1)
		}
	}
	mastery := floats.Dot(s.rates, s.model.settled[skill*bridgeRates:][:bridgeRates])
	if sums := s.bySkill.Find(skill); sums != nil {
		mastery += floats.Dot(s.rates, sums)
	}
	return probability.Clamp(mastery)
}
