package neural

import (
	"sync"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Model is a trained network. Its weights lie on the host, so it runs on any device.
type Model struct {
	network  graph.Network
	layers   *graph.Layers
	traits   graph.Traits // once the network has been inspected
	shape    model.Shape
	weights  ops.Values
	features features.Set

	defaultPatience int // of its kind; only a fit reads it

	prepareLive sync.Once
	live        *liveMachines
}

// Traits implements model.Model.
func (m *Model) Traits() model.Traits {
	return model.Traits{Ability: m.traits.IRT, Difficulty: m.traits.IRT, Group: m.traits.Reads.Group}
}

const weightsPrefix = "weights."

// Store implements model.Model.
func (m *Model) Store(t *model.Tensors) {
	m.putValues(t, weightsPrefix, m.weights)
	m.storeFeatures(t)
}

func (m *Model) load(t *model.Tensors) (err error) {
	if m.weights, err = m.getValues(t, weightsPrefix); err != nil {
		return err
	}
	// Only now is it known that the sizes are no larger than the file.
	if m.traits, err = graph.Inspect(m.network); err != nil {
		return err
	}
	return m.loadFeatures(t)
}

func (m *Model) putValues(t *model.Tensors, prefix string, values ops.Values) {
	for i, p := range m.layers.List {
		model.Put(t, prefix+p.Name, values[i], p.Rows, p.Cols)
	}
}

func (m *Model) getValues(t *model.Tensors, prefix string) (values ops.Values, err error) {
	values = make(ops.Values, len(m.layers.List))
	for i, p := range m.layers.List {
		if values[i], err = model.Get[float32](t, prefix+p.Name, p.Rows, p.Cols); err != nil {
			return nil, err
		}
	}
	return values, nil
}
