package commands

import (
	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
)

const (
	paperProtocol = "paper"
	holdingOut    = "Holding out" // a heading of the help
)

func splitFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "split", Value: string(datasets.ByStudent), Usage: "student, time or hv-block", Category: holdingOut},
		&cli.IntFlag{Name: "folds", Value: 5, Usage: "each fold holds out 1/`N` of the data", Category: holdingOut},
		&cli.StringFlag{Name: "protocol", Usage: "'paper' means hv-block, SGD at 0.01, batch 32 and rows as they are", Category: holdingOut},
	}
}

// holdingOutFlags is splitFlags with --valid and --test.
func holdingOutFlags(testUsage string) []cli.Flag {
	return append(splitFlags(),
		&cli.StringSliceFlag{Name: "valid", Usage: "validation `FILE`; without one, a network sets a tenth of the students aside", Category: holdingOut},
		&cli.StringSliceFlag{Name: "test", Usage: testUsage, Category: holdingOut},
	)
}

// planFrom returns the split that the flags ask for.
func planFrom(c *cli.Context) (datasets.Plan, error) {
	plan := datasets.Plan{Kind: datasets.SplitKind(c.String("split")), Folds: c.Int("folds"), Seed: c.Uint64("seed")}
	if protocol := c.String("protocol"); c.IsSet("protocol") && protocol != paperProtocol {
		return plan, usagef("--protocol is %q: the only one is %s", protocol, paperProtocol)
	}
	if c.IsSet("test") && (c.IsSet("split") || c.IsSet("folds")) {
		return plan, usagef("--test gives the test answers, so --split and --folds cannot hold others out")
	}
	if c.IsSet("protocol") && !c.IsSet("split") {
		plan.Kind = datasets.HVBlock
	}
	if err := plan.Validate(); err != nil {
		return plan, usageError{err}
	}
	return plan, nil
}
