package engine

import (
	"cmp"
	"context"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
)

// practiceFeatures is off in a stored model that does not name it.
var practiceFeatures = model.Option[bool]{Name: "practice-features", Help: "read the features of repetitions, runs, sessions and paths too", Architecture: true}

// plus is the default model. Its settings were chosen on validation students of seven sets; see docs/models.md.
func plus() model.Kind {
	s := model.DefaultNetwork()
	s.Slots, s.ValueDim = 16, 32
	s.Optimizer, s.Rate, s.Momentum, s.WeightDecay, s.Dropout = model.Muon, 0.009, 0.4, 0.1, 0.2
	s.Batch, s.Average, s.Patience, s.LeastGain = 0, 1, 2, 0.0003
	_ = cmp.Or(practiceFeatures.Put(&s, true), neural.ItemEmbeddings.Put(&s, 100)) // which have the right types

	kind := neural.Kind("lcirt-plus", "LSTM, memory and running scores under an IRT head: the most accurate",
		func(sizes graph.Sizes, settings model.Network) graph.Network {
			return graph.NewPlus(sizes, practiceFeatures.Of(settings))
		}, s, leftToData(model.Hidden), leftToData(model.KeyDim), practiceFeatures, neural.ItemEmbeddings)
	return withSizing(kind, sizePlus)
}

// withSizing also makes the model's own Fit and Load safe for settings that are not yet sized.
func withSizing(unsized model.Kind, size func(*model.Settings, int)) model.Kind {
	kind := unsized
	kind.Size = size
	kind.Fit = func(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
		job.Settings = kind.Sized(job.Settings, job.Train.Len())
		return unsized.Fit(ctx, job)
	}
	kind.Load = func(s model.Settings, shape model.Shape, tensors *model.Tensors) (model.Model, error) {
		return unsized.Load(kind.Sized(s, 0), shape, tensors)
	}
	return kind
}

// leftToData lets a size be 0, which Kind.Size replaces.
func leftToData(size model.Option[int]) model.Option[int] {
	size.Least = 0
	return size
}

func sizePlus(s *model.Settings, answers int) {
	key, hidden := 32, 32
	switch {
	case answers >= 5_000_000:
		key, hidden = 64, 64
	case answers >= 500_000:
		key, hidden = 64, 48
	}
	s.Network.KeyDim, s.Network.Hidden = cmp.Or(s.Network.KeyDim, key), cmp.Or(s.Network.Hidden, hidden)
}
