package commands

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// everyCommand returns each command under the words that name it.
func everyCommand(parent string, commands []*cli.Command) map[string]*cli.Command {
	all := map[string]*cli.Command{}
	for _, command := range commands {
		name := strings.TrimSpace(parent + " " + command.Name)
		all[name] = command
		maps.Copy(all, everyCommand(name, command.Subcommands))
	}
	return all
}

func TestEveryHelpShowsExamplesThatParse(t *testing.T) {
	for name, command := range everyCommand("", commands()) {
		app, help := newApp(), new(strings.Builder)
		app.Writer = help
		if err := app.Run(strings.Fields("knowtrace " + name + " --help")); err != nil || !strings.Contains(help.String(), example(command)) {
			t.Errorf("the help of %s lacks its example (%v):\n%s", name, err, help)
		}
		for line := range strings.SplitSeq(command.UsageText, "\n") {
			app, reached := newApp(), ""
			for name, command := range everyCommand("", app.Commands) {
				command.Action = func(c *cli.Context) error {
					if !c.Args().Present() && command.Subcommands == nil {
						reached = name
					}
					return nil
				}
			}
			line, _, _ = strings.Cut(line, " > ")
			if err := app.Run(strings.Fields(line)); err != nil || !strings.HasPrefix(reached, name) {
				t.Errorf("%q is no example of %s (%v)", line, name, err)
			}
		}
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"knowtrace tr":                             "train trace",
		"knowtrace ta":                             "",
		"knowtrace --":                             "--version --help",
		"knowtrace datasets ":                      "list fetch",
		"knowtrace simulate irt --d":               "--dims --drift",
		"knowtrace train --json --ep":              "--epochs",
		"knowtrace train --data a --model dkt-l":   "dkt-lc dkt-lcirt",
		"knowtrace train --data ":                  "",
		"knowtrace recommend --from run --policy ": "target gain information",
	} {
		if got := strings.Join(complete(newApp(), line), " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestTheShellsComplete(t *testing.T) {
	const line = "knowtrace train --model dkt-l"
	for shell, script := range map[string]string{
		"bash": `eval "$(knowtrace completion bash)"; COMP_LINE="` + line + `" COMP_POINT=99; _knowtrace knowtrace; echo "${COMPREPLY[@]}"`,
		"zsh":  `compdef() {}; compadd() { echo ${(P)2} }; eval "$(knowtrace completion zsh)"; words=(` + line + `) CURRENT=4; _knowtrace`,
		"fish": `knowtrace completion fish | source; complete --do-complete "` + line + `"`,
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			got, err := exec.Command(shell, "-c", script).Output()
			if want := []string{"dkt-lc", "dkt-lcirt"}; err != nil || !slices.Equal(strings.Fields(string(got)), want) {
				t.Errorf("got %q (%v), want %q", got, err, want)
			}
		})
	}
}
