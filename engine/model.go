package engine

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/ledger"
	"github.com/knowtrace/knowtrace/engine/internal/mastery"
	"github.com/knowtrace/knowtrace/engine/internal/side"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Model is a fitted model of any family. It is safe for concurrent use.
type Model struct {
	settings   model.Settings
	vocabulary *model.Vocabulary
	side       *side.Encoder // also in the vocabulary
	fitted     model.Model
	students   []uint64      // sorted hashes of the training students' ids
	ledger     ledger.Ledger // of a network's training answers; nil in a file that has none
	leaky      bool
	curriculum *Curriculum // nil if its file has none
	skillNames []string

	readsMastery                  bool // with a mastery.Model, rather than from the family
	fittedMastery, derivedMastery *mastery.Model
	deriveMastery                 sync.Once

	identify sync.Once
	checksum [sha256.Size]byte
}

// Settings returns the settings that the model was fitted with.
func (m *Model) Settings() model.Settings { return m.settings.Clone() }

// Vocabulary returns the items and skills that training saw.
func (m *Model) Vocabulary() *model.Vocabulary { return m.vocabulary }

// Fitted returns the family's own model, which works in the Vocabulary's numbers.
func (m *Model) Fitted() model.Model { return m.fitted }

// Predict gives every answer a probability, from the same student's earlier bundles only.
// The Vocabulary's Notes tell of side columns that the log lacks.
func (m *Model) Predict(ctx context.Context, log *datasets.Log, on model.Compute) (Predictions, error) {
	translated, err := translate(ctx, m.vocabulary, log)
	if err != nil {
		return Predictions{}, err
	}
	predictions, err := m.fitted.Predict(ctx, translated.log, on)
	return Predictions{predictions, translated.unseen}, err
}

// hashStudents lets a model recognise its training students without holding their ids.
func hashStudents(log *datasets.Log) []uint64 {
	hashes := make([]uint64, len(log.Students))
	for s, student := range log.Students {
		hashes[s] = ledger.Hash(student)
	}
	slices.Sort(hashes)
	return hashes
}
