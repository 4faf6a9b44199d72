package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

const (
	paperProtocol   = "paper"
	usualFoldColumn = "fold"
	holdingOut      = "Holding out" // a heading of the help
)

func splitFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "split", Value: string(datasets.ByStudent), Usage: "student, time, hv-block, date (with --cut) or item", Category: holdingOut},
		&cli.IntFlag{Name: "folds", Value: 5, Usage: "each fold holds out 1/`N` of the data", Category: holdingOut},
		&cli.StringSliceFlag{Name: "cut", Usage: "train on the answers before this `TIME`, and score those up to the next; may repeat", Category: holdingOut},
		&cli.StringFlag{Name: "protocol", Usage: "'paper' means hv-block, SGD at 0.01, batch 32 and rows as they are", Category: holdingOut},
	}
}

// foldingFlags is splitFlags with given folds and forecasts.
func foldingFlags() []cli.Flag {
	return append(splitFlags(),
		&cli.StringFlag{Name: "fold-column", Usage: "the `COLUMN` that puts each student into a fold, or none; beside --test, each fold validates",
			DefaultText: usualFoldColumn + ", as pyKT has it", Category: holdingOut},
		&cli.Float64Flag{Name: "forecast", Usage: "predict the last `SHARE` of each held-out history without seeing its outcomes", DefaultText: "one step ahead", Category: holdingOut},
	)
}

// holdingOutFlags is foldingFlags with --valid and --test.
func holdingOutFlags(testUsage string) []cli.Flag {
	return append(foldingFlags(),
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
	switch {
	case c.IsSet("test") && !c.IsSet("set") && asksForSplit(c):
		return plan, usagef("--test gives the test answers, so --split and --folds cannot hold others out")
	case c.IsSet("forecast") && !(c.Float64("forecast") > 0 && c.Float64("forecast") <= 1):
		return plan, usagef("--forecast is %v: it must be a share above 0 and up to 1, such as 0.5", c.Float64("forecast"))
	case namesFoldColumn(c) && (c.IsSet("folds") || c.IsSet("cut") || c.IsSet("protocol") || plan.Kind != datasets.ByStudent):
		return plan, usagef("--fold-column gives the folds, so --split, --folds, --cut and --protocol cannot make others")
	case c.IsSet("cut") && !c.IsSet("split"):
		plan.Kind = datasets.ByDate
	case c.IsSet("protocol") && !c.IsSet("split"):
		plan.Kind = datasets.HVBlock
	}
	if err := addCuts(c, &plan); err != nil {
		return plan, err
	}
	if err := plan.Validate(); err != nil {
		return plan, usageError{err}
	}
	return plan, nil
}

func asksForSplit(c *cli.Context) bool { return c.IsSet("split") || c.IsSet("folds") || c.IsSet("cut") }

func namesFoldColumn(c *cli.Context) bool {
	return c.String("fold-column") != "" && c.String("fold-column") != datasets.NoColumn
}

func addCuts(c *cli.Context, plan *datasets.Plan) error {
	switch byDate := plan.Kind == datasets.ByDate; {
	case byDate != c.IsSet("cut"):
		return usagef("--split date and --cut go together, as in: --split date --cut 2027-01-31")
	case !byDate:
		return nil
	case c.IsSet("folds"):
		return usagef("--split date has a fold for each --cut, so leave out --folds")
	}
	options, err := readOptionsFrom(c)
	if err != nil {
		return err
	}
	for _, text := range c.StringSlice("cut") {
		cut, err := options.ParseTime(text)
		if err != nil {
			return usagef("--cut is %q: it must be a date or a time, such as 2027-01-31 or 2027-01-31T09:00:00Z", text)
		}
		plan.Cuts = append(plan.Cuts, cut)
	}
	plan.Cuts = slices.Compact(slices.Sorted(slices.Values(plan.Cuts)))
	plan.Folds = len(plan.Cuts)
	return nil
}

// foldColumns returns what reading the training files must keep, and what it keeps if it is there.
func foldColumns(c *cli.Context) columnsToKeep {
	if namesFoldColumn(c) {
		return columnsToKeep{needed: []string{c.String("fold-column")}}
	} else if c.IsSet("fold-column") {
		return columnsToKeep{}
	}
	return columnsToKeep{ifThere: []string{usualFoldColumn}}
}

// givenFolds returns the plan of the training data's own folds, or else the plan of the flags. A column
// that is there but is not used gets a note. If the command has no use for folds, unusable says why.
func givenFolds(c *cli.Context, train experiment.Source, plan datasets.Plan, unusable string) (datasets.Plan, error) {
	if namesFoldColumn(c) {
		if unusable != "" {
			return plan, usagef("--fold-column cannot be used, since %s", unusable)
		}
		return datasets.GivenPlan(train.Log, c.String("fold-column"))
	}
	if c.IsSet("fold-column") || train.Log.KeptText(usualFoldColumn) == nil {
		return plan, nil
	}
	given, err := datasets.GivenPlan(train.Log, usualFoldColumn)
	isPyKT := slices.ContainsFunc(train.Found.Files, func(f datasets.FileReading) bool { return strings.Contains(f.Layout, "pyKT") })
	switch {
	case unusable != "":
	case plan.Kind != datasets.ByStudent || c.IsSet("folds") && given.Folds != plan.Folds:
		unusable = "the flags ask for another split"
	case err == nil:
		notef(c, "note: the column %q gives %d folds; '--fold-column none' passes it over", usualFoldColumn, given.Folds)
		return given, nil
	case isPyKT && !errors.Is(err, datasets.ErrOneFold):
		return plan, fmt.Errorf("%w. '--fold-column none' passes it over", err)
	default:
		unusable = err.Error()
	}
	notef(c, "note: the column %q is not used for folds, since %s", usualFoldColumn, unusable)
	return plan, nil
}
