package bkt

import (
	"errors"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
)

// Equilibrium returns the IRT curve that each chain of a BKT or Bridge settles on.
func Equilibrium(fitted model.Model) (model.Table, error) {
	switch m := fitted.(type) {
	case *Bridge:
		return model.Table{
			Scope: model.PerItem, Columns: model.CurveNames[:], Rows: int(m.unknown()),
			Row: func(item int, values []float64) []float64 { return m.curve(item).Append(values) },
		}, nil
	case *Model:
		return m.equilibrium()
	}
	return model.Table{}, errors.New("only bkt-forget and bkt-irt have an equilibrium")
}

// equilibrium is equations 6 to 12.
func (m *Model) equilibrium() (model.Table, error) {
	chains := m.SkillChains()
	for _, c := range chains {
		if c.Forget == 0 {
			return model.Table{}, errors.New("forgetting is 0, so everyone ends in mastery and the difficulty, log forget, has no finite value; train bkt-forget instead")
		}
		if c.Learn == 0 {
			return model.Table{}, errors.New("learning is fixed at 0, so no one ends in mastery and the ability, log learn, has no finite value")
		}
	}
	return model.Table{
		Scope: model.PerSkill, Columns: slices.Concat(model.CurveNames[:], []string{"ability", "mastery", "probability"}),
		Rows: len(chains), Flags: m.flagsOf,
		Row: func(skill int, values []float64) []float64 {
			c := chains[skill]
			curve, ability := model.ItemCurve{Discrimination: 1, Difficulty: math.Log(c.Forget), Guess: c.Guess, Slip: c.Slip}, math.Log(c.Learn)
			return append(curve.Append(values), ability, c.Learn/(c.Learn+c.Forget), curve.At(ability))
		},
	}, nil
}
