package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/c-bata/goptuna/cmaes"
	"gonum.org/v1/gonum/mat"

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

// roundSize is fixed, so that the trials do not depend on the hardware.
const roundSize = 8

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
	trials, err := r.search(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.loss(s.Objective), b.loss(s.Objective)) })
	best := trials[0]
	if best.loss(s.Objective) == math.MaxFloat64 {
		return nil, nil, fmt.Errorf("no trial has a score: %s", cmp.Or(best.Error, "the validation answers are all right or all wrong"))
	}
	result := &Tuning{engine.Version(), s.Data.inputs, s.protocol(), s.Objective, s.Knobs, best, best.settings, trials}
	if result.Data.Test != nil {
		result.Data.Valid, result.Data.Test = result.Data.Test, nil
	}
	return result, []File{{tuningFile, atomicfile.JSON(result)}, {settingsFile, result.WriteSettings}}, nil
}

// newOptimizer works in the unit cube, a side for each knob, and begins around the starting settings.
func (s Search) newOptimizer(trialsDone int) (*cmaes.Optimizer, error) {
	const firstSpread = 0.25
	centre, bounds := make([]float64, len(s.Knobs)), mat.NewDense(len(s.Knobs), 2, nil)
	for i, knob := range s.Knobs {
		centre[i] = knob.start(&s.Start)
		bounds.Set(i, 1, 1)
	}
	return cmaes.NewOptimizer(centre, firstSpread, cmaes.OptimizerOptionBounds(bounds),
		cmaes.OptimizerOptionPopulationSize(roundSize), cmaes.OptimizerOptionSeed(int64(s.Start.Seed)+int64(trialsDone)<<32))
}

// search starts afresh when it has converged. The first round also tries the starting settings.
func (r *Runner) search(ctx context.Context, s Search) (trials []Trial, err error) {
	var optimizer *cmaes.Optimizer
	trials = []Trial{s.trial(1, nil)}
	for scored := 0; ; scored = len(trials) {
		if optimizer == nil || optimizer.ShouldStop() {
			if optimizer, err = s.newOptimizer(scored); err != nil {
				return nil, err
			}
		}
		points := make([]*cmaes.Solution, min(roundSize, s.Trials-len(trials)))
		for i := range points {
			point, err := optimizer.Ask()
			if err != nil {
				return nil, err
			}
			points[i], trials = &cmaes.Solution{Params: point}, append(trials, s.trial(len(trials)+1, point))
		}
		if len(trials) == s.Trials {
			return trials, r.score(ctx, s, trials[scored:], ownJobs)
		}
		if err := r.score(ctx, s, trials[scored:], allJobs); err != nil {
			return nil, err
		}
		for i, trial := range trials[len(trials)-len(points):] {
			points[i].Value = trial.loss(s.Objective)
		}
		if err := optimizer.Tell(points); err != nil {
			return nil, err
		}
	}
}

// trial takes the knobs' values from point, or if that is nil from the starting settings.
func (s Search) trial(number int, point []float64) Trial {
	t := Trial{Number: number, settings: s.Start.Clone()}
	for i, knob := range s.Knobs {
		if point != nil {
			knob.turn(&t.settings, point[i])
		}
		t.Values = append(t.Values, knob.text(&t.settings))
	}
	return t
}

func (r *Runner) score(ctx context.Context, s Search, trials []Trial, need reach) error {
	var jobs []job
	for _, t := range trials {
		for fold := range s.Folds {
			label := fmt.Sprintf("trial %d", t.Number)
			if s.Folds > 1 {
				label += fmt.Sprintf(", fold %d", fold+1)
			}
			jobs = append(jobs, newJob(label, s.Data, fold, t.settings))
		}
	}
	outcomes, err := r.run(ctx, jobs, need)
	if err != nil {
		return err
	}
	for i := range trials {
		trials[i].sumUp(s.repeats, outcomes[i*s.Folds:][:s.Folds])
	}
	return nil
}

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
	return append([]string{
		fmt.Sprintf("Search: CMA-ES in rounds of %d, %d trials, by validation %s. Trial 1 has the starting settings.", roundSize, s.Trials, s.Objective),
		validation,
		"The best of many trials scores higher than it will on new answers: judge it on test answers that the search never saw.",
	}, s.Data.warnings(s.repeats, "")...)
}
