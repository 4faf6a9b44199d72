package commands

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/experiment"
	"github.com/knowtrace/knowtrace/internal/run"
)

func trainingDataFlags() []cli.Flag {
	return append(holdingOutFlags("test `FILE`; or give --split or --folds to hold one fold of --data out"),
		&cli.StringFlag{Name: "fold", Usage: "the one fold to hold out: its `NUMBER` from 1, or its value in the column of folds", DefaultText: "the first", Category: holdingOut})
}

type trainingData struct {
	train, valid, history *datasets.Log
	test                  datasets.Holdout
	inputs                run.Inputs
}

// trainingFiles also says whether the flags ask for a fold of the training files.
func trainingFiles(c *cli.Context) (files inputFiles, folded bool, err error) {
	files, err = inputFilesFrom(c)
	if folded = c.IsSet("fold") || namesFoldColumn(c); !c.IsSet("test") {
		if folded = folded || asksForSplit(c) || c.IsSet("protocol") || c.IsSet("forecast") && files.test == nil; folded {
			files = inputFiles{train: files.whole}
		}
	}
	if c.IsSet("valid") {
		files.valid = c.StringSlice("valid")
	}
	if c.IsSet("test") {
		files.test = c.StringSlice("test")
	}
	if err == nil && folded && c.IsSet("test") && c.IsSet("valid") {
		err = usagef("beside --test the fold validates, so leave out --valid")
	}
	return files, folded, err
}

func readTrainingData(c *cli.Context) (data trainingData, err error) {
	files, folded, err := trainingFiles(c)
	if err != nil {
		return data, err
	}
	plan, err := planFrom(c)
	if err != nil {
		return data, err
	}
	var train, valid, test experiment.Source
	if train, err = readSource(c, files.train, foldColumns(c)); err != nil {
		return data, err
	}
	if valid, err = readSource(c, files.valid, columnsToKeep{}); err != nil {
		return data, err
	}
	if test, err = readSource(c, files.test, columnsToKeep{}); err != nil {
		return data, err
	}
	history, err := readHistory(c)
	if err != nil {
		return data, err
	}
	in := run.Inputs{
		Train: *run.Describe(train.Log, files.train), Valid: run.Describe(valid.Log, files.valid), Test: run.Describe(test.Log, files.test),
		History: run.Describe(history, c.StringSlice("history")), Forecast: c.Float64("forecast"),
	}
	reading, _ := recalledOptions(c) // the files were read with them
	in.Reading = reading.WithEarlier()
	in.Folder, _ = os.Getwd() // without it, report looks in its own
	if err := chooseFold(c, &in, train, plan, folded); err != nil {
		return data, err
	}
	parts, err := in.Cut(train.Log, valid.Log, test.Log, in.FoldIndex())
	if err != nil {
		return data, err
	}
	data = trainingData{train: parts.Train, valid: parts.Valid, history: history, test: parts.Test}
	if in.Split != nil {
		data.history = in.Split.Withhold(train.Log, history, in.FoldIndex())
	}
	if test.Log != nil {
		data.test = data.test.After(train.Log.Before(test.Log))
		if in.Carried = data.test.Log.Len() - test.Log.Len(); in.Carried > 0 {
			notef(c, "%d training answers of returning students are context for their test answers, since they are earlier", in.Carried)
		}
	}
	if data.inputs = in; data.test.Log != nil {
		data.test = data.test.After(history)
	}
	return data, nil
}

// chooseFold fills in the split and the fold of --fold, if the run is to hold one out.
func chooseFold(c *cli.Context, in *run.Inputs, train experiment.Source, plan datasets.Plan, folded bool) error {
	unusable := ""
	if !folded {
		unusable = "no --fold is held out"
	}
	plan, err := givenFolds(c, train, plan, unusable)
	if err != nil || !folded {
		return err
	}
	if in.Test != nil && plan.Kind != datasets.ByColumn {
		return usagef("beside --test, --fold needs folds from a column of the data: give --fold-column")
	}
	var names []string
	for k := range plan.Splits() {
		if names = append(names, plan.FoldName(k)); names[k] == c.String("fold") || k == 0 && !c.IsSet("fold") {
			in.Split, in.Fold = &plan, k+1
			return nil
		}
	}
	if plan.Given == nil {
		return usagef("--fold is %q: it must be from 1 to %d", c.String("fold"), len(names))
	}
	return usagef("--fold is %q: the column %q has %q", c.String("fold"), plan.Given.Column, names)
}

// describeFold says that one fold was fitted, where there are several.
func describeFold(in run.Inputs) string {
	if in.Split == nil || in.Split.Splits() == 1 {
		return ""
	}
	use := "held out"
	if in.Test != nil {
		use = "set aside for validation"
	}
	return fmt.Sprintf("One fit, with fold %s of %d %s; this is no cross-validation. --fold chooses another, and compare runs them all.\n",
		in.Split.FoldName(in.FoldIndex()), in.Split.Splits(), use)
}
