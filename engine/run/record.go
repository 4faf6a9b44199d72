// Package run keeps one training run in a folder: its model and the record of how it was made.
package run

import (
	"path/filepath"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/atomicfile"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// RecordFile is the name of the Record in a run folder. It is written last, so it marks a finished run.
const RecordFile = "run.json"

// Record is enough to repeat a run, and what came of it.
type Record struct {
	Model    string         `json:"model"`
	Version  string         `json:"version"`
	Device   string         `json:"device"`
	Command  []string       `json:"command,omitempty"`
	Settings model.Settings `json:"settings"`
	Init     string         `json:"init,omitempty"` // the checksum of the model that it started from
	Data     Inputs         `json:"data"`
	Seconds  float64        `json:"seconds"`
	model.Report
	Test *engine.Evaluation `json:"test,omitempty"`
}

// Inputs identifies the data of a run.
type Inputs struct {
	Train Input          `json:"train"`
	Valid *Input         `json:"valid,omitempty"`
	Test  *Input         `json:"test,omitempty"`
	Split *datasets.Plan `json:"split,omitempty"` // if the test answers were held out of the training files

	Reading datasets.ReadOptions `json:"reading,omitzero"`
	Folder  string               `json:"folder,omitempty"` // that the names of the files are relative to
}

// Input identifies one log.
type Input struct {
	Files    []string `json:"files,omitempty"`
	Students int      `json:"students"`
	Answers  int      `json:"answers"`
	SHA256   string   `json:"sha256"` // datasets.Log.Hash
}

// Describe returns the Input for a log, or nil if there is none.
func Describe(log *datasets.Log, files []string) *Input {
	if log == nil {
		return nil
	}
	return &Input{Files: files, Students: len(log.Students), Answers: log.Len(), SHA256: log.Hash()}
}

// ReadRecord reads the record of the finished run in dir.
func ReadRecord(dir string) (*Record, error) {
	return atomicfile.ReadJSON[Record](filepath.Join(dir, RecordFile))
}
