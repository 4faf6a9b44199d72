package commands

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/bench"
	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine"
)

func sweepFlags() []cli.Flag {
	const category = "Sweep"
	return []cli.Flag{
		&cli.BoolFlag{Name: "sweep", Usage: "instead, time every stage of every family on simulated logs of two sizes", Category: category, DisableDefaultText: true},
		&cli.StringSliceFlag{Name: "model", Value: cli.NewStringSlice(bench.SweepModels...), Usage: "a `MODEL` to sweep; may repeat", Category: category},
		&cli.StringSliceFlag{Name: "shape", Value: cli.NewStringSlice(bench.ShapeNames()...), Usage: "a `SHAPE` of log; may repeat", Category: category},
		&cli.Float64Flag{Name: "scale", Value: 1, Usage: "multiply the size of the logs, which is 1 to 3 million answers, by `FACTOR`", Category: category},
	}
}

func runSweep(c *cli.Context) error {
	sweep, err := sweepFrom(c)
	if err != nil {
		return err
	}
	progress := terminal.StartProgress(c.App.ErrWriter, "timing")
	sweep.Progress = progress.Set
	report, err := sweep.Run(c.Context)
	progress.Stop()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, report)
	}
	for _, shape := range report.Shapes {
		if err := sweepTable(shape).Print(c.App.Writer); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(c.App.Writer, "%s: %s\nGrowth is from a log a tenth as large; more than %d times is marked steep.\n", report.Processor, report.Device, bench.SteepGrowth)
	return err
}

func sweepFrom(c *cli.Context) (sweep bench.Sweep, err error) {
	const least, most = 0.001, 100
	if sweep.Scale = c.Float64("scale"); !(sweep.Scale >= least && sweep.Scale <= most) {
		return sweep, usagef("--scale is %v: it must be from %v to %v", sweep.Scale, least, most)
	}
	for _, name := range c.StringSlice("shape") {
		shape, err := bench.FindShape(name)
		if err != nil {
			return sweep, usagef("--shape is %q: %v", name, err)
		}
		sweep.Shapes = append(sweep.Shapes, shape)
	}
	for _, name := range c.StringSlice("model") {
		settings, err := engine.Defaults(name)
		if err != nil {
			return sweep, err
		}
		sweep.Models = append(sweep.Models, settings)
	}
	sweep.Compute, err = computeFrom(c, sweep.Models...)
	return sweep, err
}

func sweepTable(r bench.ShapeResult) *terminal.Table {
	table := &terminal.Table{
		Title:  fmt.Sprintf("%s: %d x %d answers, %d items, %d skills", r.Shape, r.Large.Students, r.Large.Answers, r.Large.Items, r.Large.Skills),
		Header: []string{"Stage", "Seconds", "Growth", "Cores", "Peak MB", "Growth", ""},
	}
	for _, s := range r.Stages {
		mark := ""
		if s.Steep {
			mark = "steep"
		}
		table.Add(strings.TrimSpace(s.Model+" "+s.Stage), fmt.Sprintf("%.3f", s.Large.Seconds), fmt.Sprintf("%.1f", s.TimeGrowth),
			measured("%.1f", s.Large.CPUSeconds/s.Large.Seconds), fmt.Sprintf("%.0f", float64(s.Large.PeakBytes)/(1<<20)), fmt.Sprintf("%.1f", s.MemoryGrowth), mark)
	}
	return table
}
