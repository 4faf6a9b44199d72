package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// A task on another node finds all that it needs under slurmDir: the program,
// the logs by their hashes, and for each array a folder with its script and jobs.
const (
	slurmDir   = "slurm"
	scriptFile = "task.sh"
	batchFile  = "batch.json"
	// Paths reach the script as arguments, so none needs quoting.
	script = "#!/bin/sh\nexec \"$@\" --index \"$SLURM_ARRAY_TASK_ID\"\n"
)

type batchEntry struct {
	Label  string `json:"label"`
	Recipe recipe `json:"job"`
}

// programPath keeps the program's name, by which a user finds its tasks on a node.
func (f folder) programPath(j job) string {
	return f.path(slurmDir, j.Program, filepath.Base(os.Args[0]))
}

func (f folder) logPath(hash string) string { return f.path(slurmDir, hash+".log.gob") }

// stage copies the program and the data into the folder, unless they are there and sound.
func (f folder) stage(jobs []job) error {
	path := f.programPath(jobs[0])
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	staged := map[string]bool{"": true}
	for _, j := range jobs {
		for hash, log := range map[string]*datasets.Log{j.Data.Train: j.data.train, j.Data.Valid: j.data.valid, j.Data.Test: j.data.test} {
			if staged[hash] {
				continue
			}
			staged[hash] = true
			if _, err := readGob[*datasets.Log](f.logPath(hash)); err == nil {
				continue
			}
			if err := writeGob(f.logPath(hash), log.WithoutKept()); err != nil {
				return err
			}
		}
	}
	if !strings.HasPrefix(fileChecksum(path), jobs[0].Program) {
		program, err := readProgram()
		if err != nil {
			return err
		}
		if err := atomicfile.Write(path, func(w io.Writer) error { _, err := w.Write(program); return err }); err != nil {
			return err
		}
	}
	return os.Chmod(path, 0o755)
}

func (f folder) stageBatch(name string, jobs []job) error {
	entries := make([]batchEntry, len(jobs))
	for i, j := range jobs {
		entries[i] = batchEntry{j.label, j.recipe}
	}
	if err := os.Mkdir(f.path(slurmDir, name), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(f.path(slurmDir, name, scriptFile), []byte(script), 0o666); err != nil {
		return err
	}
	return atomicfile.Write(f.path(slurmDir, name, batchFile), atomicfile.JSON(entries))
}

// RunTask runs one job of a batch that Slurm has staged.
func RunTask(ctx context.Context, batchPath string, index int, on model.Compute) error {
	entries, err := atomicfile.ReadJSON[[]batchEntry](batchPath)
	if err != nil {
		return err
	}
	if index < 0 || index >= len(*entries) {
		return fmt.Errorf("%s has no job %d", batchPath, index)
	}
	f, entry := folder(filepath.Join(filepath.Dir(batchPath), "..", "..")), (*entries)[index]
	data, err := f.loadData(entry.Recipe.Data)
	if err != nil {
		return err
	}
	outcome, err := f.complete(ctx, job{entry.Recipe, entry.Label, data}, on, nil)
	if err == nil && outcome.Error != "" {
		err = errors.New(outcome.Error)
	}
	return err
}

func (f folder) loadData(id identity) (*Data, error) {
	train, trainErr := f.loadLog(id.Train)
	valid, validErr := f.loadLog(id.Valid)
	test, testErr := f.loadLog(id.Test)
	data := &Data{train: train, valid: valid, test: test}
	data.inputs.Split = id.Split
	if id.AsIs {
		data.inputs.Reading.Rows = datasets.AsIs
	}
	return data, errors.Join(trainErr, validErr, testErr)
}

func (f folder) loadLog(hash string) (*datasets.Log, error) {
	if hash == "" {
		return nil, nil
	}
	log, err := readGob[*datasets.Log](f.logPath(hash))
	if err != nil {
		return nil, err
	}
	if log.Hash() != hash {
		return nil, fmt.Errorf("%s is damaged: delete it and run again", f.logPath(hash))
	}
	return log, nil
}
