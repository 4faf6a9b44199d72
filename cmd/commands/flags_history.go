package commands

import (
	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
)

func historyFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "history", Usage: "a `FILE` of the same students' earlier answers: context that is never scored; may repeat", Category: dataCategory, KeepSpace: true}
}

// readHistory reads the files of --history, or returns nil without any.
func readHistory(c *cli.Context) (*datasets.Log, error) {
	if !c.IsSet("history") {
		return nil, nil
	}
	return readContext(c, c.StringSlice("history"))
}
