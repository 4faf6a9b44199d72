package commands

import (
	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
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
		return settings, p, err
	}
	if p, settings, err = openParent(c); err == nil {
		settings, err = configuredSettings(c, &settings)
	}
	return settings, p, err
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

// start returns the model that a fit goes on from, or nil.
func (p parent) start(settings model.Settings, train *datasets.Log) (*engine.Model, error) {
	if p.table != nil {
		return p.table.Start(settings, train)
	}
	return p.model, nil
}
