package bkt

import (
	"context"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Model is BKT. Its units are the skills, and a last one with the pooled parameters,
// which follows all answers that have no known skill.
type Model struct {
	skills []float64 // [unit, width]
	flags  []uint8   // by unit
	items  []float64 // [item, 2]: guess and slip; nil unless they are per item

	// A student's logit of learning is the skill's plus spread times a standard normal.
	spread float64
	boosts []float64 // by rate: the factor on the odds of learning
	shares []float64

	onlySkills bool // it is a table to go on from, without pooled parameters or a spread
}

// The flags of a skill.
const (
	thin = 1 << iota
	onBound
	unconverged
)

var flagNames = []string{"thin", "bound", "unconverged"}

// rateNodes is the grid of a student's standardised rate of learning.
var rateNodes = []float64{-3, -2.25, -1.5, -0.75, 0, 0.75, 1.5, 2.25, 3}

const mostSpread = 3

func (m *Model) setSpread(spread float64, perStudent bool) {
	m.spread, m.boosts, m.shares = spread, []float64{1}, []float64{1}
	if !perStudent {
		return
	}
	m.boosts, m.shares = nil, nil
	for _, z := range rateNodes {
		m.boosts, m.shares = append(m.boosts, math.Exp(spread*z)), append(m.shares, math.Exp(-z*z/2))
	}
	floats.Scale(1/floats.Sum(m.shares), m.shares)
}

func (m *Model) unit(unit int) []float64 { return m.skills[unit*width:][:width] }
func (m *Model) unitCount() int          { return len(m.flags) }
func (m *Model) pooled() int             { return len(m.flags) - 1 }
func (m *Model) rateShares() []float64   { return m.shares }

func (m *Model) units(q model.Question, one *[1]int32) []int32 {
	if len(q.Skills) > 0 {
		return q.Skills
	}
	one[0] = int32(m.pooled())
	return one[:]
}

func (m *Model) chains(unit int32, into []chain) {
	x := m.unit(int(unit))
	for r, boost := range m.boosts {
		into[r] = chain{x[prior], boosted(x[learn], boost), x[forget]}
	}
}

// boosted multiplies the odds of a probability.
func boosted(p, boost float64) float64 { return p * boost / (1 - p + p*boost) }

func (m *Model) emission(unit, item int32) emission {
	if m.items != nil && item != datasets.None {
		return emissionOf(m.items[2*item], m.items[2*item+1])
	}
	x := m.unit(int(unit))
	return emissionOf(x[guess], x[slip])
}

func (m *Model) newStudent() *student { return newStudent(m) }

// Predict implements model.Model.
func (m *Model) Predict(ctx context.Context, log *datasets.Log, on model.Compute) (*model.Predictions, error) {
	return online.Predict(ctx, log, on, m.Traits(), m.newStudent)
}

// NewTracer implements model.Model.
func (m *Model) NewTracer() model.Tracer { return online.Tracer(m.newStudent()) }

// Traits implements model.Model.
func (m *Model) Traits() model.Traits { return model.Traits{} }

// Store implements model.Model.
func (m *Model) Store(t *model.Tensors) {
	model.Put(t, "bkt.skills", m.skills, m.unitCount(), width)
	model.Put(t, "bkt.flags", m.flags)
	model.Put(t, "bkt.spread", []float64{m.spread})
	if m.items != nil {
		model.Put(t, "bkt.items", m.items, len(m.items)/2, 2)
	}
}

// Load is the inverse of Model.Store.
func Load(settings model.Settings, shape model.Shape, t *model.Tensors) (model.Model, error) {
	l := online.Loader{Tensors: t}
	m := &Model{skills: l.Floats("bkt.skills", probability, shape.Skills+1, width), flags: l.Bytes("bkt.flags", shape.Skills+1)}
	if settings.BKT.ItemGuessSlip {
		m.items = l.Floats("bkt.items", probability, shape.Items, 2)
	}
	spread := l.Floats("bkt.spread", model.Range{Most: mostSpread}, 1)
	if l.Err != nil {
		return nil, l.Err
	}
	m.setSpread(spread[0], settings.BKT.StudentLearning)
	return m, nil
}

// ItemCurves implements model.Curves.
func (m *Model) ItemCurves() []model.ItemCurve { return nil }

// SkillChains implements model.Curves.
func (m *Model) SkillChains() []model.SkillChain {
	chains := make([]model.SkillChain, m.pooled())
	for skill := range chains {
		x := m.unit(skill)
		chains[skill] = model.SkillChain{Prior: x[prior], Learn: x[learn], Forget: x[forget], Guess: x[guess], Slip: x[slip]}
	}
	return chains
}

// Parameters implements model.Parameterized.
func (m *Model) Parameters() []model.Table {
	tables := []model.Table{{
		Scope: model.PerSkill, Columns: model.ChainNames[:], Rows: m.pooled(), Flags: m.flagsOf,
		Row: func(skill int, values []float64) []float64 { return append(values, m.unit(skill)...) },
	}, {
		Scope: model.PerModel, Columns: append(model.ChainNames[:], "learn_spread"), Rows: 1,
		Row: func(_ int, values []float64) []float64 {
			return append(append(values, m.unit(m.pooled())...), m.spread)
		},
	}}
	if m.items != nil {
		tables = append(tables, model.Table{
			Scope: model.PerItem, Columns: model.ChainNames[guess:], Rows: len(m.items) / 2,
			Row: func(item int, values []float64) []float64 { return append(values, m.items[2*item:][:2]...) },
		})
	}
	return tables
}

func (m *Model) flagsOf(skill int) string {
	var words []string
	for i, name := range flagNames {
		if m.flags[skill]>>i&1 == 1 {
			words = append(words, name)
		}
	}
	return strings.Join(words, " ")
}
