package commands

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

// runnerFlags returns the flags that runnerFrom reads; dir is the default of --out.
func runnerFlags(dir string) []cli.Flag {
	const category = "Running jobs"
	return append(computeFlags(),
		jsonFlag(),
		&cli.StringFlag{Name: "out", Value: dir, Usage: "the experiment's `FOLDER`; a rerun skips the jobs that are done"},
		&cli.BoolFlag{Name: "overwrite", Usage: "run finished jobs again, and accept a folder that holds other files; those are never replaced", DisableDefaultText: true, Category: category},
		&cli.BoolFlag{Name: "resume", Usage: "skip finished jobs, as every run does", DisableDefaultText: true, Category: category},
		&cli.IntFlag{Name: "jobs", Usage: "the most jobs at once", DefaultText: "one a thread; from 2 to 16 a card", Category: category},
		&cli.BoolFlag{Name: "save-models", Usage: "keep each job's run in the folder, for --from", DisableDefaultText: true, Category: category},
		&cli.StringFlag{Name: "shard", Usage: "run part `i/n` of the jobs, i counted from 0, in a folder that all parts share", Category: category},
		&cli.StringFlag{Name: "executor", Value: "local", Usage: "local, or slurm for a job array on a shared folder", Category: category},
		&cli.StringFlag{Name: "partition", Usage: "Slurm partition `NAME`", Category: category},
		&cli.StringFlag{Name: "gpus", Usage: "GPUs of a Slurm task, as `[TYPE:]N`", Category: category},
		&cli.IntFlag{Name: "retries", Value: 2, Usage: "how often a failed Slurm task is submitted again", Category: category},
		&cli.StringSliceFlag{Name: "sbatch", Usage: "one more `ARGUMENT` for sbatch, such as --sbatch=--time=30; may repeat", Category: category},
	)
}

// runnerFrom returns the runner that the flags ask for, and says where the models will run.
func runnerFrom(c *cli.Context, models []model.Settings) (*experiment.Runner, error) {
	runner := &experiment.Runner{Dir: c.String("out"), Overwrite: c.Bool("overwrite"), SaveModels: c.Bool("save-models")}
	if runner.Dir == "" || runner.Dir == "-" {
		return nil, usagef("--out must name a folder")
	}
	if c.Bool("overwrite") && c.Bool("resume") {
		return nil, usagef("give --resume or --overwrite, not both")
	}
	err := checkRange(c, "jobs", 1, 4096)
	if err != nil {
		return nil, err
	}
	if runner.Shard, err = shardFrom(c); err != nil {
		return nil, err
	}
	switch name := c.String("executor"); name {
	case "local":
		runner.Executor, err = localFrom(c, models)
	case "slurm":
		runner.Executor, err = slurmFrom(c)
	default:
		err = usagef("--executor is %q: it must be local or slurm", name)
	}
	return runner, err
}

func shardFrom(c *cli.Context) (experiment.Shard, error) {
	if !c.IsSet("shard") {
		return experiment.Shard{}, nil
	}
	i, n, _ := strings.Cut(c.String("shard"), "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 0 || index >= count {
		return experiment.Shard{}, usagef("--shard is %q: it must be i/n with i from 0 to n-1, as in 0/4", c.String("shard"))
	}
	return experiment.Shard{Index: index, Count: count}, nil
}

func localFrom(c *cli.Context, models []model.Settings) (experiment.Local, error) {
	local := experiment.Local{Threads: c.Int("threads"), Jobs: c.Int("jobs")}
	for _, flag := range []string{"partition", "gpus", "retries", "sbatch"} {
		if c.IsSet(flag) {
			return local, usagef("--%s needs --executor slurm", flag)
		}
	}
	computes, err := computesFrom(c, models...)
	for _, compute := range computes {
		if compute.Card != nil {
			local.Cards = append(local.Cards, compute.Card)
		}
	}
	return local, err
}

// slurmFrom leaves the device to the tasks: this machine may have no card.
func slurmFrom(c *cli.Context) (experiment.Slurm, error) {
	device := c.String("device")
	if device != "auto" && device != "cpu" && device != "cuda" {
		return experiment.Slurm{}, usagef("--device is %q: Slurm picks the card, so it must be auto, cpu or cuda", device)
	}
	return experiment.Slurm{
		Partition: c.String("partition"), GPUs: c.String("gpus"), CPUs: c.Int("threads"), Jobs: c.Int("jobs"), Retries: c.Int("retries"),
		Options: c.StringSlice("sbatch"), Task: []string{taskName, "--device", device},
	}, cmp.Or(checkRange(c, "threads", 1, 4096), checkRange(c, "retries", 0, 100))
}
