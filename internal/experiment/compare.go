package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// Contest describes a comparison.
type Contest struct {
	Data    *Data
	Entries []Entry
	Seeds   int      // of each model, counted up from its own; 0 is one
	Draws   int      // of the bootstrap; 0 is 1,000
	Seed    uint64   // of the bootstrap
	Remarks []string // about the data, for the protocol
}

// Entry is one model of a Contest.
type Entry struct {
	Name     string
	Settings model.Settings
}

// jobs lists the jobs by entry, then seed, then fold.
func (c Contest) jobs() (jobs []job) {
	for _, entry := range c.Entries {
		for seed := range c.Seeds {
			settings := entry.Settings
			settings.Seed += uint64(seed)
			for fold := range c.Data.splits() {
				j := newJob(fmt.Sprintf("%s, fold %d", c.columnName(entry, seed), fold+1), c.Data, fold, settings)
				j.Predictions = true
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func (c Contest) columnName(entry Entry, seed int) string {
	if c.Seeds == 1 {
		return entry.Name
	}
	return fmt.Sprintf("%s seed %d", entry.Name, entry.Settings.Seed+uint64(seed))
}

// Compare scores every entry on the same answers. It returns the result and its
// files, for Publish. A model that fails is listed as such, unless all do.
func (r *Runner) Compare(ctx context.Context, c Contest) (*Comparison, []File, error) {
	c.Seeds, c.Draws = max(c.Seeds, 1), cmp.Or(c.Draws, 1000)
	if len(c.Entries) == 0 {
		return nil, nil, errors.New("there is no model to compare")
	}
	if err := c.Data.check(c.Data.splits()); err != nil {
		return nil, nil, err
	}
	jobs := c.jobs()
	outcomes, err := r.run(ctx, jobs, ownJobs)
	if err != nil {
		return nil, nil, err
	}
	held := newHeldAnswers(c.Data)
	j := &judge{Contest: c, folder: folder(r.Dir), held: held, bootstrap: bootstrap{len(held.names), c.Draws, c.Seed, r.threads()}}
	result := &Comparison{Version: engine.Version(), Data: c.Data.inputs, Seeds: c.Seeds, Draws: c.Draws, Answers: count(held.counted...), Students: len(held.names)}
	each := len(jobs) / len(c.Entries)
	for i, entry := range c.Entries {
		jobs, fits := jobs[i*each:][:each], outcomes[i*each:][:each]
		r.progress(float64(i)/float64(len(c.Entries)), "resampling the students for "+entry.Name)
		if err := firstFailure(jobs, fits); err != nil {
			result.Failed = append(result.Failed, FailedEntry{entry.Name, err.Error()})
		} else if err := j.score(ctx, entry, jobs, fits); err != nil {
			return nil, nil, err
		}
	}
	if result.Models = j.ranking(); len(result.Models) == 0 {
		return nil, nil, errors.New(result.Failed[0].Error)
	}
	result.Best, result.Protocol = result.Models[0].Name, j.protocol()
	return result, []File{
		{ComparisonFile, atomicfile.JSON(result)},
		{FoldsFile, c.Data.writeFolds},
		{PredictionsFile, func(w io.Writer) error { return held.writePredictions(w, j.columns) }},
	}, nil
}

func (j *judge) protocol() []string {
	c, students := j.Contest, len(j.held.names)
	intervals := fmt.Sprintf("Intervals come from %d resamplings of the %d scored students, the same for every model. "+
		"Those of the differences hold for all pairs of models at once, and allow for training answers that folds share.", c.Draws, students)
	if math.IsNaN(j.counted.widening(1)) {
		intervals = fmt.Sprintf("There are too few students for intervals or a verdict: that takes %d, of whom no one or two give most answers, and %d are scored.", leastStudents, students)
	}
	lines := slices.Concat(c.Remarks, c.Data.describe(), []string{
		"Every model is scored on the same answers, first answers and unseen items among them, each predicted from earlier answers only.",
		"Metrics pool the held-out answers of all folds. " + intervals,
	})
	if c.Seeds > 1 {
		lines = append(lines, fmt.Sprintf("Metrics are means over %d seeds; the intervals do not cover the choice of seeds.", c.Seeds))
	} else {
		lines = append(lines, "Each model is fitted with one seed; the intervals do not cover the choice of seed.")
	}
	return append(lines, c.Data.warnings(j.held.repeats, "")...)
}
