package commands

import (
	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/internal/experiment"
)

const taskName = "task"

func taskCommand() *cli.Command {
	return &cli.Command{
		Name:      taskName,
		Hidden:    true,
		Usage:     "run one job of a Slurm array; --executor slurm calls this on each node",
		UsageText: "knowtrace task --batch runs/compare/slurm/NAME/batch.json --index 0",
		Flags: append(computeFlags(),
			&cli.StringFlag{Name: "batch", Usage: "the array's list of jobs"},
			&cli.IntFlag{Name: "index", Usage: "the job's place in it"}),
		Action: func(c *cli.Context) error {
			if err := require(c, "batch", "index"); err != nil {
				return err
			}
			compute, err := computeFrom(c)
			if err != nil {
				return err
			}
			return experiment.RunTask(c.Context, c.String("batch"), c.Int("index"), compute)
		},
	}
}
