package experiment

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/run"
)

// ReproductionFile holds the Reproduction in a folder.
const ReproductionFile = "reproduce.json"

// Reproduction is the result of Reproduce.
type Reproduction struct {
	Version  string        `json:"version"`
	Split    datasets.Plan `json:"split"`
	Protocol []string      `json:"protocol"` // for the reader, a sentence each
	Sets     []SetResult   `json:"datasets"`
}

// SetResult is every variant's result on one data set.
type SetResult struct {
	Name     string          `json:"name"`
	Data     run.Input       `json:"data"`
	Variants []VariantResult `json:"models"`
}

// Role says why a variant is in a reproduction.
type Role string

// The roles.
const (
	InPaper  Role = "paper"    // one of the paper's five models
	Ablation Role = "ablation" // dkt-lcirt without one feature
	Leaky    Role = "leak"     // dkt-lcirt with a deliberate leak: no valid score
)

// VariantResult is one variant's result on one data set.
type VariantResult struct {
	Name     string                   `json:"name"` // for the paper's five, the model's name
	Role     Role                     `json:"role"`
	Settings model.Settings           `json:"settings"`
	Repeats  *engine.Repeats[Figures] `json:"repeats,omitempty"`
	Figures
	Folds []Outcome `json:"folds"`
}

// Figures is the metrics that the paper gives.
type Figures struct {
	AUC      Figure `json:"auc"`
	Accuracy Figure `json:"accuracy"`
}

// Figure is one metric over the folds, beside the paper's.
type Figure struct {
	Mean   metrics.Score `json:"mean"`
	Spread metrics.Score `json:"spread"` // sample standard deviation; undefined for one fold
	Paper  metrics.Score `json:"paper"`  // undefined where the paper has none
}

// Variant returns the result of the named variant, or nil.
func (s SetResult) Variant(name string) *VariantResult {
	for i := range s.Variants {
		if s.Variants[i].Name == name {
			return &s.Variants[i]
		}
	}
	return nil
}

// LoadReproduction reads the reproduction in dir. If there is none, the error is fs.ErrNotExist.
func LoadReproduction(dir string) (*Reproduction, error) {
	return loadResult[Reproduction](dir, ReproductionFile)
}
