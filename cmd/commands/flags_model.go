package commands

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/internal/run"
)

const defaultModel = "lcirt-plus"

func modelFlag() cli.Flag {
	return &cli.StringFlag{Name: "model", Value: defaultModel, Usage: modelNames()}
}

func fromFlag() cli.Flag {
	return &cli.StringFlag{Name: "from", Usage: "a run folder or model file `PATH`"}
}

// loadedModel is the key of a command's model in its context.
type loadedModel struct{}

// loadModel opens the model that --from names, once.
func loadModel(c *cli.Context) (*engine.Model, error) {
	if m, isLoaded := c.Context.Value(loadedModel{}).(*engine.Model); isLoaded {
		return m, nil
	}
	if err := require(c, "from"); err != nil {
		return nil, err
	}
	m, err := engine.Load(c.String("from"))
	if err == nil {
		c.Context = context.WithValue(c.Context, loadedModel{}, m)
	}
	return m, err
}

// recordAt returns the record of a run folder, or of the one that a model file lies in. It is nil if there is none.
func recordAt(path string) (*run.Record, error) {
	if filepath.Base(path) == engine.ModelFile {
		path = filepath.Dir(path)
	}
	if !isFolder(path) {
		return nil, nil
	}
	record, err := run.ReadRecord(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return record, err
}

// recallReading adds how the run of --from or --init read its data. A flag that is given, even empty, takes the place of the run's.
func recallReading(c *cli.Context, options *datasets.ReadOptions) error {
	record, err := recordAt(cmp.Or(c.String("from"), c.String("init")))
	if record == nil || err != nil {
		return err
	}
	options.Earlier = new(record.Data.Reading.From(record.Data.Folder).Without(c.IsSet))
	if !c.IsSet("rows") && options.Rows == datasets.Merged {
		options.Rows = "" // the flag's default is no choice
	}
	return nil
}

// noteMissingInputs says if the model of --from gets data without the times or the side columns that it was trained with.
func noteMissingInputs(c *cli.Context, log *datasets.Log) {
	if !c.IsSet("from") {
		return
	}
	m, err := loadModel(c)
	if err != nil {
		return // whoever needs the model reports its failure
	}
	if log.Time == nil && log.Len() > 1 && m.Vocabulary().HasTimes {
		notef(c, "note: the model was trained with times, but this data has no clock times, so it cannot see how long ago each answer was; "+
			"--time and --time-unit name them")
	}
	for _, note := range m.Vocabulary().Notes(log) {
		notef(c, "note: %s", note)
	}
}

func noteUnseen(c *cli.Context, unseen, answers int) {
	if unseen > 0 {
		notef(c, "note: %d of %d answers name an item or skill that training never saw; each is predicted as if it had not named that id", unseen, answers)
	}
}
