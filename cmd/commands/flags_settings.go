package commands

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// settingFlag is the flag of all settings of one name.
type settingFlag struct {
	model.Setting
	models, defaults []string // of each model that has it
}

// allSettings returns a flag for each setting that some model has.
func allSettings() (flags []settingFlag) {
	for _, kind := range engine.Kinds() {
		defaults := kind.DefaultSettings()
		for _, setting := range kind.Settings() {
			if setting.Unused(defaults) == model.NotASetting(kind.Name) {
				continue
			}
			i := slices.IndexFunc(flags, func(f settingFlag) bool { return f.Name == setting.Name })
			if i < 0 {
				i, flags = len(flags), append(flags, settingFlag{Setting: setting})
			}
			flags[i].models, flags[i].defaults = append(flags[i].models, kind.Name), append(flags[i].defaults, setting.Get(defaults))
		}
	}
	return flags
}

// networkSettings returns the flags that the networks of the paper have.
func networkSettings() []settingFlag {
	return slices.DeleteFunc(allSettings(), func(f settingFlag) bool { return !slices.Contains(f.models, "dkt-lcirt") })
}

func flagsOf(settings []settingFlag) (flags []cli.Flag) {
	var networks, classical []string
	for _, kind := range engine.Kinds() {
		if kind.DefaultSettings().Network != nil {
			networks = append(networks, kind.Name)
		} else {
			classical = append(classical, kind.Name)
		}
	}
	for _, f := range settings {
		owners := strings.Join(f.models, ", ")
		if slices.Equal(f.models, networks) {
			owners = "all networks"
		} else if slices.Equal(f.models, classical) {
			owners = "all classical models"
		}
		flags = append(flags, f.flag("Settings of "+owners))
	}
	return flags
}

func (f settingFlag) flag(category string) cli.Flag {
	usual := f.defaults[0]
	if slices.ContainsFunc(f.defaults, func(other string) bool { return other != usual }) {
		usual = "the model's own"
	}
	switch f.Type {
	case reflect.Bool:
		return &cli.BoolFlag{Name: f.Name, Usage: f.Help, Category: category, DefaultText: usual, DisableDefaultText: usual == "false"}
	case reflect.Int:
		return &cli.IntFlag{Name: f.Name, Usage: f.Help, Category: category, DefaultText: usual}
	case reflect.Float64:
		return &cli.Float64Flag{Name: f.Name, Usage: f.Help, Category: category, DefaultText: usual}
	}
	if f.Choices != nil {
		f.Help += ": " + strings.Join(f.Choices, ", ")
	}
	return &cli.StringFlag{Name: f.Name, Usage: f.Help, Category: category, DefaultText: usual}
}

func seedFlag() cli.Flag {
	return &cli.Uint64Flag{Name: "seed", Value: model.DefaultSeed, Usage: "seed of every random choice"}
}

// settingsFlags returns the flags that settingsFrom reads.
func settingsFlags() []cli.Flag { return append([]cli.Flag{seedFlag()}, flagsOf(allSettings())...) }

func modelNames() string { return strings.Join(engine.Names(), ", ") }

// settingsFrom returns each model's defaults, with the flags applied.
func settingsFrom(c *cli.Context, models ...string) ([]model.Settings, error) {
	all := make([]model.Settings, len(models))
	for i, name := range models {
		var err error
		if all[i], err = defaultsFrom(c, name); err != nil {
			return nil, err
		}
	}
	return all, applySettings(c, all)
}

// defaultsFrom returns a model's defaults under the --protocol given.
func defaultsFrom(c *cli.Context, name string) (model.Settings, error) {
	settings, err := engine.Defaults(name)
	if c.String("protocol") == paperProtocol {
		settings.UsePaperOptimizer()
	}
	return settings, err
}

// applySettings overrides settings by the flags given. A flag that has an effect on none of the models is an error.
func applySettings(c *cli.Context, all []model.Settings) error {
	var models []string
	used, reasons := map[string]bool{}, map[string]string{}
	for i := range all {
		given, err := applyFlags(c, &all[i])
		if err != nil {
			return err
		}
		for _, setting := range given {
			if why := setting.Unused(all[i]); why == "" {
				used[setting.Name] = true
			} else if why != model.NotASetting(all[i].Model) {
				reasons[setting.Name] = why
			}
		}
		if all[i], err = engine.Effective(all[i]); err != nil {
			return err
		}
		models = append(models, all[i].Model)
	}
	for _, flag := range allSettings() {
		if c.IsSet(flag.Name) && !used[flag.Name] {
			return &model.SettingError{Name: flag.Name, Problem: cmp.Or(reasons[flag.Name], model.NotASetting(models...))}
		}
	}
	return nil
}

// applyFlags sets and returns those of a model's settings that have a flag on the command line.
func applyFlags(c *cli.Context, settings *model.Settings) ([]model.Setting, error) {
	kind, err := engine.KindNamed(settings.Model)
	if err != nil {
		return nil, err
	}
	if c.IsSet("seed") {
		settings.Seed = c.Uint64("seed")
	}
	given := slices.DeleteFunc(kind.Settings(), func(s model.Setting) bool { return !c.IsSet(s.Name) })
	for _, setting := range given {
		if err := setting.Set(settings, fmt.Sprint(c.Value(setting.Name))); err != nil {
			return nil, err
		}
	}
	return given, nil
}
