package engine

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/spelling"
)

// kinds is the table of models.
var kinds = slices.Concat(networks, classical)

// Kinds lists the models.
func Kinds() []model.Kind { return slices.Clone(kinds) }

// Names lists the names of the models.
func Names() (names []string) {
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}

var flagName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

var registrationChecks []func(model.Kind) error

// CheckRegistrations makes Register refuse the models that check refuses. The command line thus keeps settings from taking the names of its flags.
func CheckRegistrations(check func(model.Kind) error) {
	registrationChecks = append(registrationChecks, check)
}

// Register adds a model of the caller's own to the table, so that it is fitted, saved, loaded
// and traced like any other. Call it at start-up, before any other goroutine uses this package.
func Register(kind model.Kind) error {
	if _, err := KindNamed(kind.Name); err == nil {
		return fmt.Errorf("there is already a model named %q", kind.Name)
	}
	// Models share the flag of a name, so its type must be the same in all.
	types := map[string]reflect.Kind{}
	for _, k := range append(Kinds(), kind) {
		own := map[string]bool{}
		for _, s := range k.Settings() {
			switch other, shared := types[s.Name]; {
			case !flagName.MatchString(s.Name):
				return fmt.Errorf("%s has a setting named %q: a name is lower-case words with dashes between them", k.Name, s.Name)
			case own[s.Name]:
				return fmt.Errorf("%s has two settings named %s", k.Name, s.Name)
			case shared && other != s.Type:
				return fmt.Errorf("the setting %s is of type %v in %s, and of type %v in another model", s.Name, s.Type, k.Name, other)
			}
			own[s.Name], types[s.Name] = true, s.Type
		}
	}
	for _, check := range registrationChecks {
		if err := check(kind); err != nil {
			return err
		}
	}
	kinds = append(kinds, kind)
	return nil
}

// Defaults returns the default settings of the named model.
func Defaults(name string) (model.Settings, error) {
	kind, err := KindNamed(name)
	if err != nil {
		return model.Settings{}, err
	}
	return kind.DefaultSettings(), nil
}

// KindNamed returns a row of the table of models, or a *model.SettingError.
func KindNamed(name string) (model.Kind, error) {
	names := Names()
	if i := slices.Index(names, name); i >= 0 {
		return kinds[i], nil
	}
	problem := fmt.Sprintf("is %q%s: it must be one of %s", name, spelling.Hint(name, names), strings.Join(names, ", "))
	return model.Kind{}, &model.SettingError{Name: "model", Problem: problem}
}

// checkSettings returns the model that the settings name, if they are valid and have the part that it reads.
func checkSettings(settings model.Settings) (model.Kind, error) {
	kind, err := KindNamed(settings.Model)
	if err != nil {
		return kind, err
	}
	return kind, kind.Check(settings)
}

// Effective checks settings, and returns a copy in which each value without effect on the model is back at its default.
func Effective(settings model.Settings) (model.Settings, error) {
	kind, err := checkSettings(settings)
	if err == nil {
		settings, _ = kind.Effective(settings)
	}
	return settings, err
}
