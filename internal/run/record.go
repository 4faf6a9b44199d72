// Package run keeps one training run in a folder: its model and the record of how it was made.
package run

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/modelfile"
)

// RecordFile is the name of the Record in a run folder. It is written last, so it marks a finished run.
const RecordFile = engine.RecordFile

// defaultsEdition rises whenever the default settings of a released model change.
const defaultsEdition = 1

// Record is enough to repeat a run, and what came of it.
type Record struct {
	Model       string         `json:"model"`
	ModelSHA256 string         `json:"model_sha256,omitempty"` // engine.Model.Checksum; earlier builds wrote none
	Version     string         `json:"version"`
	Device      string         `json:"device"`
	Command     []string       `json:"command,omitempty"`
	Settings    model.Settings `json:"settings"`
	Defaults    int            `json:"defaults,omitempty"` // the defaultsEdition that they were made from
	Init        string         `json:"init,omitempty"`     // the checksum of the model that it started from
	Data        Inputs         `json:"data"`
	Seconds     float64        `json:"seconds"`
	model.Report
	// Valid is the validation score of a classical model, or that of the epoch that was kept if repeats inflate those of the Epochs.
	Valid *engine.Evaluation `json:"valid,omitempty"`
	Test  *engine.Evaluation `json:"test,omitempty"`
}

// Inputs identifies the data of a run.
type Inputs struct {
	Train   Input  `json:"train"`
	Valid   *Input `json:"valid,omitempty"`
	Test    *Input `json:"test,omitempty"`
	History *Input `json:"history,omitempty"`
	// Carried is the training answers that came before those of the test files as context, since the clock shows them to be earlier.
	Carried int `json:"carried,omitempty"`
	// Split holds the test answers out of the training files, or beside a Test the validation answers.
	Split    *datasets.Plan `json:"split,omitempty"`
	Fold     int            `json:"fold,omitempty"`     // the split that a run fits, from 1; earlier builds wrote none, and fitted the first
	Forecast float64        `json:"forecast,omitempty"` // see datasets.Holdout.Forecast

	Reading datasets.ReadOptions `json:"reading,omitzero"`
	Folder  string               `json:"folder,omitempty"` // that the names of the files are relative to
}

// Input identifies one log.
type Input struct {
	Files    []string `json:"files,omitempty"`
	Students int      `json:"students"`
	Answers  int      `json:"answers"`
	SHA256   string   `json:"sha256"` // datasets.Log.Hash

	// The rows that reading merged into other answers, and those that it left out. Only experiments record them.
	MergedRows  int `json:"merged_rows,omitempty"`
	LeftOutRows int `json:"left_out_rows,omitempty"`
}

// Describe returns the Input for a log, or nil if there is none.
func Describe(log *datasets.Log, files []string) *Input {
	if log == nil {
		return nil
	}
	return &Input{Files: files, Students: len(log.Students), Answers: log.Len(), SHA256: log.Hash()}
}

// ReadRecord reads the record of the finished run in dir. It refuses one that is of another model than the one there.
func ReadRecord(dir string) (*Record, error) {
	path := filepath.Join(dir, RecordFile)
	record, err := atomicfile.ReadJSON[Record](path)
	if err != nil {
		return nil, err
	}
	if err := record.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// Whoever loads a missing or damaged model is told so.
	if _, checksum := modelfile.Identify(filepath.Join(dir, engine.ModelFile)); checksum != "" {
		if err := engine.CheckRecorded(dir, record.ModelSHA256, checksum); err != nil {
			return nil, err
		}
	}
	record.Data.useCopies(dir)
	return record, nil
}

// validate finds the edits that would lead a reader of the record astray.
func (r *Record) validate() error {
	switch {
	case r.Model == "":
		return errors.New("it is not the record of a run: it names no model")
	case r.BestEpoch < 0 || r.BestEpoch > len(r.Epochs):
		return fmt.Errorf("best_epoch is %d, and there are %d epochs", r.BestEpoch, len(r.Epochs))
	case !(r.Data.Forecast >= 0 && r.Data.Forecast <= 1):
		return fmt.Errorf("forecast is %v: it must be from 0 to 1", r.Data.Forecast)
	case r.Data.Split != nil:
		if err := r.Data.Split.Validate(); err != nil || r.Data.Fold >= 0 && r.Data.Fold <= r.Data.Split.Splits() {
			return err
		}
		return fmt.Errorf("fold is %d, and there are %d", r.Data.Fold, r.Data.Split.Splits())
	}
	return nil
}
