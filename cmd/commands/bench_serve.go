package commands

import (
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/bench"
	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine"
)

func servingFlags() []cli.Flag {
	const category = "Server"
	return []cli.Flag{
		&cli.BoolFlag{Name: "serve", Usage: "instead, time calls to the server, with the default model and states of 200 answers", Category: category, DisableDefaultText: true},
		&cli.IntFlag{Name: "calls", Value: 1_000_000, Usage: "`N` calls", Category: category},
		&cli.IntFlag{Name: "rate", Value: 5000, Usage: "`N` calls a second", Category: category},
	}
}

func runServing(c *cli.Context) (err error) {
	const mostCalls, mostRate = 100_000_000, 10_000_000
	if err := checkRange(c, "calls", 1, mostCalls); err != nil {
		return err
	}
	if err := checkRange(c, "rate", 1, mostRate); err != nil {
		return err
	}
	serving := bench.Serving{Calls: c.Int("calls"), Rate: float64(c.Int("rate"))}
	if serving.Program, err = os.Executable(); err != nil {
		return err
	}
	if serving.Settings, err = engine.Defaults(defaultModel); err != nil {
		return err
	}
	if serving.Compute, err = computeFrom(c, serving.Settings); err != nil {
		return err
	}
	progress := terminal.StartProgress(c.App.ErrWriter, "timing")
	serving.Progress = progress.Set
	report, err := serving.Run(c.Context)
	if progress.Stop(); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, report)
	}
	if err := servingTable(report).Print(c.App.Writer); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.App.Writer, "%s: %d cores, shared with the callers.\nCPU and memory are the server's; memory is read after each tenth of the calls.\n", report.Processor, report.Cores)
	return err
}

func servingTable(r *bench.ServingReport) *terminal.Table {
	table := &terminal.Table{
		Title:  fmt.Sprintf("%s: one answer and one question on a state of %d answers, %d bytes", r.Model, r.Log.Answers, r.StateBytes),
		Header: []string{"Load", "Calls", "A second", "Median ms", "99% ms", "Most ms", "CPU ms a call", "First MB", "Last MB", "Most MB"},
	}
	ms := func(seconds float64) string { return fmt.Sprintf("%.2f", 1000*seconds) }
	mb := func(bytes int64) string { return measured("%.0f", float64(bytes)/(1<<20)) }
	add := func(name string, l bench.Load) {
		table.Add(name, fmt.Sprint(l.Calls), fmt.Sprintf("%.0f", l.PerSecond), ms(l.MedianSeconds), ms(l.P99Seconds), ms(l.MostSeconds), measured("%.3f", 1000*l.CPUSeconds),
			mb(l.ResidentBytes[0]), mb(l.ResidentBytes[len(l.ResidentBytes)-1]), mb(slices.Max(l.ResidentBytes)))
	}
	add("peak", r.Peak)
	add("steady", r.Steady)
	return table
}
