package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// What changes in a program that registers models of its own.

const stockName = "knowtrace"

var stockModels = len(engine.Names())

func init() { engine.CheckRegistrations(refuseFlagNames) }

// refuseFlagNames returns an error if a new setting could not be a flag, since a command with settings has one of that name.
func refuseFlagNames(kind model.Kind) error {
	known := allSettings()
	isSetting := func(name string) bool {
		return slices.ContainsFunc(known, func(f settingFlag) bool { return f.Name == name })
	}
	for _, command := range commands() {
		var names []string
		for _, flag := range append(command.Flags, cli.HelpFlag) {
			names = append(names, flag.Names()...)
		}
		if !slices.Contains(names, "epochs") {
			continue // it takes no settings
		}
		for _, setting := range kind.Settings() {
			if slices.Contains(names, setting.Name) && !isSetting(setting.Name) {
				return fmt.Errorf("%s cannot have a setting named %s: the command %s has a flag of that name", kind.Name, setting.Name, command.Name)
			}
		}
	}
	return nil
}

var shellWord = regexp.MustCompile(`^\w[\w.-]*$`)

// programName is what help, errors and completion call the program. With models of its own it is not the stock one.
func programName() string {
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	if len(engine.Names()) == stockModels || !shellWord.MatchString(name) {
		return stockName
	}
	return name
}

// renamed puts the program's name into an example or a script.
func renamed(text string) string { return strings.ReplaceAll(text, stockName, programName()) }

func renameExamples(commands []*cli.Command) {
	for _, command := range commands {
		command.UsageText = renamed(command.UsageText)
		renameExamples(command.Subcommands)
	}
}
