package bench

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
)

// Case is a network at one size.
type Case struct {
	Name     string
	Settings model.Settings
}

// DefaultCases holds seven networks at their default sizes, and three at sizes that are usual in papers.
var DefaultCases = []string{
	"dkt", "dkt:100", "dkt:200",
	"dkvmn", "dkvmn:20x50x200x50", "dkvmn:50x200x200x200",
	"dkt-lcirt", "dkt-lcirt:20x50x200x50",
	"lcirt-plus",
	"sakt", "simplekt", "akt",
}

// ParseCase reads MODEL, or MODEL:AxBx... with each of the model's sizes: the hidden width last, or with attention before the heads and layers.
func ParseCase(name string) (Case, error) {
	modelName, text, sized := strings.Cut(name, ":")
	kind, err := engine.KindNamed(modelName)
	if err != nil {
		return Case{}, err
	}
	settings := kind.DefaultSettings()
	if settings.Network == nil {
		return Case{}, fmt.Errorf("%s is not a network", modelName)
	}
	if settings.Network.Heads > 0 { // as the baseline, which pads and so needs windows of like length
		settings.Network.Batch = model.DefaultNetwork().Batch
	}
	if !sized {
		return Case{name, settings}, nil
	}
	sizes, given := sizesOf(kind), strings.Split(text, "x")
	if len(given) != len(sizes) {
		var names, usual []string
		for _, size := range sizes {
			names, usual = append(names, size.Name), append(usual, size.Get(kind.Sized(settings, 0)))
		}
		return Case{}, fmt.Errorf("the sizes must look like %s:%s (%s)", modelName, strings.Join(usual, "x"), strings.Join(names, ", "))
	}
	for i, size := range sizes {
		if err := size.Set(&settings, given[i]); err != nil {
			return Case{}, err
		}
	}
	return Case{name, settings}, kind.Check(settings)
}

// sizesOf returns the sizes that a network has: the whole numbers of its architecture that say how wide or deep it is.
func sizesOf(kind model.Kind) []model.Setting {
	defaults := kind.Sized(kind.DefaultSettings(), 0)
	sizes := slices.DeleteFunc(kind.Settings(), func(s model.Setting) bool {
		return !s.Architecture || s.Type != reflect.Int || s.Get(defaults) == "0" || s.Name == neural.ItemEmbeddings.Name
	})
	if len(sizes) > 0 && sizes[0].Name == model.Hidden.Name && defaults.Network.Heads == 0 {
		return append(sizes[1:], sizes[0])
	}
	return sizes
}
