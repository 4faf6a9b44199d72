package experiment

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/run"
)

// Source is a log and the files that it came from. The zero value is no data.
type Source struct {
	Log     *datasets.Log
	Files   []string
	Reading datasets.ReadOptions
	Found   *datasets.Reading // what came of reading them; may be nil
}

func (s Source) describe() *run.Input {
	input := run.Describe(s.Log, s.Files)
	if s.Found != nil {
		input.MergedRows = s.Found.MergedRows
		for _, rows := range s.Found.LeftOut {
			input.LeftOutRows += rows
		}
	}
	return input
}

// Data is the answers of an experiment, and how some are held out.
type Data struct {
	Name string // in the table of a comparison

	train, valid, test *datasets.Log
	inputs             run.Inputs
}

// NewData holds out test if there is one, and else the folds that plan makes of train. If there is
// a valid, networks stop by it. Beside a test, each of the folds that a column gives is the valid of one fit.
func NewData(train, valid, test Source, plan datasets.Plan) *Data {
	d := &Data{"data", train.Log, valid.Log, test.Log, run.Inputs{
		Train: *train.describe(), Valid: valid.describe(), Test: test.describe(), Reading: train.Reading,
	}}
	if test.Log == nil || plan.Kind == datasets.ByColumn {
		d.inputs.Split = &plan
	}
	return d
}

// Forecast scores only the last share of each held-out history, and hides its outcomes. See datasets.Holdout.Forecast.
func (d *Data) Forecast(share float64) { d.inputs.Forecast = share }

func (d *Data) splits() int {
	if d.inputs.Split == nil {
		return 1
	}
	return d.inputs.Split.Splits()
}

// sharesTest reports whether the fits of several folds are all scored on the same answers.
func (d *Data) sharesTest() bool { return d.test != nil && d.inputs.Split != nil }

// scoredFolds returns the number of parts that the scored answers are in.
func (d *Data) scoredFolds() int {
	if d.test != nil {
		return 1
	}
	return d.splits()
}

func (d *Data) foldName(fold int) string {
	if d.inputs.Split == nil {
		return "1"
	}
	return d.inputs.Split.FoldName(fold)
}

func (d *Data) asIs() bool { return d.inputs.KeptAsIs() }

func (d *Data) split(fold int) (run.Parts, error) {
	return d.inputs.Cut(d.train, d.valid, d.test, fold)
}

// trialFolds makes a trial hold out a fifth.
const trialFolds = 5

// splitForTrial holds out, in place of a fold's test answers, its validation answers, or else some
// of its training answers in the way that the fold does. The test answers are no part of the result.
func (d *Data) splitForTrial(fold run.Parts) (run.Parts, error) {
	in := run.Inputs{Forecast: d.inputs.Forecast, Reading: d.inputs.Reading}
	if fold.Valid != nil {
		return in.Cut(fold.Train, fold.Valid, fold.Valid, 0)
	}
	in.Split = &datasets.Plan{Kind: datasets.ByStudent, Folds: trialFolds}
	if outer := d.inputs.Split; outer != nil && !outer.HoldsOutStudents() {
		if in.Split.Kind = outer.Kind; outer.Kind == datasets.ByDate {
			times := slices.DeleteFunc(slices.Sorted(slices.Values(fold.Train.Time)), math.IsNaN)
			in.Split.Cuts = []float64{times[len(times)*(trialFolds-1)/trialFolds]}
		}
	}
	if parts, err := in.Cut(fold.Train, nil, nil, 0); err == nil {
		return parts, nil
	}
	in.Split = &datasets.Plan{Kind: datasets.ByTime, Folds: trialFolds} // there is one student, item or date
	return in.Cut(fold.Train, nil, nil, 0)
}

// check reports data too small for the first so many splits, before any job fails on it.
func (d *Data) check(splits int) error {
	for fold := range splits {
		if _, err := d.split(fold); err != nil {
			return err
		}
	}
	return nil
}

// heldOut returns the log that the scored answers lie in, and for each answer the one of the scoredFolds that has it, or datasets.Never.
func (d *Data) heldOut() (log *datasets.Log, folds []int16) {
	if d.test != nil {
		log, folds = d.test, make([]int16, d.test.Len())
	} else {
		log, folds = d.train, d.inputs.Split.Assign(d.train)
	}
	for fold := int16(0); int(fold) < d.scoredFolds() && d.inputs.Forecast > 0; fold++ {
		held := make([]bool, len(folds))
		for a := range held {
			held[a] = folds[a] == fold
		}
		ahead := datasets.Holdout{Log: log, Scored: held}.Forecast(d.inputs.Forecast)
		for a := range held {
			if held[a] && !ahead.Scored[a] {
				folds[a] = datasets.Never
			}
		}
		log = ahead.Log
	}
	return log, folds
}

// scoredInput describes the files that the scored answers come from.
func (d *Data) scoredInput() run.Input {
	if d.test != nil {
		return *d.inputs.Test
	}
	return d.inputs.Train
}

// identity is all of the data that decides a result: what it holds, not where it lies.
type identity struct {
	Train    string         `json:"train"`
	Valid    string         `json:"valid,omitempty"`
	Test     string         `json:"test,omitempty"`
	Split    *datasets.Plan `json:"split,omitempty"`
	Forecast float64        `json:"forecast,omitempty"`
	AsIs     bool           `json:"as_is,omitempty"`
}

func (d *Data) identity() identity {
	id := identity{Train: d.inputs.Train.SHA256, Split: d.inputs.Split, Forecast: d.inputs.Forecast, AsIs: d.asIs()}
	if d.valid != nil {
		id.Valid = d.inputs.Valid.SHA256
	}
	if d.test != nil {
		id.Test = d.inputs.Test.SHA256
	}
	return id
}
