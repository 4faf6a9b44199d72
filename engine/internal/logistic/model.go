package logistic

import (
	"context"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Model is a fitted regression.
type Model struct {
	*layout
	weights []float64
}

// Predict implements model.Model.
func (m *Model) Predict(ctx context.Context, log *datasets.Log, on model.Compute) (*model.Predictions, error) {
	return online.Predict(ctx, log, on, m.Traits(), m.newStudent)
}

// NewTracer implements model.Model.
func (m *Model) NewTracer() model.Tracer { return online.Tracer(m.newStudent()) }

// Traits implements model.Model.
func (m *Model) Traits() model.Traits { return model.Traits{} }

// Store implements model.Model.
func (m *Model) Store(t *model.Tensors) { model.Put(t, "logistic.weights", m.weights) }

// Load is the inverse of Model.Store.
func (f Features) Load(_ model.Settings, shape model.Shape, t *model.Tensors) (model.Model, error) {
	l, loader := newLayout(f, shape), online.Loader{Tensors: t}
	m := &Model{layout: l, weights: loader.Floats("logistic.weights", model.Range{Least: -1e30, Most: 1e30}, l.size())}
	return m, loader.Err
}

// Parameters implements model.Parameterized. A skill's weights include the shared ones.
func (m *Model) Parameters() []model.Table {
	var tables []model.Table
	for _, scope := range []model.Scope{model.PerSkill, model.PerItem, model.PerModel} {
		table := model.Table{Scope: scope, Rows: m.rows(scope)}
		var terms []int
		for t, term := range m.terms {
			if term.weights == shared && scope == model.PerModel || term.weights != shared && scope == term.of {
				terms, table.Columns = append(terms, t), append(table.Columns, term.name)
			}
		}
		var onSide []float64
		if scope == model.PerModel {
			table.Columns, onSide = append(table.Columns, m.sideNames()...), m.weights[m.side.first:]
		}
		table.Row = func(row int, values []float64) []float64 {
			for _, t := range terms {
				if values = append(values, m.weights[t]); scope != model.PerModel {
					values[len(values)-1] += m.weights[m.own[t]+row]
				}
			}
			return append(values, onSide...)
		}
		if terms != nil {
			tables = append(tables, table)
		}
	}
	return tables
}
