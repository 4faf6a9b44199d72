package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

// Objective is the validation metric that a search improves.
type Objective string

// The objectives.
const (
	ByAUC     Objective = "auc"
	ByLogLoss Objective = "log-loss"
)

// Search describes a tuning. It never sees test answers: what its Data holds out is for validation.
type Search struct {
	Data      *Data
	Folds     int            // how many of the splits score each trial; 0 is all
	Start     model.Settings // the first trial; its seed is also that of the search
	Knobs     []Knob         // from KnobsOf
	Trials    int
	Objective Objective

	repeats datasets.Repeats
}

// tuningFile holds the Tuning in a folder.
const tuningFile = "tune.json"

// ResultNames lists the files that Tune will return.
func (Search) ResultNames() []string { return []string{tuningFile, settingsFile} }

// Tuning is the result of Tune.
type Tuning struct {
	Version   string         `json:"version"`
	Data      run.Inputs     `json:"data"`
	Protocol  []string       `json:"protocol"`
	Objective Objective      `json:"metric"`
	Knobs     []Knob         `json:"searched"`
	Best      Trial          `json:"best"`
	Settings  model.Settings `json:"settings"` // of the best trial
	Trials    []Trial        `json:"trials"`   // from the best to the worst
}

// WriteSettings writes the best settings as ReadSettings reads them.
func (t *Tuning) WriteSettings(w io.Writer) error { return atomicfile.JSON(t.Settings)(w) }

// Trial is one choice of settings, with its means over the validation folds.
type Trial struct {
	Number  int                         `json:"number"` // trial 1 has the starting settings
	Values  []string                    `json:"values"` // by knob, as its flag takes them
	Repeats *engine.Repeats[TrialScore] `json:"repeats,omitempty"`
	TrialScore
	Seconds float64 `json:"seconds"`
	Error   string  `json:"error,omitempty"`

	settings model.Settings
}

// TrialScore is what a search may improve.
type TrialScore struct {
	AUC     metrics.Score `json:"valid_auc"`
	LogLoss metrics.Score `json:"valid_log_loss"`
}

// loss is the lower the better the trial is.
func (t Trial) loss(objective Objective) float64 {
	score := -t.AUC
	if objective == ByLogLoss {
		score = t.LogLoss
	}
	if t.Error != "" || !score.Defined() {
		return math.MaxFloat64
	}
	return float64(score)
}

// Tune searches with CMA-ES, a round of trials at a time. It returns the result and its files, for Publish.
func (r *Runner) Tune(ctx context.Context, s Search) (*Tuning, []File, error) {
	s.Folds = min(cmp.Or(s.Folds, math.MaxInt), s.Data.splits())
	if len(s.Knobs) == 0 || s.Trials < 1 {
		return nil, nil, errors.New("there is nothing to search")
	}
	if err := s.Data.check(s.Folds); err != nil {
		return nil, nil, err
	}
	s.repeats = s.Data.repeats(s.Folds)
	search := &searcher{Search: s, jobsOf: s.jobsOf}
	if err := r.checkSide(s.jobsOf(s.trial(1, nil))); err != nil {
		return nil, nil, err
	}
	if err := r.search(ctx, []*searcher{search}, ownJobs); err != nil {
		return nil, nil, err
	}
	trials := search.ranking()
	best := trials[0]
	if !best.hasScore(s.Objective) {
		return nil, nil, fmt.Errorf("no trial has a score: %s", cmp.Or(best.Error, "the validation answers are all right or all wrong"))
	}
	result := &Tuning{engine.Version(), s.Data.inputs, s.protocol(), s.Objective, s.Knobs, best, best.settings, trials}
	if result.Data.Test != nil {
		result.Data.Valid, result.Data.Test = result.Data.Test, nil
	}
	return result, []File{{tuningFile, atomicfile.JSON(result)}, {settingsFile, result.WriteSettings}}, nil
}

func (s Search) jobsOf(t Trial) (jobs []job) {
	for fold := range s.Folds {
		label := fmt.Sprintf("trial %d", t.Number)
		if s.Folds > 1 {
			label += ", fold " + s.Data.foldName(fold)
		}
		jobs = append(jobs, newJob(label, s.Data, fold, t.settings))
	}
	return jobs
}

func (t Trial) hasScore(objective Objective) bool { return t.loss(objective) < math.MaxFloat64 }

func (t *Trial) sumUp(repeats datasets.Repeats, folds []Outcome) {
	mean := func(of scoreOf) (mean TrialScore) {
		for _, o := range folds {
			mean.AUC, mean.LogLoss = mean.AUC+of(o).AUC/metrics.Score(len(folds)), mean.LogLoss+of(o).LogLoss/metrics.Score(len(folds))
		}
		return mean
	}
	for _, o := range folds {
		t.Seconds, t.Error = t.Seconds+o.Seconds/float64(len(folds)), cmp.Or(t.Error, o.Error)
	}
	t.TrialScore = TrialScore{metrics.Score(math.NaN()), metrics.Score(math.NaN())}
	if t.Error == "" {
		t.TrialScore, t.Repeats = mean(Outcome.counted), bothWays(repeats, mean)
	}
}

func (s Search) protocol() []string {
	validation := "Trials are scored on the given validation answers."
	if s.Data.test == nil {
		validation = describeSplit(*s.Data.inputs.Split, s.Folds) + " The held-out answers serve for validation."
	}
	return slices.Concat([]string{
		fmt.Sprintf("Search: CMA-ES in rounds of %d, %d trials, by validation %s. Trial 1 has the starting settings.", roundSize, s.Trials, s.Objective),
		validation,
		"The best of many trials scores higher than it will on new answers: judge it on test answers that the search never saw.",
	}, s.Data.describeForecast(), s.Data.warnings(s.repeats, ""))
}
