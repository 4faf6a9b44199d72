package bench

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/report"
	"github.com/knowtrace/knowtrace/engine/tutor"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

// stage is one call that users make, for one model or for none.
type stage struct {
	name     string
	run      func(*workbench, context.Context) error
	settings model.Settings
}

func (s stage) String() string { return strings.TrimSpace(s.settings.Model + " " + s.name) }

func (s Sweep) stages() []stage {
	stages := []stage{{name: "write", run: (*workbench).write}, {name: "read", run: (*workbench).read}, {name: "features", run: (*workbench).features}}
	for _, settings := range s.Models {
		stages = append(stages, []stage{
			{"train", (*workbench).train, settings},
			{"load", (*workbench).load, settings},
			{"save", (*workbench).save, settings},
			{"evaluate", (*workbench).evaluate, settings},
			{"predict", (*workbench).predict, settings},
			{"trace", (*workbench).trace, settings},
			{"recommend", recommendBy(tutor.Target, 1), settings},
			{"recommend by gain", recommendBy(tutor.Gain, 20), settings},
			{"report", (*workbench).report, settings},
		}...)
	}
	return stages
}

// workbench is what one stage leaves for the next. Tables and pages are formatted in full, and discarded.
type workbench struct {
	dir      string
	log      *datasets.Log
	settings model.Settings
	on       model.Compute
	model    *engine.Model
}

func (w *workbench) dataFile() string  { return filepath.Join(w.dir, "answers.csv") }
func (w *workbench) runFolder() string { return filepath.Join(w.dir, "run") }

func (w *workbench) write(ctx context.Context) error {
	err := atomicfile.Write(w.dataFile(), func(out io.Writer) error { return w.log.Write(ctx, w.dataFile(), out) })
	w.log = nil
	return err
}

func (w *workbench) read(ctx context.Context) (err error) {
	w.log, _, err = datasets.Read(ctx, []string{w.dataFile()}, datasets.ReadOptions{})
	return err
}

// features fits and computes every feature that any network reads. A log that was read numbers its ids as a model would.
func (w *workbench) features(context.Context) error {
	items, skills := w.log.Items.Len(), w.log.Skills.Len()
	all := features.Set{Groups: features.FitGroups(w.log, skills, model.DefaultSeed, w.on.Workers()), Difficulty: &features.Difficulty{}, Easiness: &features.Easiness{}}
	all.Grown(items, skills).Train(w.log, w.on.Workers())
	return nil
}

// train fills a run folder. A network runs one epoch, with its features, validation and checkpoint; other models converge.
func (w *workbench) train(ctx context.Context) error {
	w.model = nil
	folder, err := run.Claim(w.runFolder(), run.Overwrite)
	if err != nil {
		return err
	}
	defer folder.Release()
	record := &run.Record{Settings: w.settings.Clone(), Data: run.Inputs{Train: *run.Describe(w.log, nil)}}
	if network := record.Settings.Network; network != nil {
		network.Epochs = 1
	}
	return folder.Train(ctx, record, w.log, datasets.Holdout{}, engine.Options{Compute: w.on})
}

func (w *workbench) load(context.Context) (err error) {
	w.model, err = engine.Load(w.runFolder())
	return err
}

func (w *workbench) save(context.Context) error {
	return w.model.Save(filepath.Join(w.dir, engine.ModelFile))
}

func (w *workbench) evaluate(ctx context.Context) error {
	_, err := w.model.Evaluate(ctx, datasets.Holdout{Log: w.log}, w.on)
	return err
}

func (w *workbench) predict(ctx context.Context) error {
	predictions, err := w.model.Predict(ctx, w.log, w.on)
	if err != nil {
		return err
	}
	return predictions.Write("", io.Discard, datasets.Holdout{Log: w.log})
}

func (w *workbench) trace(ctx context.Context) error {
	trace := tutor.Trace{Model: w.model, Compute: w.on}
	return trace.Write(ctx, w.log, tabular.NewFor("", io.Discard, trace.Columns(w.log)...))
}

// recommendBy ranks every item for a student, so it takes only as many students as make one candidate for every so many answers.
func recommendBy(policy tutor.Policy, answers int) func(*workbench, context.Context) error {
	return func(w *workbench, ctx context.Context) error {
		rules := tutor.DefaultRules()
		rules.Policy = policy
		adviser, err := tutor.NewAdviser(w.model, rules)
		if err != nil {
			return err
		}
		students := max(1, w.log.Len()/answers/w.log.Items.Len())
		some := w.log.Select(func(student, _ int) bool { return student < students })
		return adviser.Write(ctx, some, w.on, tabular.NewFor("", io.Discard, adviser.Columns()...))
	}
}

func (w *workbench) report(ctx context.Context) error {
	w.model = nil // the report loads its own
	page, err := report.Open(ctx, w.runFolder(), report.Options{Data: w.log, Compute: func(model.Settings) (model.Compute, error) { return w.on, nil }})
	if err != nil {
		return err
	}
	return page.WriteHTML(io.Discard)
}
