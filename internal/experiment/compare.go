package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/parallel"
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

// newJudge begins with the outside models.
func (r *Runner) newJudge(ctx context.Context, c Contest, d *Data) (j *judge, err error) {
	j = &judge{}
	if j.held, err = newHeldAnswers(d); err != nil {
		return nil, err
	}
	if j.slicings, err = j.held.slicings(c.Slices); err != nil {
		return nil, err
	}
	r.progress(0, "preparing the scores")
	parallel.Do(r.threads(), 2, func(part int) {
		if part == 0 {
			j.models, err = j.held.readOutside(ctx, c.Outside, r.threads())
			return
		}
		j.warnings = d.warnings(j.held.repeats, "")
		j.scorer = newScorer(j.held.scoredAnswers, j.groupings(), len(j.held.place) <= exactAnswers, c.Seed)
	})
	if err != nil {
		return nil, err
	}
	for _, m := range j.models {
		if m.Outside.Spare > 0 {
			r.notef("note: %d rows of %s are passed over: the split does not score them, or reading merged them or left them out",
				m.Outside.Spare, strings.Join(m.Outside.Files, ", "))
		}
	}
	return j, nil
}

// addEntries puts the models that the jobs fitted before the outside ones.
func (j *judge) addEntries(f folder, c Contest, tuned tunings, jobs []job, outcomes []Outcome) (failed []FailedEntry, err error) {
	d := j.held.data
	var fitted []*judged
	for i, entry := range c.Entries {
		each := c.Seeds * d.splits()
		jobs, fits := jobs[i*each:][:each], outcomes[i*each:][:each]
		if err := firstFailure(jobs, fits); err != nil {
			failed = append(failed, FailedEntry{entry.Name, err.Error()})
			continue
		}
		m := &judged{Contender: Contender{Name: entry.Name, Settings: entry.Settings, Tuned: tuned[tuningOf{d, entry.Name}], Fits: fits}}
		for seed := range c.Seeds {
			columns, err := j.held.gather(f, c.seedName(entry, seed), jobs[seed*d.splits():][:d.splits()])
			if err != nil {
				return nil, err
			}
			m.columns = append(m.columns, columns...)
		}
		for _, fit := range fits {
			m.Seconds += fit.Seconds / float64(len(fits))
		}
		fitted = append(fitted, m)
	}
	if j.models = append(fitted, j.models...); len(j.models) == 0 {
		return nil, errors.New(failed[0].Error)
	}
	return failed, nil
}

// decide scores the judge's models, and fills in the result.
func (r *Runner) decide(ctx context.Context, c Contest, j *judge, result *Comparison) error {
	var mutex sync.Mutex
	done := 0
	r.progress(0, "resampling the students")
	err := j.scoreAll(ctx, bootstrap{draws: c.Draws, seed: c.Seed, threads: r.threads()}, func(name string) {
		mutex.Lock()
		defer mutex.Unlock()
		done++
		r.progress(float64(done)/float64(len(j.models)), "resampled the students for "+name)
	})
	if err != nil {
		return err
	}
	result.Models, result.Against = j.ranking(c.Against)
	result.AgainstChosen = result.Against == c.Against
	result.Best, result.Answers, result.Students, result.Protocol = result.Models[0].Name, j.size().answers, len(j.held.names), c.protocol(j)
	return nil
}

func (s *Study) writeRuns(w io.Writer) error {
	table := tabular.NewCSV(w, columnsNamed("dataset", "model", "seed", "fold", "run")...)
	for _, set := range s.Sets {
		for _, m := range set.Models {
			for _, fit := range m.Fits {
				table.Text(set.Name)
				table.Text(m.Name)
				table.Copy(strconv.FormatUint(fit.Seed, 10))
				table.Copy((&Data{inputs: set.Data}).foldName(fit.Fold - 1))
				table.Text(path.Dir(fit.Model))
				if err := table.EndRow(); err != nil {
					return err
				}
			}
		}
	}
	return table.Close()
}
