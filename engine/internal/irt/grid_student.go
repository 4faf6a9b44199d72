package irt

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

// gridStudent is the posterior of one ability on the grid. The density at a node is
// mass / rescale^rescaled, so no history underflows, and an answer costs no logarithm.
type gridStudent struct {
	*bank
	lowest, step   float64 // of the nodes
	mass, rescaled [axisNodes]float64

	summary summary
	stale   bool
	scratch [curveWidth]float64
}

const rescale = 0x1p256

// summary is the posterior as evenly spaced points.
type summary struct {
	first, step    float64
	weights        []float64
	mean, variance float64
}

func (s *gridStudent) abilityAt(node int) float64 { return float64(node)*s.step + s.lowest }

func newGridStudent(m *gridModel) *gridStudent {
	mean, spread := m.group.of(0)
	s := &gridStudent{bank: m.bank, lowest: mean - reach*spread, step: axisStep * spread}
	s.Reset()
	return s
}

func (s *gridStudent) Reset() { s.mass, s.rescaled, s.stale = axisPrior(), [axisNodes]float64{}, true }

func (s *gridStudent) Undo(_ model.Question, original online.Student) {
	s.mass, s.rescaled, s.stale = original.(*gridStudent).mass, original.(*gridStudent).rescaled, true
}

func (s *gridStudent) Observe(q model.Question, outcome model.Outcome) {
	_, x := s.find(q, s.scratch[:])
	low, high := x.chances(outcome.Correct)
	// The odds against knowing fall by one factor from node to node.
	odds, factor := math.Exp(-x[0]*s.lowest-x.intercept()), math.Exp(-x[0]*s.step)
	for node := range s.mass {
		mass := s.mass[node] * (high + low*odds) / (1 + odds)
		if mass < 1/rescale {
			mass *= rescale
			s.rescaled[node]++
		}
		s.mass[node], odds = mass, odds*factor
	}
	s.stale = true
}

func (s *gridStudent) posterior() *summary {
	if s.stale {
		s.summarise()
		s.stale = false
	}
	return &s.summary
}

func (s *gridStudent) summarise() {
	var density [axisNodes]float64
	fewest, peak := s.rescaled[0], 0
	for _, times := range s.rescaled {
		if times < fewest {
			fewest = times
		}
	}
	for node, mass := range s.mass {
		switch s.rescaled[node] - fewest {
		case 0:
			density[node] = mass
		case 1:
			density[node] = mass / rescale
		}
		if density[node] > density[peak] {
			peak = node
		}
	}
	first, end, negligible := 0, axisNodes, 1e-10*density[peak]
	for density[first] < negligible {
		first++
	}
	for density[end-1] < negligible {
		end--
	}
	s.summary.set(s.abilityAt(first), s.step, density[first:end]...)
	if s.summary.variance < s.step*s.step/2 {
		s.sharpen(max(1, min(peak, axisNodes-2)))
	}
}

// sharpen is for a posterior too narrow for the grid, which by then is normal: the
// parabola through three logarithms gives its mean and variance.
func (s *gridStudent) sharpen(peak int) {
	logAt := func(node int) float64 { return math.Log(s.mass[node]) - s.rescaled[node]*math.Log(rescale) }
	below, at, above := logAt(peak-1), logAt(peak), logAt(peak+1)
	if bend := 2*at - below - above; bend > 1 {
		mean := s.abilityAt(peak) + s.step*max(-1, min(1, (above-below)/(2*bend)))
		step := s.step * math.Sqrt(3/bend)
		s.summary.set(mean-step, step, 1, 4, 1) // the three Gauss-Hermite points
	}
}

func (p *summary) set(first, step float64, weights ...float64) {
	var total, places, squares float64
	for i, weight := range weights {
		total, places, squares = total+weight, places+weight*float64(i), squares+weight*float64(i*i)
	}
	p.first, p.step, p.weights = first, step, slices.Grow(p.weights[:0], axisNodes)[:len(weights)]
	scale := 1 / total
	for i, weight := range weights {
		p.weights[i] = weight * scale
	}
	places *= scale
	p.mean, p.variance = first+step*places, step*step*max(0, squares*scale-places*places)
}

// right returns the chance of a right answer, averaged over the posterior.
func (p *summary) right(x item) float64 {
	odds, factor, knows := math.Exp(-x[0]*p.first-x.intercept()), math.Exp(-x[0]*p.step), 0.0
	for _, weight := range p.weights {
		knows, odds = knows+weight/(1+odds), odds*factor
	}
	return x.rightIf(knows)
}

func (s *gridStudent) Predict(q model.Question) model.Prediction {
	_, x := s.find(q, s.scratch[:])
	p := s.posterior()
	return predictionOf(x.curve(), p.right(x), p.mean)
}

func predictionOf(curve model.ItemCurve, right, ability float64) model.Prediction {
	return model.Prediction{Probability: right, Ability: ability, Difficulty: curve.Difficulty, Information: curve.Information(ability)}
}

// Mastery is the chance of a right answer to the skill's typical item.
func (s *gridStudent) Mastery(skill int32) float64 {
	return s.posterior().right(s.typicalOf(int(skill)))
}

func (s *gridStudent) Abilities() (means, errors []float64) {
	p := s.posterior()
	return []float64{p.mean}, []float64{math.Sqrt(p.variance)}
}

func (s *gridStudent) AppendBinary(saved []byte) ([]byte, error) {
	return state.AppendFloats(state.AppendFloats(saved, s.mass[:]), s.rescaled[:]), nil
}

func (s *gridStudent) UnmarshalBinary(saved []byte) error {
	var mass, rescaled [axisNodes]float64
	r := state.NewReader(saved)
	r.Floats(mass[:], 1/rescale, 2)
	r.Floats(rescaled[:], 0, 1<<50)
	err := r.End()
	if err == nil {
		s.mass, s.rescaled, s.stale = mass, rescaled, true
	}
	return err
}
