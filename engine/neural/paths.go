package neural

import (
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
)

const (
	pathKeysTensor     = "features.paths.keys"
	pathEvidenceTensor = "features.paths.evidence"
)

func pathFields(list []*float32, p *features.Path) []*float32 {
	return append(list, &p.Residual, &p.Weight)
}

func (m *Model) storePaths(t *model.Tensors) {
	list := m.features.Paths.List()
	keys := make([]int32, len(list))
	for i, path := range list {
		keys[i] = path.Key
	}
	model.Put(t, pathKeysTensor, keys)
	putRows(t, pathEvidenceTensor, list, pathFields)
}

func (m *Model) loadPaths(t *model.Tensors) error {
	keys, err := model.Get[int32](t, pathKeysTensor, model.AnyLength)
	if err != nil {
		return err
	}
	list, err := getRows(t, pathEvidenceTensor, len(keys), pathFields)
	if err != nil {
		return err
	}
	for i, key := range keys {
		list[i].Key = key
	}
	m.features.Paths, err = features.NewPaths(list)
	return err
}
