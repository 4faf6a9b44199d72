package neural

import (
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
)

// ItemEmbeddings is the setting of a network that has embeddings for the features.Frequent items.
var ItemEmbeddings = model.Option[int]{
	Name: "item-embeddings", Help: "give each item with `N` training answers or more its own embeddings; 0 gives none", Most: 1_000_000_000, Architecture: true,
}

// frequentItems keeps those of a parent, whose embeddings go by their numbers.
func frequentItems(job model.Job) *features.Frequent {
	least := ItemEmbeddings.Of(*job.Settings.Network)
	switch {
	case job.Start != nil:
		return job.Start.Model.(*Model).features.Frequent
	case least == 0:
		return nil
	}
	return features.FindFrequent(job.Train, job.Shape.Items, least)
}

const frequentTensor = "features.frequent_items"

func (m *Model) storeFrequent(t *model.Tensors) {
	if f := m.features.Frequent; f != nil {
		model.Put(t, frequentTensor, f.Items)
	}
}

func loadFrequent(t *model.Tensors, shape model.Shape) (*features.Frequent, error) {
	if _, present := t.ByName[frequentTensor]; !present {
		return nil, nil
	}
	items, err := model.Get[int32](t, frequentTensor, model.AnyLength)
	if err != nil {
		return nil, err
	}
	return features.NewFrequent(items, shape.Items)
}
