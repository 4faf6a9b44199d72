package commands

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

func statesCommand() *cli.Command {
	return &cli.Command{
		Name:      "states",
		Usage:     "write each student's state for serve, as CSV or Parquet",
		UsageText: "knowtrace states --from runs/first --data answers.csv --out states.parquet",
		Flags:     slices.Concat([]cli.Flag{fromFlag(), outFileFlag(), forFlag(), historyFlag()}, dataFlags(), computeFlags()),
		Action:    writeStates,
	}
}

func writeStates(c *cli.Context) error {
	m, err := loadModel(c)
	if err != nil {
		return err
	}
	answers, _, compute, err := studentsToFollow(c, m)
	if err != nil {
		return err
	}
	return writeWithProgress(c, "saving states", func(w io.Writer, progress func(float64)) error {
		states := tutor.States{Model: m, Compute: compute, Progress: progress}
		return states.Write(c.Context, answers.Log, tabular.NewFor(c.String("out"), w, states.Columns()...))
	})
}
