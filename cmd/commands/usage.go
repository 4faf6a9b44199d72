package commands

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/spelling"
)

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// enforceUsage makes every mistake in a command line a usageError.
func enforceUsage(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError, command.HideHelpCommand = onUsageError, true
		if command.Subcommands != nil && command.Action == nil {
			command.Action = chooseCommand
		} else if action := command.Action; action != nil {
			command.Action = func(c *cli.Context) error {
				// The library stops reading flags at a bare word, so the rest would be ignored.
				if c.Args().Present() {
					return usagef("unexpected word %q: every input is a flag, as in: %s", c.Args().First(), example(command))
				}
				if err := refuseRepeatedFlags(c); err != nil {
					return err
				}
				if err := guardFiles(c); err != nil {
					return err
				}
				return action(c)
			}
		}
		enforceUsage(command.Subcommands)
	}
}

// example is the first line of a command's UsageText.
func example(command *cli.Command) string {
	line, _, _ := strings.Cut(command.UsageText, "\n")
	return line
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	var hint string
	if flag, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: "); unknown {
		hint = spelling.Hint("-"+flag, flagNames(c.Command))
	}
	return usagef("%v%s; see '%s --help'", err, hint, c.Command.HelpName)
}

// chooseCommand runs when no known command was named.
func chooseCommand(c *cli.Context) error {
	switch name := c.Args().First(); {
	case c.Args().Present():
		return usagef("there is no command %q%s; see '%s --help'", name, spelling.Hint(name, commandNames(c.Command)), c.Command.HelpName)
	case c.Command.Name == c.App.Name:
		return cli.ShowAppHelp(c)
	default:
		return cli.ShowSubcommandHelp(c)
	}
}

func commandNames(parent *cli.Command) (names []string) {
	for _, command := range parent.VisibleCommands() {
		names = append(names, command.Name)
	}
	return names
}

func flagNames(command *cli.Command) (names []string) {
	for _, flag := range command.Flags {
		if flag != cli.HelpFlag { // which a command has only once it runs
			names = append(names, "--"+flag.Names()[0])
		}
	}
	return append(names, "--help")
}

// require returns a usage error unless each flag was given.
func require(c *cli.Context, flags ...string) error {
	for _, flag := range flags {
		if !c.IsSet(flag) {
			return usagef("--%s is needed, as in: %s", flag, example(c.Command))
		}
	}
	return nil
}

// checkRange returns a usage error if an integer flag was given a value out of range.
func checkRange(c *cli.Context, flag string, least, most int) error {
	if !c.IsSet(flag) {
		return nil
	}
	return model.Within(flag, c.Int(flag), least, most)
}
