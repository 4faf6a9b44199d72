package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// Contest describes a comparison.
type Contest struct {
	Sets    []*Data // with different names
	Entries []Entry
	Outside []Outside
	Against string   // the model that the table pairs the others with; without one, the best on each set
	Slices  []string // kept columns, or names that pass IsOwnSlice
	Trials  int      // of each entry inside each fold; 0 tunes nothing
	Seeds   int      // of each entry, counted up from its own; 0 is one
	Draws   int      // of the bootstrap; 0 is 1,000
	Seed    uint64   // of the bootstrap
}

// Entry is one model of a Contest.
type Entry struct {
	Name     string
	Settings model.Settings
	Knobs    []Knob // that its trials turn
}

// names lists the models in the order of the table.
func (c Contest) names() (names []string) {
	for _, entry := range c.Entries {
		names = append(names, entry.Name)
	}
	for _, outside := range c.Outside {
		names = append(names, outside.Name)
	}
	return names
}

// CheckNames reports a model's name that the files could not hold, and an Against that names none.
func (c Contest) CheckNames() error {
	names := c.names()
	for i, name := range names {
		if slices.Contains(names[:i], name) || slices.Contains(answerColumns, name) {
			return &model.SettingError{Name: "predictions", Problem: fmt.Sprintf("has the name %q, which another model or a column of %s has: choose another", name, PredictionsFile)}
		}
	}
	if c.Against != "" && !slices.Contains(names, c.Against) {
		return &model.SettingError{Name: "against", Problem: fmt.Sprintf("is %q: it must be one of the models compared, %q", c.Against, names)}
	}
	return nil
}

// fileOf returns the name of one set's file: the usual one if there is no other set.
func (c Contest) fileOf(set int, name string) string {
	if len(c.Sets) == 1 {
		return name
	}
	var names []string
	for _, d := range c.Sets {
		names = append(names, d.Name)
	}
	return fileStems(names)[set] + "-" + name
}

func (c Contest) inSet(d *Data, err error) error {
	if len(c.Sets) == 1 {
		return err
	}
	return fmt.Errorf("%s: %w", d.Name, err)
}

func (c Contest) label(d *Data, name string, fold int) string {
	if len(c.Sets) > 1 {
		name = d.Name + ", " + name
	}
	return name + ", fold " + d.foldName(fold)
}

func (c Contest) seedName(entry Entry, seed int) string {
	if c.Seeds == 1 {
		return entry.Name
	}
	return fmt.Sprintf("%s seed %d", entry.Name, entry.Settings.Seed+uint64(seed))
}

// jobs lists the jobs by set, then entry, then seed, then fold.
func (c Contest) jobs(tuned tunings) (jobs []job) {
	for _, d := range c.Sets {
		for _, entry := range c.Entries {
			for seed := range c.Seeds {
				for fold := range d.splits() {
					settings := entry.Settings
					if folds := tuned[tuningOf{d, entry.Name}]; folds != nil {
						settings = folds[fold].Settings
					}
					settings.Seed += uint64(seed)
					j := newJob(c.label(d, c.seedName(entry, seed), fold), d, fold, settings)
					j.Predictions = true
					jobs = append(jobs, j)
				}
			}
		}
	}
	return jobs
}

// ResultNames lists the files that Compare will return.
func (c Contest) ResultNames(r *Runner) (names []string) {
	for _, file := range c.files(context.Background(), r, &Study{}, make([]*judge, len(c.Sets))) {
		names = append(names, file.Name)
	}
	return names
}

func (c Contest) files(ctx context.Context, r *Runner, study *Study, judges []*judge) []File {
	files := []File{{ComparisonFile, atomicfile.JSON(study)}}
	for i, d := range c.Sets {
		files = append(files, File{c.fileOf(i, FoldsFile), d.writeFolds}, File{c.fileOf(i, PredictionsFile), func(w io.Writer) error {
			var columns []column
			for _, m := range judges[i].models {
				columns = append(columns, m.columns...)
			}
			return judges[i].held.writePredictions(ctx, w, columns, slices.Concat(d.inputs.Reading.Keep, c.Slices), r.threads())
		}})
	}
	files = append(files, File{"slices.csv", study.writeSlices},
		File{"table.csv", study.writeTable}, File{"table.md", study.writeMarkdown}, File{"table.tex", study.writeLaTeX}, File{"methods.tex", study.writeMethods})
	if r.SaveModels {
		files = append(files, File{"runs.csv", study.writeRuns})
	}
	return files
}

// Compare scores every model on the same answers of each set. It returns the result and its
// files, for Publish. An entry that fails is listed as such, unless a set is left without a model.
func (r *Runner) Compare(ctx context.Context, c Contest) (*Study, []File, error) {
	c.Seeds, c.Draws = max(c.Seeds, 1), cmp.Or(c.Draws, 1000)
	if c.names() == nil {
		return nil, nil, errors.New("there is no model to compare")
	}
	if err := cmp.Or(c.CheckNames(), r.checkSide(c.jobs(nil))); err != nil {
		return nil, nil, err
	}
	judges := make([]*judge, len(c.Sets))
	for i, d := range c.Sets { // what is wrong with the files shows before any time is spent on fits
		var err error
		if judges[i], err = r.newJudge(ctx, c, d); err != nil {
			return nil, nil, c.inSet(d, err)
		}
	}
	tuned, err := r.tuneInFolds(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	jobs := c.jobs(tuned)
	outcomes, err := r.run(ctx, jobs, ownJobs)
	if err != nil {
		return nil, nil, err
	}
	study := &Study{Version: engine.Version(), Models: c.names()}
	for i, d := range c.Sets {
		own := len(c.Entries) * c.Seeds * d.splits()
		result := &Comparison{Name: d.Name, Version: study.Version, Data: d.inputs, Seeds: c.Seeds, Draws: c.Draws, Trials: c.Trials, Predictions: c.fileOf(i, PredictionsFile)}
		if result.Failed, err = judges[i].addEntries(folder(r.Dir), c, tuned, jobs[:own], outcomes[:own]); err == nil {
			err = r.decide(ctx, c, judges[i], result)
		}
		if err != nil {
			return nil, nil, c.inSet(d, err)
		}
		study.Sets, jobs, outcomes = append(study.Sets, result), jobs[own:], outcomes[own:]
	}
	study.Methods = c.methods(study, judges)
	return study, c.files(ctx, r, study, judges), nil
}
