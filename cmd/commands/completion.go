package commands

import (
	_ "embed"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/tutor"
	"github.com/knowtrace/knowtrace/internal/catalog"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

var (
	//go:embed completion/bash
	bashScript string
	//go:embed completion/zsh
	zshScript string
	//go:embed completion/fish
	fishScript string
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the script with which a shell completes commands, flags and model names",
		UsageText: "knowtrace completion bash",
		Subcommands: []*cli.Command{
			shellCommand("bash", bashScript, "~/.local/share/bash-completion/completions/knowtrace"),
			shellCommand("zsh", zshScript, `"${fpath[1]}/_knowtrace"`),
			shellCommand("fish", fishScript, "~/.config/fish/completions/knowtrace.fish"),
			{
				Name:      "next",
				Hidden:    true,
				Usage:     "list what may complete a command line; the scripts call this",
				UsageText: "knowtrace completion next --line knowtrace",
				Flags:     []cli.Flag{&cli.StringFlag{Name: "line", Usage: "the `TEXT` before the cursor"}},
				Action: func(c *cli.Context) error {
					_, err := io.WriteString(c.App.Writer, strings.Join(append(complete(c.App, c.String("line")), ""), "\n"))
					return err
				},
			},
		},
	}
}

func shellCommand(shell, script, file string) *cli.Command {
	return &cli.Command{
		Name: shell, Usage: "print the script for " + shell, UsageText: "knowtrace completion " + shell + " > " + file,
		Action: func(c *cli.Context) error {
			_, err := io.WriteString(c.App.Writer, renamed(script))
			return err
		},
	}
}

// complete returns the words that the last one of a line may become. Without any, the shell offers files.
func complete(app *cli.App, line string) []string {
	words := strings.Fields(line)
	if strings.HasSuffix(line, " ") {
		words = append(words, "")
	}
	if len(words) < 2 {
		return nil
	}
	command := &cli.Command{Subcommands: app.Commands, Flags: []cli.Flag{cli.VersionFlag}}
	for _, word := range words[1 : len(words)-1] {
		if named := command.Command(word); named != nil {
			command = named
		}
	}
	previous, last := words[len(words)-2], words[len(words)-1]
	foreign := foreignFlags(words)
	return slices.DeleteFunc(offers(command, previous, last), func(offer string) bool {
		return !strings.HasPrefix(offer, last) || slices.Contains(foreign, offer)
	})
}

// foreignFlags lists the settings that no model on the line has, if it names any.
func foreignFlags(words []string) (flags []string) {
	var named []string
	for i, word := range words[1:] {
		if words[i] == "--model" {
			named = append(named, word)
		}
	}
	if named == nil || slices.Contains(named, "all") || slices.Contains(words, "--config") {
		return nil
	}
	for _, setting := range allSettings() {
		if !slices.ContainsFunc(named, func(name string) bool { return slices.Contains(setting.models, name) }) {
			flags = append(flags, "--"+setting.Name)
		}
	}
	return flags
}

func offers(command *cli.Command, previous, last string) []string {
	for _, flag := range command.Flags {
		if _, isSwitch := flag.(*cli.BoolFlag); !isSwitch && previous == "--"+flag.Names()[0] {
			return flagValues(flag.Names()[0])
		}
	}
	if len(command.Subcommands) > 0 && !strings.HasPrefix(last, "-") {
		return commandNames(command)
	}
	return flagNames(command)
}

// flagValues lists the usual values of a flag that takes one of a few words.
func flagValues(flag string) []string {
	for _, setting := range allSettings() {
		if setting.Name == flag {
			return setting.Choices
		}
	}
	return map[string][]string{
		"model": engine.Names(), "case": engine.Names(), "dataset": catalog.Names(),
		"device": {"auto", "cpu", "cuda"}, "executor": {"local", "slurm"}, "protocol": {paperProtocol},
		"rows":   asStrings(datasets.Merged, datasets.AsIs),
		"split":  asStrings(datasets.ByStudent, datasets.ByTime, datasets.HVBlock, datasets.ByDate, datasets.ByItem),
		"metric": asStrings(experiment.ByAUC, experiment.ByLogLoss),
		"policy": asStrings(tutor.Target, tutor.Gain, tutor.Information),
	}[flag]
}

func asStrings[T ~string](values ...T) (words []string) {
	for _, value := range values {
		words = append(words, string(value))
	}
	return words
}
