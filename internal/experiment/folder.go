package experiment

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/modelfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

// folder holds an experiment. Any number of processes may work in it at once.
type folder string

const (
	jobsDir      = "jobs"
	earlierDir   = "earlier"
	manifestFile = "experiment.json"
)

func (f folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

func (f folder) resultsLock() string          { return f.path(jobsDir, "results.lock") }
func (f folder) resultPath(j job) string      { return f.path(jobsDir, j.key()+".json") }
func (f folder) predictionsPath(j job) string { return f.path(jobsDir, j.key()+".gob") }
func (f folder) checkpointPath(j job) string  { return f.path(jobsDir, j.key()+".checkpoint") }

// modelName is the path of a job's model within the folder.
func modelName(j job) string { return runName(j) + "/" + engine.ModelFile }

// runName is the path of a job's run within the folder.
func runName(j job) string { return jobsDir + "/" + j.key() }

// open makes the folder. It refuses one that holds something else, unless told to overwrite.
func (f folder) open(overwrite bool) error {
	if err := f.accept(overwrite); err != nil {
		return err
	}
	if err := os.MkdirAll(f.path(jobsDir), 0o777); err != nil {
		return fmt.Errorf("cannot write to %s: %w", f, errors.Unwrap(err))
	}
	return nil
}

// lock waits for the lock at path. On a file system without locks it does not
// wait: at worst two processes then write the same result.
func lock(ctx context.Context, path string) (release func(), err error) {
	held := flock.New(path)
	_, _ = held.TryLockContext(ctx, 100*time.Millisecond)
	return func() { _ = held.Unlock() }, ctx.Err()
}

// result is the file of one job.
type result struct {
	Label   string          `json:"label"`
	Recipe  recipe          `json:"job"`
	Outcome json.RawMessage `json:"outcome"`
	SHA256  string          `json:"sha256"`
}

// checksum covers the outcome as it is written, without its spaces, and whose it is.
func (r result) checksum() string {
	text := bytes.NewBufferString(r.Recipe.key())
	_ = json.Compact(text, r.Outcome) // it has been through the encoder or the decoder
	return checksum(text.Bytes())
}

func (f folder) store(j job, outcome Outcome) (err error) {
	r := result{Label: j.label, Recipe: j.recipe}
	if r.Outcome, err = json.Marshal(outcome); err != nil {
		return err
	}
	r.SHA256 = r.checksum()
	return atomicfile.Write(f.resultPath(j), atomicfile.JSON(r))
}

// outcome returns what a job left. It is nil if its files are missing or damaged.
func (f folder) outcome(j job) *Outcome {
	var outcome Outcome
	r, err := atomicfile.ReadJSON[result](f.resultPath(j))
	if err != nil || r.Recipe.key() != j.key() || r.SHA256 != r.checksum() || json.Unmarshal(r.Outcome, &outcome) != nil {
		return nil
	}
	if j.Predictions && outcome.Error == "" {
		if _, err := readGob[scored](f.predictionsPath(j)); err != nil {
			return nil
		}
	}
	if outcome.Model != "" {
		if _, err := engine.Load(f.path(modelName(j))); err != nil {
			return nil
		}
	}
	return &outcome
}

func succeeded(o *Outcome) bool { return o != nil && o.Error == "" }

// complete runs a job and stores its outcome, failed or not, unless another process has just done so.
func (f folder) complete(ctx context.Context, j job, on model.Compute, progress func(model.Progress)) (Outcome, error) {
	lockPath := f.path(jobsDir, j.key()+".lock")
	release, err := lock(ctx, lockPath)
	defer release()
	defer func() { _ = os.Remove(lockPath) }() // a leftover does no harm
	if err != nil {
		return Outcome{}, err
	}
	if done := f.outcome(j); succeeded(done) {
		return *done, nil
	}
	saved := f.checkpoint(j)
	outcome, m, predictions, err := j.execute(ctx, on, saved, progress)
	switch {
	case err != nil && ctx.Err() != nil:
		return outcome, ctx.Err()
	case err != nil:
		outcome.Error = err.Error()
		return outcome, f.store(j, outcome)
	}
	if j.Predictions {
		err = writeGob(f.predictionsPath(j), predictions)
	}
	if j.Model && err == nil {
		outcome.Model, err = modelName(j), f.saveModel(j, m)
	}
	if err == nil {
		err = f.store(j, outcome)
	}
	if err == nil {
		saved.Remove()
	}
	return outcome, err
}

// saveModel begins a job's run. Its record follows from recordRun, since a Slurm task does not know the data's files.
func (f folder) saveModel(j job, m *engine.Model) error {
	if err := os.MkdirAll(f.path(runName(j)), 0o777); err != nil {
		return err
	}
	if err := os.Remove(f.path(runName(j), run.RecordFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return m.Save(f.path(modelName(j)))
}

// recordRun makes the folder of a saved model a run, as train would have left it.
func (f folder) recordRun(j job, o Outcome) error {
	record := run.Record{
		Model: j.Settings.Model, Version: engine.Version(), Device: o.Device, Settings: j.Settings,
		Data: j.data.inputs, Seconds: o.Seconds, Report: o.Report, Test: &o.Test,
	}
	_, record.ModelSHA256 = modelfile.Identify(f.path(o.Model))
	record.Data.Folder, _ = os.Getwd() // without it, report looks in its own
	if record.Data.Split != nil {
		record.Data.Fold = o.Fold
	}
	return atomicfile.Write(f.path(runName(j), run.RecordFile), atomicfile.JSON(record))
}

// checkpointGap is about the most work that a killed job loses, besides its current epoch. Shorter jobs write no checkpoint.
const checkpointGap = 10 * time.Second

// checkpoint returns the job's, with the state of an earlier attempt if there is a sound one.
func (f folder) checkpoint(j job) *run.Checkpoint {
	saved := &run.Checkpoint{Path: f.checkpointPath(j), Gap: checkpointGap}
	saved.Owner, _ = json.Marshal(j.recipe) // validated settings hold no NaN
	if owner, err := saved.Load(); err != nil || owner != nil && !bytes.Equal(owner, saved.Owner) {
		saved.Remove() // starting again ends in the same result
	}
	return saved
}
