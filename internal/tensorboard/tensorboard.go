// Package tensorboard writes the course of a training run as a TensorBoard event file.
package tensorboard

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/run"
)

// filePattern takes the time and a random part. TensorBoard reads a folder's files in order of name.
const filePattern = "events.out.tfevents.%s.%s.knowtrace"

// Events is the event file of one run. Nothing is written before the first epoch ends.
type Events struct {
	dir    string
	file   *os.File
	epochs int   // in the file
	err    error // the first; a lost chart must not stop training
}

// New returns the events of the run in dir. The caller must Discard them, whether or not it calls Finish.
func New(dir string) *Events { return &Events{dir: dir} }

// Watch returns a progress function that writes each epoch as it ends, and then calls next.
func (e *Events) Watch(next func(model.Progress)) func(model.Progress) {
	return func(p model.Progress) {
		if p.Epoch != nil {
			e.writeEpoch(*p.Epoch)
		}
		next(p)
	}
}

func (e *Events) writeEpoch(epoch model.Epoch) {
	e.epochs++
	e.write(epoch.Epoch, []scalar{
		{"loss/train", epoch.TrainLoss}, {"loss/valid", epoch.ValidLoss}, {"auc/train", epoch.TrainAUC}, {"auc/valid", epoch.ValidAUC},
		{"speed/answers_per_second", metrics.Score(float64(epoch.Answers) / epoch.Seconds)},
	})
}

func (e *Events) write(step int, scalars []scalar) {
	records := frame(scalarEvent(step, scalars))
	if e.file == nil && e.err == nil {
		name := fmt.Sprintf(filePattern, strconv.FormatInt(time.Now().Unix(), 10), rand.Text()[:8])
		e.file, e.err = os.Create(filepath.Join(e.dir, name))
		records = append(frame(versionEvent()), records...)
	}
	if e.err == nil {
		_, e.err = e.file.Write(records)
	}
}

// Finish adds the results of a finished run, keeps the file, and removes those of earlier runs in the folder.
func (e *Events) Finish(record *run.Record) error {
	if e.epochs != len(record.Epochs) { // a resumed run, whose first epochs were not watched
		e.Discard()
		for _, epoch := range record.Epochs {
			e.writeEpoch(epoch)
		}
	}
	e.write(record.BestEpoch, results(record))
	if e.err != nil {
		return e.err
	}
	kept, closeErr := filepath.Base(e.file.Name()), e.file.Close()
	e.file = nil
	files, err := fs.Glob(os.DirFS(e.dir), fmt.Sprintf(filePattern, "*", "*"))
	for _, name := range files {
		if name != kept {
			err = cmp.Or(err, os.Remove(filepath.Join(e.dir, name)))
		}
	}
	return errors.Join(closeErr, err)
}

func results(record *run.Record) []scalar {
	scalars := []scalar{{"speed/seconds", metrics.Score(record.Seconds)}}
	if record.Likelihood != nil {
		scalars = append(scalars, scalar{"log_likelihood/train", metrics.Score(record.LogLikelihood)})
	}
	if t := record.Test; t != nil {
		scalars = append(scalars, []scalar{
			{"test/auc", t.AUC}, {"test/accuracy", t.Accuracy}, {"test/log_loss", t.LogLoss},
			{"test/rmse", t.RMSE}, {"test/calibration_error", t.CalibrationError},
		}...)
	}
	return scalars
}

// Discard removes the file of a run that did not finish, so that the folder is as it was.
func (e *Events) Discard() {
	if e.file != nil {
		// A leftover does no harm, so errors are of no interest.
		_ = e.file.Close()
		_ = os.Remove(e.file.Name())
	}
	*e = Events{dir: e.dir}
}
