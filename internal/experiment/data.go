package experiment

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/run"
)

// Source is a log and the files that it came from. The zero value is no data.
type Source struct {
	Log     *datasets.Log
	Files   []string
	Reading datasets.ReadOptions
}

// Data is the answers of an experiment, and how some are held out.
type Data struct {
	train, valid, test *datasets.Log
	inputs             run.Inputs
}

// NewData holds out test if there is one, and else the folds that plan makes of
// train. If there is a valid, networks stop by it.
func NewData(train, valid, test Source, plan datasets.Plan) *Data {
	d := &Data{train.Log, valid.Log, test.Log, run.Inputs{
		Train:   *run.Describe(train.Log, train.Files),
		Valid:   run.Describe(valid.Log, valid.Files),
		Test:    run.Describe(test.Log, test.Files),
		Reading: train.Reading,
	}}
	if test.Log == nil {
		d.inputs.Split = &plan
	}
	return d
}

func (d *Data) splits() int {
	if d.test != nil {
		return 1
	}
	return d.inputs.Split.Splits()
}

func (d *Data) asIs() bool { return d.inputs.Reading.Rows == datasets.AsIs }

func (d *Data) split(fold int) (split datasets.Split, err error) {
	if d.test != nil {
		split = datasets.Split{Train: d.train, Test: datasets.Holdout{Log: d.test}}
	} else {
		split, err = d.inputs.Split.Split(d.train, fold)
	}
	split.Test.AsIs = d.asIs()
	return split, err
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

// heldOut returns the log that the scored answers lie in, and for each answer its split or datasets.Never.
func (d *Data) heldOut() (*datasets.Log, []int16) {
	if d.test != nil {
		return d.test, make([]int16, d.test.Len())
	}
	return d.train, d.inputs.Split.Assign(d.train)
}

// identity is all of the data that decides a result: what it holds, not where it lies.
type identity struct {
	Train string         `json:"train"`
	Valid string         `json:"valid,omitempty"`
	Test  string         `json:"test,omitempty"`
	Split *datasets.Plan `json:"split,omitempty"`
	AsIs  bool           `json:"as_is,omitempty"`
}

func (d *Data) identity() identity {
	id := identity{Train: d.inputs.Train.SHA256, Split: d.inputs.Split, AsIs: d.asIs()}
	if d.valid != nil {
		id.Valid = d.inputs.Valid.SHA256
	}
	if d.test != nil {
		id.Test = d.inputs.Test.SHA256
	}
	return id
}
