package commands

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/internal/experiment"
	"github.com/knowtrace/knowtrace/internal/run"
)

// conduct runs an experiment under a progress bar, publishes its files, which have the given names,
// and shows its result. A shard that finishes before the others has no result, and succeeds.
func conduct[T any](c *cli.Context, runner *experiment.Runner, names []string, work func() (T, []experiment.File, error), show func(T) error) error {
	folder, err := runner.Claim(c.Context, names...)
	if errors.Is(err, run.ErrNotEmpty) {
		return fmt.Errorf("%w: choose another --out, or add --overwrite", err)
	} else if err != nil {
		return err
	}
	defer folder.Release()
	progress := terminal.StartProgress(c.App.ErrWriter, "preparing")
	runner.Note, runner.Progress = progress.Println, progress.Set
	result, files, err := work()
	if err == nil {
		err = runner.Publish(c.Context, files...)
	}
	progress.Stop()
	if pending, is := errors.AsType[*experiment.PendingError](err); is {
		notef(c, "%v", pending)
		if !c.Bool("json") {
			return nil
		}
		return printJSON(c, struct {
			Jobs int `json:"pending_jobs"`
		}{pending.Jobs})
	}
	if errors.Is(err, context.Canceled) && !runner.Overwrite {
		return resumableError("finished jobs are kept, so the same command goes on from here")
	}
	if err != nil {
		return err
	}
	notef(c, "written to %s: %s", runner.Dir, strings.Join(names, ", "))
	return show(result)
}

// printFindings prints a result as JSON, or else its tables and the protocol.
func printFindings[T any](c *cli.Context, result T, tables []*terminal.Table, protocol []string) error {
	if c.Bool("json") {
		return printJSON(c, result)
	}
	var text strings.Builder
	for _, table := range tables {
		_ = table.Print(&text) // a Builder takes everything
		text.WriteString("\n")
	}
	_, err := fmt.Fprint(c.App.Writer, text.String(), "Protocol\n", bullets(protocol))
	return err
}

func bullets(lines []string) string { return "- " + strings.Join(lines, "\n- ") + "\n" }
