package experiment

import (
	"cmp"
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

// logPath names a staged log by its hash, and by the column of folds that it keeps, if any.
func (f folder) logPath(hash string, given *datasets.GivenFolds) string {
	if given != nil {
		hash = checksum([]byte(hash + given.SHA256 + strings.Join(given.Names, ",") + given.Column))
	}
	return f.path(slurmDir, hash+".log.gob")
}

func (id identity) givenFolds() *datasets.GivenFolds {
	if id.Split == nil {
		return nil
	}
	return id.Split.Given
}

// stage copies the program and the data into the folder, unless they are there and sound.
func (f folder) stage(jobs []job) error {
	path := f.programPath(jobs[0])
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	staged := map[string]bool{}
	stageLog := func(log *datasets.Log, hash string, given *datasets.GivenFolds) error {
		path := f.logPath(hash, given)
		if log == nil || staged[path] {
			return nil
		}
		staged[path] = true
		if _, err := readGob[*datasets.Log](path); err == nil {
			return nil
		} else if given != nil {
			return writeGob(path, log.Keeping(given.Column))
		}
		return writeGob(path, log.WithoutKept())
	}
	for _, j := range jobs {
		d, id := j.data, j.Data
		if err := cmp.Or(stageLog(d.train, id.Train, id.givenFolds()), stageLog(d.valid, id.Valid, nil), stageLog(d.test, id.Test, nil)); err != nil {
			return err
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
	train, trainErr := f.loadLog(id.Train, id.givenFolds())
	valid, validErr := f.loadLog(id.Valid, nil)
	test, testErr := f.loadLog(id.Test, nil)
	data := &Data{train: train, valid: valid, test: test}
	data.inputs.Split, data.inputs.Forecast = id.Split, id.Forecast
	if id.AsIs {
		data.inputs.Reading.Rows = datasets.AsIs
	}
	return data, errors.Join(trainErr, validErr, testErr)
}

func (f folder) loadLog(hash string, given *datasets.GivenFolds) (*datasets.Log, error) {
	if hash == "" {
		return nil, nil
	}
	log, err := readGob[*datasets.Log](f.logPath(hash, given))
	if err != nil {
		return nil, err
	}
	if log.Hash() != hash {
		return nil, fmt.Errorf("%s is damaged: delete it and run again", f.logPath(hash, given))
	}
	return log, nil
}
