package commands

import (
	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/run"
)

func initFlag() cli.Flag {
	return &cli.StringFlag{Name: "init", Usage: "go on from the network, IRT or BKT model in `RUN`, or from a table that params wrote"}
}

// parent is what --init names: a model, a table, or nothing.
type parent struct {
	model *engine.Model
	table *engine.ParameterTable
}

// trainingSettings is configuredSettings, with those of --init if it is given.
func trainingSettings(c *cli.Context) (settings model.Settings, p parent, err error) {
	if !c.IsSet("init") {
		settings, err = configuredSettings(c, nil)
		if earlier := outdatedSettings(c); err == nil && earlier != nil && earlier.Model == settings.Model {
			all := []model.Settings{*earlier}
			err = applySettings(c, all)
			settings = all[0]
		}
		return settings, p, err
	}
	if p, settings, err = openParent(c); err == nil {
		settings, err = configuredSettings(c, &settings)
	}
	return settings, p, err
}

func outdatedSettings(c *cli.Context) *model.Settings {
	if !c.Bool("resume") || !c.IsSet("out") {
		return nil
	}
	return run.OutdatedSettings(c.String("out"))
}

func openParent(c *cli.Context) (p parent, settings model.Settings, err error) {
	path, name := c.String("init"), ""
	if !engine.MayBeTable(path) {
		if p.model, err = engine.Load(path); err != nil {
			return p, settings, err
		}
		return p, p.model.Settings(), nil
	}
	if p.table, err = engine.ReadParameters(c.Context, path); err != nil {
		return p, settings, err
	}
	if c.IsSet("model") {
		name = c.String("model")
	}
	settings, err = p.table.Settings(name)
	return p, settings, err
}

// options returns those of a fit to the data, with what it goes on from.
func (p parent) options(c *cli.Context, settings model.Settings, data trainingData) (o engine.Options, err error) {
	o = engine.Options{Valid: data.valid, History: data.history, Init: p.model}
	if p.table != nil {
		o.Init, err = p.table.Start(settings, data.train)
	} else if p.model != nil && p.model.KnowsOnlyStudents() {
		// The files of a run that itself went on from another are not all that its model saw.
		if record, _ := recordAt(c.String("init")); record != nil && record.Init == "" { // reading the data has reported any error
			o.InitAnswers = record.Data.TrainingAnswers(c.Context, data.history, data.train)
		}
	}
	return o, err
}
