package irt

import (
	"context"
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

// filterModel is a fitted model that follows a student by the filter.
type filterModel struct {
	*bank
	population
	dynamic bool
}

func (m *filterModel) Predict(ctx context.Context, log *datasets.Log, on model.Compute) (*model.Predictions, error) {
	return online.Predict(ctx, log, on, m.Traits(), m.newStudent)
}

func (m *filterModel) NewTracer() model.Tracer { return online.Tracer(m.newStudent()) }

func (m *filterModel) Store(t *model.Tensors) {
	m.store(t)
	m.group.store(t)
	if m.dynamic {
		model.Put(t, "irt.drift", []float64{m.drift})
	}
	if m.chosen != nil {
		model.Put(t, "irt.links", m.links)
		online.PutLists(t, "irt.item_dimensions", m.chosen)
	}
}

func (m *filterModel) Parameters() []model.Table {
	if m.dynamic {
		whole := model.Table{
			Scope: model.PerModel, Columns: []string{"drift", "drift_logit"}, Rows: 1,
			Row: func(_ int, values []float64) []float64 {
				return append(append(values, m.drift, m.drift*m.values[0]), m.group...)
			},
		}
		if m.group != nil {
			whole.Columns = append(whole.Columns, m.group.table(1).Columns...)
		}
		return []model.Table{m.withLogits(m.curveTable()), whole}
	}
	columns := []string{"intercept"}
	for axis := range m.dims() {
		columns = append(columns, LoadingColumn(axis))
	}
	items := m.curveTable(columns...)
	items.Row = func(i int, values []float64) []float64 {
		x := m.item(m.values, i)
		values = append(append(x.curve().Append(values), x.intercept()), make([]float64, m.dims())...)
		for j, axis := range m.axes(i) {
			values[len(values)-m.dims()+int(axis)] = x[j]
		}
		return values
	}
	if m.chosen == nil {
		return []model.Table{items, m.group.table(m.dims())}
	}
	return []model.Table{items, {
		Scope: model.PerSkill, Columns: []string{"dimension", "general_correlation"}, Rows: m.dims(),
		Row: func(skill int, values []float64) []float64 { return append(values, float64(skill+1), m.links[skill]) },
	}, m.group.table(m.dims())}
}

// filterStudent is one student's belief.
type filterStudent struct {
	*filterModel
	belief
	gain, scratch []float64
}

func (m *filterModel) newStudent() *filterStudent {
	s := &filterStudent{filterModel: m, gain: make([]float64, m.dims()), scratch: make([]float64, m.dims()+afterLoadings)}
	s.Reset()
	return s
}

func (s *filterStudent) Reset() { s.reset(&s.population, s.all) }

func (s *filterStudent) Undo(_ model.Question, original online.Student) {
	copy(s.mean, original.(*filterStudent).mean)
	copy(s.covariance, original.(*filterStudent).covariance)
}

// Predict gives the ability along the direction of the item's loadings.
func (s *filterStudent) Predict(q model.Question) model.Prediction {
	axes, x := s.find(q, s.scratch)
	o, curve := s.outlook(axes, x), x.curve()
	return predictionOf(curve, x.rightIf(o.knows), (o.mean-x.intercept())/curve.Discrimination)
}

func (s *filterStudent) Observe(q model.Question, outcome model.Outcome) {
	axes, x := s.find(q, s.scratch)
	s.observe(axes, x, outcome.Correct, s.drift, s.gain)
}

// Mastery is the chance of a right answer to the skill's typical item.
func (s *filterStudent) Mastery(skill int32) float64 {
	x := s.typicalOf(int(skill))
	return x.rightIf(s.outlook(s.all, x).knows)
}

func (s *filterStudent) Abilities() (means, errors []float64) {
	for axis, mean := range s.mean {
		means, errors = append(means, mean), append(errors, math.Sqrt(math.Abs(s.covariance[axis*s.dims()+axis])))
	}
	return means, errors
}

func (s *filterStudent) AppendBinary(saved []byte) ([]byte, error) {
	return state.AppendFloats(state.AppendFloats(saved, s.mean), s.covariance), nil
}

func (s *filterStudent) UnmarshalBinary(saved []byte) error {
	r, values := state.NewReader(saved), make([]float64, len(s.mean)+len(s.covariance))
	r.Floats(values, -1e30, 1e30)
	err := r.End()
	if err == nil {
		copy(s.covariance, values[copy(s.mean, values):])
	}
	return err
}
