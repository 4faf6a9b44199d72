package irt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

var anyNumber = model.Range{Least: -math.MaxFloat64, Most: math.MaxFloat64}

// Import implements model.Kind's function.
func (u Unidimensional) Import(_ model.Settings, shape model.Shape, table *datasets.Table) (model.Model, error) {
	cells := &online.Cells{Table: table}
	m := &gridModel{variant: u, bank: importBank(cells, shape, 1, u >= ThreePL, u == FourPL, func(row int) []float64 { return u.importCurve(cells, row) })}
	for row := range table.Len() {
		for _, name := range model.CurveNames {
			m.errors = append(m.errors, cells.Optional(row, name+"_se", model.Range{Most: math.MaxFloat64}, noError))
		}
	}
	return m, cells.Err
}

// importCurve returns the slope and the intercept of a row. Without discriminations, Rasch's own scale is meant.
func (u Unidimensional) importCurve(cells *online.Cells, row int) []float64 {
	slope, difficulty := 1.0, "difficulty"
	if u != Rasch || cells.Has("discrimination") {
		slope = cells.Required(row, "discrimination", slopes)
	} else if cells.Has("difficulty_logit") {
		difficulty = "difficulty_logit"
	}
	if u == Rasch {
		shared := cells.Optional(0, "discrimination", slopes, 1)
		cells.Require(slope == shared, row, "discrimination is %v, and %v in the first row, but in this model all items have the same", slope, shared)
	}
	furthest := 1.0001 * intercepts.Most / slope // it allows for rounding
	given := cells.Required(row, difficulty, model.Range{Least: -furthest, Most: furthest})
	intercept := -cells.Optional(row, "difficulty_logit", anyNumber, math.NaN())
	if -intercept/slope != given {
		intercept = online.Invert(func(x float64) float64 { return -x / slope }, given, -slope*given)
	}
	return []float64{slope, intercept}
}

// ImportDynamic implements model.Kind's function. A table of items does not give the drift.
func ImportDynamic(settings model.Settings, shape model.Shape, table *datasets.Table) (model.Model, error) {
	m, err := Rasch.Import(settings, shape, table)
	return &filterModel{bank: m.(*gridModel).bank, dynamic: true}, err
}

// LoadingColumn names the column of a table for one dimension, counted from 0.
func LoadingColumn(axis int) string { return fmt.Sprint("loading_", axis+1) }

// ImportMIRT implements model.Kind's function.
func ImportMIRT(settings model.Settings, shape model.Shape, table *datasets.Table) (model.Model, error) {
	s, cells := settings.MIRT, &online.Cells{Table: table}
	switch {
	case s.Confirmatory:
		return nil, errors.New("a table of items does not say which skill each dimension is: continue a confirmatory mirt from its run")
	case table.Has(LoadingColumn(s.Dims)):
		return nil, fmt.Errorf("it has %s, but the model has %d dimensions", LoadingColumn(s.Dims), s.Dims)
	}
	b := importBank(cells, shape, s.Dims, s.Asymptotes != model.NoAsymptotes, s.Asymptotes == model.BothAsymptotes, func(row int) (x []float64) {
		for axis := range s.Dims {
			x = append(x, cells.Required(row, LoadingColumn(axis), anyNumber))
		}
		return append(x, cells.Required(row, "intercept", intercepts))
	})
	return &filterModel{bank: b}, cells.Err
}

// importBank reads the items. linear returns the loadings and the intercept of a row.
func importBank(cells *online.Cells, shape model.Shape, dims int, guess, slip bool, linear func(row int) []float64) *bank {
	asymptote := func(row int, name string, fitted bool) float64 {
		if fitted {
			return cells.Required(row, name, model.Range{Most: 1})
		}
		return cells.Optional(row, name, model.Range{}, 0)
	}
	var values []float64
	var reversed []int32
	for row := range cells.Len() {
		x := item(append(linear(row), asymptote(row, "guess", guess), asymptote(row, "slip", slip)))
		cells.Require(x.guess()+x.slip() < 1, row, "guess and slip add up to 1 or more")
		cells.Require(x.sound(), row, "a loading is beyond %v", loadings.Most)
		if values = append(values, x...); cells.Flagged(row, model.Reversed) {
			reversed = append(reversed, int32(row))
		}
	}
	b := newBank(newLayout(cells.Len(), dims, nil), slices.Clip(values), make([][]int32, cells.Len()), shape.Skills)
	b.reversed = reversed
	return b
}
