package commands

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/bench"
	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/graph/device/cuda"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

func benchCommand() *cli.Command {
	return &cli.Command{
		Name:      "bench",
		Usage:     "time the networks on the CPU, on a GPU and against PyTorch, every model on awkward logs, or the server",
		UsageText: "knowtrace bench --case dkt:100 --case dkvmn:20x50x200x50 --ops --out timings",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "case", Value: cli.NewStringSlice(bench.DefaultCases...), Usage: "a `MODEL`, dkt:HIDDEN, dkvmn:SLOTSxKEYxVALUExHIDDEN or akt:HIDDENxHEADSxLAYERS; may repeat"},
			&cli.IntFlag{Name: "repeats", Value: 5, Usage: "timed epochs and predictions, after one of each to warm up"},
			&cli.IntFlag{Name: "students", Usage: "train on only so many students", DefaultText: "all"},
			&cli.Float64Flag{Name: "auc", Usage: "the validation AUC to time the way to", DefaultText: "the highest that every runner reaches"},
			&cli.BoolFlag{Name: "ops", Usage: "also time each kind of op", DisableDefaultText: true},
			&cli.StringFlag{Name: "python", Usage: "run the PyTorch baseline with this `PROGRAM`"},
			&cli.BoolFlag{Name: "no-python-cpu", Usage: "run the baseline only on the GPU", DisableDefaultText: true},
			&cli.BoolFlag{Name: "no-cpu", Usage: "time only the GPU", DisableDefaultText: true},
			&cli.StringFlag{Name: "out", Usage: "also write bench.json and bench.svg in `FOLDER`"},
			jsonFlag(),
		}, sweepFlags(), servingFlags(), dataFlags(), computeFlags()),
		Action: runBench,
	}
}

func runBench(c *cli.Context) error {
	if err := checkBenchFlags(c); err != nil {
		return err
	}
	if c.Bool("sweep") {
		return runSweep(c)
	} else if c.Bool("serve") {
		return runServing(c)
	}
	plan, err := benchPlanFrom(c)
	if err != nil {
		return err
	}
	if plan.Train, plan.Valid, err = benchData(c); err != nil {
		return err
	}
	dir := c.String("out")
	if dir != "" {
		folder, err := run.Claim(dir, run.Overwrite)
		if err != nil {
			return err
		}
		defer folder.Release()
	}
	progress := terminal.StartProgress(c.App.ErrWriter, "timing")
	plan.Progress = progress.Set
	report, err := bench.Run(c.Context, plan)
	progress.Stop()
	if err != nil {
		return err
	}
	if dir != "" {
		err = atomicfile.WriteAll(
			atomicfile.File{Path: filepath.Join(dir, "bench.json"), Write: atomicfile.JSON(report)},
			atomicfile.File{Path: filepath.Join(dir, "bench.svg"), Write: report.Figure().WriteSVG})
	}
	return cmp.Or(printBench(c, report), err, report.BaselineFailure())
}

// checkBenchFlags refuses a flag that the chosen kind of timing would ignore. The first flag of a kind chooses it.
func checkBenchFlags(c *cli.Context) error {
	for _, flag := range c.Command.Flags {
		name := flag.Names()[0]
		named := func(other cli.Flag) bool { return other.Names()[0] == name }
		if !c.IsSet(name) || name == "json" || slices.ContainsFunc(computeFlags(), named) {
			continue
		}
		for _, flags := range [][]cli.Flag{sweepFlags(), servingFlags()} {
			switch kind, belongs := flags[0].Names()[0], slices.ContainsFunc(flags, named); {
			case belongs && name != kind && !c.Bool(kind):
				return usagef("--%s needs --%s", name, kind)
			case !belongs && c.Bool(kind):
				return usagef("--%s cannot go with --%s", name, kind)
			}
		}
	}
	return nil
}

func benchPlanFrom(c *cli.Context) (bench.Plan, error) {
	plan := bench.Plan{
		Repeats: c.Int("repeats"), Students: c.Int("students"), AUC: c.Float64("auc"), Ops: c.Bool("ops"),
		Python: c.String("python"), PythonOnCard: c.Bool("no-python-cpu") || c.Bool("no-cpu"), OnCard: c.Bool("no-cpu"),
	}
	const mostRepeats = 1000
	switch {
	case plan.Repeats < 1 || plan.Repeats > mostRepeats:
		return plan, usagef("--repeats is %d: it must be from 1 to %d", plan.Repeats, mostRepeats)
	case plan.Students < 0:
		return plan, usagef("--students is %d: it must not be negative", plan.Students)
	case !(plan.AUC >= 0 && plan.AUC <= 1):
		return plan, usagef("--auc is %v: it must be from 0 to 1", plan.AUC)
	}
	for _, name := range c.StringSlice("case") {
		parsed, err := bench.ParseCase(name)
		if err != nil {
			return plan, usagef("--case is %q: %v", name, err)
		}
		plan.Cases = append(plan.Cases, parsed)
	}
	if _, err := exec.LookPath(plan.Python); err != nil && plan.Python != "" {
		return plan, fmt.Errorf("--python: %w", err)
	}
	cuda.ExpectManyJobs()
	compute, err := computeFrom(c)
	plan.Threads = compute.Threads
	if plan.Card, _ = compute.Card.(cuda.Card); err == nil && plan.Card == nil && plan.OnCard {
		err = usagef("--no-cpu leaves nothing to time without a GPU")
	}
	return plan, err
}

func benchData(c *cli.Context) (train, valid *datasets.Log, err error) {
	if !c.IsSet("data") && !c.IsSet("dataset") {
		notef(c, "the data is simulated; --data or --dataset times your own")
		train, _ = datasets.Synthetic{}.Simulate()
		return train, nil, nil
	}
	files, err := inputFilesFrom(c)
	if err == nil {
		train, err = readFiles(c, files.train)
	}
	if err == nil && len(files.valid) > 0 {
		valid, err = readFiles(c, files.valid)
	}
	return train, valid, err
}
