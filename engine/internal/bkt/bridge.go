package bkt

import (
	"context"
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Bridge is the chain of a student and an item (equations 13 to 16 of Deonovic et al. 2018).
// The student brings the rate of learning; the item brings forgetting, guess and slip.
// A chain starts at its equilibrium, where a right answer follows the IRT curve with
// ability = log learn and difficulty = log forget.
//
// Its units are the items, and a last one that stands in for any unknown item.
type Bridge struct {
	items      []float64 // [unit, bridgeWidth]
	shares     []float64 // by rate
	skillItems [][]int32

	itemSkills [][]int32 // by unit
	forgets    []float64 // by unit
	settled    []float64 // [skill, rate]: the mean mastery of its items at equilibrium
}

// An item's parameters are its difficulty, guess and slip.
const bridgeWidth = 3

// The grid of abilities, for rates of learning from 0.003 to 0.95.
const bridgeRates, topAbility, abilityStep = 24, -0.05, 0.25

var difficulties = model.Range{Least: -12, Most: -0.001}

var bridgeAbility, bridgeLearning = func() (abilities, rates [bridgeRates]float64) {
	for r := range rates {
		abilities[r] = topAbility - abilityStep*float64(bridgeRates-1-r)
		rates[r] = math.Exp(abilities[r])
	}
	return abilities, rates
}()

func (b *Bridge) item(unit int) []float64 { return b.items[unit*bridgeWidth:][:bridgeWidth] }
func (b *Bridge) unitCount() int          { return len(b.items) / bridgeWidth }
func (b *Bridge) unknown() int32          { return int32(b.unitCount() - 1) }
func (b *Bridge) rateShares() []float64   { return b.shares }

func (b *Bridge) units(q model.Question, one *[1]int32) []int32 {
	if one[0] = q.Item; q.Item == datasets.None {
		one[0] = b.unknown()
	}
	return one[:]
}

func (b *Bridge) chains(unit int32, into []chain) {
	forgetting := b.forgets[unit]
	for r := range into {
		into[r] = chain{bridgeLearning[r] / (bridgeLearning[r] + forgetting), bridgeLearning[r], forgetting}
	}
}

func (b *Bridge) emission(unit, _ int32) emission {
	x := b.item(int(unit))
	return emissionOf(x[1], x[2])
}

func (b *Bridge) curve(unit int) model.ItemCurve {
	x := b.item(unit)
	return model.ItemCurve{Discrimination: 1, Difficulty: x[0], Guess: x[1], Slip: x[2]}
}

func (b *Bridge) setForgets() {
	b.forgets = b.forgets[:0]
	for unit := range b.unitCount() {
		b.forgets = append(b.forgets, math.Exp(b.item(unit)[0]))
	}
}

// prepare computes what follows from the parameters.
func (b *Bridge) prepare() *Bridge {
	b.setForgets()
	b.settled = make([]float64, len(b.skillItems)*bridgeRates)
	b.itemSkills = make([][]int32, b.unitCount())
	var chains [bridgeRates]chain
	for skill, items := range b.skillItems {
		for _, item := range items {
			b.itemSkills[item] = append(b.itemSkills[item], int32(skill))
		}
		if len(items) == 0 {
			items = []int32{b.unknown()}
		}
		for _, item := range items {
			b.chains(item, chains[:])
			for r, c := range chains {
				b.settled[skill*bridgeRates+r] += c.prior / float64(len(items))
			}
		}
	}
	return b
}

// Predict implements model.Model.
func (b *Bridge) Predict(ctx context.Context, log *datasets.Log, on model.Compute) (*model.Predictions, error) {
	return online.Predict(ctx, log, on, b.Traits(), b.newStudent)
}

// NewTracer implements model.Model.
func (b *Bridge) NewTracer() model.Tracer { return online.Tracer(b.newStudent()) }

// Traits implements model.Model.
func (b *Bridge) Traits() model.Traits { return model.Traits{Ability: true, Difficulty: true} }

// Store implements model.Model.
func (b *Bridge) Store(t *model.Tensors) {
	model.Put(t, "bridge.items", b.items, b.unitCount(), bridgeWidth)
	model.Put(t, "bridge.shares", b.shares)
	online.PutLists(t, "bridge.skill_items", b.skillItems)
}

// LoadBridge is the inverse of Bridge.Store.
func LoadBridge(_ model.Settings, shape model.Shape, t *model.Tensors) (model.Model, error) {
	l := online.Loader{Tensors: t}
	b := &Bridge{
		items:  l.Floats("bridge.items", model.Range{Least: difficulties.Least, Most: 1}, shape.Items+1, bridgeWidth),
		shares: l.Floats("bridge.shares", probability, bridgeRates), skillItems: l.Lists("bridge.skill_items", shape.Skills, shape.Items),
	}
	if l.Err != nil {
		return nil, l.Err
	}
	return b.prepare(), nil
}

// SkillChains implements model.Curves.
func (b *Bridge) SkillChains() []model.SkillChain { return nil }

// ItemCurves implements model.Curves. Ability is the logarithm of the rate of learning, so it is below 0.
func (b *Bridge) ItemCurves() []model.ItemCurve {
	curves := make([]model.ItemCurve, b.unknown())
	for item := range curves {
		curves[item] = b.curve(item)
	}
	return curves
}

// Parameters implements model.Parameterized.
func (b *Bridge) Parameters() []model.Table {
	return []model.Table{{
		Scope: model.PerItem, Columns: model.ChainNames[forget:], Rows: int(b.unknown()),
		Row: func(item int, values []float64) []float64 {
			return append(append(values, b.forgets[item]), b.item(item)[1:]...)
		},
	}, {
		Scope: model.PerModel, Columns: []string{"learn", "ability", "share"}, Rows: bridgeRates,
		Row: func(r int, values []float64) []float64 {
			return append(values, bridgeLearning[r], bridgeAbility[r], b.shares[r])
		},
	}}
}
