package report

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/experiment"
	"github.com/knowtrace/knowtrace/internal/run"
)

// Options is what the report of a run may take. The zero value is fine.
type Options struct {
	// Data is the answers to show. Without it, the run's own are read again: those it held out, if there are any.
	Data *datasets.Log
	// AsIs says that the rows of Data were kept as they are, to be scored as the papers score them.
	AsIs bool
	// Students are those whose mastery is drawn. Without them, one is chosen.
	Students []string
	// At is the time as of which the class is shown. Without it, each student is shown as of the last answer.
	At time.Time
	// Compute, if set, chooses the hardware for the model that was found.
	Compute func(model.Settings) (model.Compute, error)
}

// MostStudents is how many students a page draws at most, so that it stays small.
const MostStudents = 12

// ErrNoModel is wrapped by the error for Options that a comparison or reproduction cannot use.
var ErrNoModel = errors.New("holds results but no model, so it cannot be shown on other data or students")

// Open makes the report of a run folder, a model file, or the folder of a comparison or a reproduction.
func Open(ctx context.Context, path string, options Options) (*Page, error) {
	if len(options.Students) > MostStudents {
		return nil, &model.SettingError{Name: "for", Problem: fmt.Sprintf("names %d students: a page holds at most %d", len(options.Students), MostStudents)}
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return openRun(ctx, path, nil, options)
	}
	if record, err := run.ReadRecord(path); err == nil {
		return openRun(ctx, path, record, options)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	page, err := openExperiment(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s holds no finished run, comparison or reproduction: it has no %s, %s or %s",
			filepath.Clean(path), run.RecordFile, experiment.ComparisonFile, experiment.ReproductionFile)
	case err == nil && (options.Data != nil || len(options.Students) > 0 || !options.At.IsZero()):
		return nil, fmt.Errorf("%s %w", path, ErrNoModel)
	}
	return page, err
}

func openExperiment(ctx context.Context, dir string) (*Page, error) {
	if study, err := experiment.LoadStudy(dir); err == nil {
		return studyPage(ctx, dir, study)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	reproduction, err := experiment.LoadReproduction(dir)
	if err != nil {
		return nil, err
	}
	return reproductionPage(reproduction), nil
}

// openRun takes a nil record for a model file without its folder.
func openRun(ctx context.Context, path string, record *run.Record, options Options) (*Page, error) {
	m, err := engine.Load(path)
	if err != nil {
		return nil, err
	}
	var compute model.Compute
	if options.Compute != nil {
		if compute, err = options.Compute(m.Settings()); err != nil {
			return nil, err
		}
	}
	r := &runReport{model: m, record: record, compute: compute, at: options.At}
	if err := r.findAnswers(ctx, datasets.Holdout{Log: options.Data, AsIs: options.AsIs}); err != nil {
		if ctx.Err() != nil || len(options.Students) > 0 {
			return nil, err
		}
		return r.pageWithoutAnswers(err), nil
	}
	return r.page(ctx, options.Students)
}
