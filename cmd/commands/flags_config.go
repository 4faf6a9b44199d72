package commands

import (
	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

func configFlag() cli.Flag {
	return &cli.StringFlag{Name: "config", Usage: "a settings `FILE`, or the folder that tune wrote one to; flags override it"}
}

// configuredSettings is settingsFrom for the one model that --config names, or else start if it is not nil, or else --model.
func configuredSettings(c *cli.Context, start *model.Settings) (settings model.Settings, err error) {
	source := c.String("config")
	switch {
	case c.IsSet("config"):
		settings, err = readConfig(c, source, c.String("model"))
	case start != nil:
		settings, source = *start, c.String("init")
	default:
		settings, err = defaultsFrom(c, c.String("model"))
	}
	if err != nil {
		return settings, err
	}
	if c.IsSet("model") && c.String("model") != settings.Model {
		return settings, usagef("--model is %s, but %s holds settings of %s", c.String("model"), source, settings.Model)
	}
	all := []model.Settings{settings}
	err = applySettings(c, all)
	return all[0], err
}

func readConfig(c *cli.Context, path, unnamed string) (model.Settings, error) {
	settings, err := experiment.ReadSettings(path, unnamed)
	if c.String("protocol") == paperProtocol {
		settings.UsePaperOptimizer()
	}
	return settings, err
}
