package bkt

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/state"
)

// family says which chains an answer belongs to, and what they are like.
type family interface {
	unitCount() int
	// units may use one for its result.
	units(q model.Question, one *[1]int32) []int32
	// rateShares is the share of students at each rate of learning.
	rateShares() []float64
	// chains fills in a unit's chain at each rate.
	chains(unit int32, into []chain)
	emission(unit, item int32) emission
}

// student is the state of one student in any family.
type student struct {
	family
	rates   []float64   // the posterior of the rate of learning
	lacking online.Rows // by unit and rate: the chance of no mastery at the next answer

	scratch []chain
	one     [1]int32
}

func newStudent(f family) *student {
	rates := slices.Clone(f.rateShares())
	return &student{family: f, rates: rates, lacking: online.Rows{Width: len(rates)}, scratch: make([]chain, len(rates))}
}

func (s *student) Reset() {
	copy(s.rates, s.rateShares())
	s.lacking.Reset()
}

func (s *student) Undo(q model.Question, original online.Student) {
	copy(s.rates, original.(*student).rates)
	s.lacking.Restore(&original.(*student).lacking, s.units(q, &s.one)...)
}

// Mastery is the chance that the chain of a unit is in the mastered state at its next answer.
func (s *student) Mastery(unit int32) (mastery float64) {
	if row := s.lacking.Find(unit); row != nil {
		return max(0, 1-floats.Dot(s.rates, row))
	}
	s.chains(unit, s.scratch)
	for r, c := range s.scratch {
		mastery += s.rates[r] * c.prior
	}
	return min(mastery, 1)
}

func (s *student) Predict(q model.Question) model.Prediction {
	units, sum := s.units(q, &s.one), 0.0
	for _, unit := range units {
		right := s.emission(unit, q.Item)[1]
		sum += right.no + (right.yes-right.no)*s.Mastery(unit)
	}
	return model.Prediction{Probability: model.Bound(sum / float64(len(units)))}
}

func (s *student) Observe(q model.Question, outcome model.Outcome) {
	for _, unit := range s.units(q, &s.one) {
		s.observe(unit, q.Item, outcome.Correct)
	}
}

func (s *student) observe(unit, item int32, correct bool) {
	s.chains(unit, s.scratch)
	row, outcome := s.lacking.Find(unit), s.emission(unit, item)[int32(numeric.Bit(correct))]
	if row == nil {
		row = s.lacking.Add(unit)
		for r, c := range s.scratch {
			row[r] = 1 - c.prior
		}
	}
	var chance float64
	for r, c := range s.scratch {
		now, atRate := states{row[r], 1 - row[r]}.given(outcome)
		if row[r] = c.advance(now).no; row[r] > 1 { // by rounding
			row[r] = 1
		}
		s.rates[r] = s.rates[r]*atRate + tiny
		chance += s.rates[r]
	}
	for r := range s.rates {
		s.rates[r] /= chance
	}
}

func (s *student) AppendBinary(saved []byte) ([]byte, error) {
	return s.lacking.Append(state.AppendFloats(saved, s.rates)), nil
}

var probability = model.Range{Least: 0, Most: 1}

func (s *student) UnmarshalBinary(saved []byte) error {
	r, rates := state.NewReader(saved), make([]float64, len(s.rates))
	r.Floats(rates, 0, 1)
	lacking, err := online.ReadRows(r, len(rates), s.unitCount(), probability)
	if err == nil {
		s.rates, s.lacking = rates, lacking
	}
	return err
}
