package bkt

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Import implements model.Kind's function for BKT without forgetting.
func Import(settings model.Settings, shape model.Shape, table *datasets.Table) (model.Model, error) {
	return importSkills(settings, shape, table, false)
}

// ImportForgetting implements model.Kind's function.
func ImportForgetting(settings model.Settings, shape model.Shape, table *datasets.Table) (model.Model, error) {
	return importSkills(settings, shape, table, true)
}

func importSkills(settings model.Settings, shape model.Shape, table *datasets.Table, forgets bool) (model.Model, error) {
	cells := &online.Cells{Table: table}
	m := &Model{skills: make([]float64, (shape.Skills+1)*width), flags: make([]uint8, shape.Skills+1), onlySkills: true}
	m.setSpread(0, false)
	for row := range table.Len() {
		x := m.unit(row)
		for i, name := range model.ChainNames {
			if i == forget && !forgets {
				cells.Optional(row, name, model.Range{}, 0)
			} else {
				x[i] = cells.Required(row, name, probability)
			}
		}
		cells.Require(x[guess]+x[slip] < 1 || settings.BKT.AllowInverted, row, "guess and slip add up to 1 or more, which needs allow-inverted")
		for i, flag := range flagNames {
			m.flags[row] |= uint8(int32(numeric.Bit(cells.Flagged(row, flag)))) << i
		}
	}
	return m, cells.Err
}

// ImportBridge implements model.Kind's function. A table of items does not give the shares of the rates.
func ImportBridge(_ model.Settings, _ model.Shape, table *datasets.Table) (model.Model, error) {
	cells, b := &online.Cells{Table: table}, &Bridge{shares: make([]float64, bridgeRates)}
	forgets := model.Range{Least: math.Exp(difficulties.Least), Most: math.Exp(difficulties.Most)}
	for row := range table.Len() {
		given := cells.Required(row, "forget", forgets)
		difficulty := difficulties.Clamp(online.Invert(math.Exp, given, math.Log(given)))
		g, s := cells.Required(row, "guess", probability), cells.Required(row, "slip", probability)
		cells.Require(g+s < 1, row, "guess and slip add up to 1 or more")
		b.items = append(b.items, difficulty, g, s)
	}
	b.items = append(b.items, usualAbility, usualGuess, usualSlip)
	return b.prepare(), cells.Err
}
