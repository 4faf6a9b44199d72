package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/hardware"
)

// checkpointGap keeps a run with short epochs from spending a tenth of its time on saves.
const checkpointGap = 2 * time.Second

// Train fits the model that record describes, scores it on test if that has a Log,
// and stores model and record in the folder. It fills in the results of record.
//
// A network leaves a checkpoint until it has finished. Under Resume the fit goes on
// from there, and a finished run only fills in the record.
func (f *Folder) Train(ctx context.Context, record *Record, train *datasets.Log, test datasets.Holdout, options engine.Options) error {
	if err := f.CheckOwnFiles(); err != nil {
		return err
	}
	record.Settings, record.Defaults = engine.Sized(record.Settings, train, options.Init), defaultsEdition
	record.Model, record.Version, record.Device = record.Settings.Model, engine.Version(), hardware.Name(options.Compute)
	if options.Init != nil {
		record.Init = options.Init.Checksum()
	}
	owner, err := json.Marshal(record)
	if err != nil {
		return err
	}
	saved := &Checkpoint{Path: f.path(checkpointFile), Owner: owner, Gap: checkpointGap}
	if f.policy == Resume {
		if finished, err := f.resume(record, saved); finished || err != nil {
			return err
		}
	}
	test.AsIs = test.AsIs || record.Data.KeptAsIs()
	inflated := f.hasInflatedEpochs(record, train, options.Valid)
	result, err := Fit(ctx, datasets.Split{Train: train, Test: test}, record.Settings, options, saved)
	if err != nil {
		return err
	}
	record.Report, record.Seconds, record.Test = result.Report, result.Seconds, result.Test
	if inflated {
		if err := record.rescoreValidation(ctx, result.Model, train, options); err != nil {
			return fmt.Errorf("validation data: %w", err)
		}
	}
	if record.Settings.Network == nil && options.Valid != nil {
		if err := record.scoreValidation(ctx, result.Model, train, options); err != nil {
			return fmt.Errorf("validation data: %w", err)
		}
	}
	return f.save(result.Model, record)
}

// scoreValidation fills in Valid for a classical model, whose fit has no use for validation answers.
func (r *Record) scoreValidation(ctx context.Context, m *engine.Model, train *datasets.Log, options engine.Options) error {
	valid := datasets.Returning(options.Valid, train, options.History)
	valid.AsIs = r.Data.KeptAsIs()
	evaluation, err := m.Evaluate(ctx, valid, options.Compute)
	r.Valid = &evaluation
	return err
}

// save replaces the run in the folder. The record takes its name last, and its checksum shows a kill in between.
func (f *Folder) save(m *engine.Model, record *Record) error {
	record.ModelSHA256 = m.Checksum()
	err := atomicfile.Replace(func() error {
		if err := f.checkOwnFiles(record.ModelSHA256); err != nil || isAbsent(f.path(RecordFile)) {
			return err // without an earlier run, a report there is of something else
		}
		return RemoveReport(f.Dir)
	},
		atomicfile.File{Path: f.path(engine.ModelFile), Write: m.Encode},
		atomicfile.File{Path: f.path(RecordFile), Write: atomicfile.JSON(record)},
	)
	if err == nil {
		_ = os.Remove(f.path(checkpointFile)) // if it stays, resuming ends in the same model
		f.RemoveLeftovers()
	}
	return err
}

// OutdatedSettings returns those of the run in dir if it began under other defaults than today's, or nil.
// The command that began it would now mean other settings, so it can be resumed only from its own.
func OutdatedSettings(dir string) *model.Settings {
	earlier, err := (&Checkpoint{Path: filepath.Join(dir, checkpointFile)}).record()
	if earlier == nil && err == nil {
		earlier, err = ReadRecord(dir)
	}
	if err != nil || earlier.Defaults == defaultsEdition { // resuming reports any damage
		return nil
	}
	return &earlier.Settings
}

// resume checks that record continues what the folder holds. A checkpoint is newer than a finished run beside it.
func (f *Folder) resume(record *Record, saved *Checkpoint) (finished bool, err error) {
	earlier, err := saved.record()
	if earlier == nil && err == nil {
		if earlier, err = ReadRecord(f.Dir); errors.Is(err, fs.ErrNotExist) || f.killedWhileSaving() {
			return false, nil
		}
		finished = true
	}
	if err != nil {
		return false, err
	}
	if difference := record.difference(earlier); difference != "" {
		return false, fmt.Errorf("cannot resume the run in %s: %s", f.Dir, difference)
	}
	if finished {
		*record = *earlier
		_, err = engine.Load(f.Dir)
	}
	return finished, err
}
