// Package neural trains the networks of package graph, and predicts with them.
package neural

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
)

// Architecture makes a network. It reads the settings only for what the sizes do not say.
type Architecture func(graph.Sizes, model.Network) graph.Network

// Kind returns the row of the table of models for a network. Its settings are those of training,
// each size whose default is not 0, and its own: any model.Option, or model.NoGroup and model.NoDifficulty.
func Kind(name, summary string, architecture Architecture, defaults model.Network, own ...model.Declaration) model.Kind {
	declared := slices.Concat(model.TrainingOptions, shapeOptions(name, defaults, own))
	setDefaults := func(s *model.Settings) {
		s.Declare(declared...)
		n := defaults
		maps.Copy(s.Network.Own, defaults.Own)
		n.Own, s.Network = s.Network.Own, &n
	}
	return model.Kind{
		Name: name, Summary: summary, Defaults: setDefaults, Side: sync.OnceValue(func() bool { return readsSide(architecture, setDefaults) }),
		Fit: func(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
			m := newModel(architecture, *job.Settings.Network, job.Shape, frequentItems(job))
			m.defaultPatience = defaults.Patience
			report, err := m.fit(ctx, job)
			return m, report, err
		},
		Load: func(settings model.Settings, shape model.Shape, tensors *model.Tensors) (model.Model, error) {
			frequent, err := loadFrequent(tensors, shape)
			if err != nil {
				return nil, err
			}
			m := newModel(architecture, *settings.Network, shape, frequent)
			return m, m.load(tensors)
		},
	}
}

// readsSide reports whether a network with its default settings asks for side columns. A mistake in it is for a fit to report.
func readsSide(architecture Architecture, setDefaults func(*model.Settings)) bool {
	var s model.Settings
	setDefaults(&s)
	s.Network.Hidden, s.Network.KeyDim = max(s.Network.Hidden, 1), max(s.Network.KeyDim, 1) // which may be left to the data
	shape := model.Shape{Items: 1, Skills: 1, Side: model.SideShape{Before: 1, After: 1}}
	traits, _ := graph.Inspect(newModel(architecture, *s.Network, shape, nil).network)
	return traits.Reads.Side
}

func sideOf(shape model.Shape) features.Side {
	return features.Side{Before: shape.Side.Before, After: shape.Side.After, Facts: shape.Side.Facts}
}

// shapeOptions returns the sizes and switches, and then the other settings of a network's own. One of its own
// takes the place of a size of that name. The sizes that its defaults leave empty are unused.
func shapeOptions(name string, defaults model.Network, own []model.Declaration) (options []model.Declaration) {
	own = slices.Clone(own)
	for _, option := range model.ShapeOptions {
		setting := option.Setting()
		if i := slices.IndexFunc(own, func(d model.Declaration) bool { return d.Setting().Name == setting.Name }); i >= 0 {
			setting, own = own[i].Setting(), slices.Delete(own, i, i+1)
		} else if setting.Get(model.Settings{Network: &defaults}) == setting.Default {
			setting.Unused = func(model.Settings) string { return model.NotASetting(name) }
		}
		options = append(options, setting)
	}
	return append(options, own...)
}

func newModel(architecture Architecture, s model.Network, shape model.Shape, frequent *features.Frequent) *Model {
	build := func() graph.Network {
		return architecture(graph.Sizes{
			Skills: shape.Skills, Items: shape.Items, Frequent: frequent.Len(), Side: sideOf(shape),
			Slots: s.Slots, Key: s.KeyDim, Value: s.ValueDim, Hidden: s.Hidden,
			Heads: s.Heads, Layers: s.Layers, Span: s.Window, Dropout: float32(s.Dropout),
		}, s)
	}
	network := build()
	if s.Ensemble > 1 {
		network = graph.NewEnsemble(s.Ensemble, build)
	}
	return &Model{network: network, layers: network.Describe(), shape: shape, features: features.Set{Frequent: frequent}}
}
