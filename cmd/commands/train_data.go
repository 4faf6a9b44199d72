package commands

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/run"
)

func trainingDataFlags() []cli.Flag {
	return holdingOutFlags("test `FILE`; or give --split or --folds to hold the first fold of --data out")
}

type trainingData struct {
	train, valid, history *datasets.Log
	test                  datasets.Holdout
	inputs                run.Inputs
}

func readTrainingData(c *cli.Context) (data trainingData, err error) {
	files, err := inputFilesFrom(c)
	if err != nil {
		return data, err
	}
	plan, err := planFrom(c)
	if err != nil {
		return data, err
	}
	holdOut := !c.IsSet("test") && (c.IsSet("split") || c.IsSet("folds") || c.IsSet("protocol"))
	if holdOut {
		files = inputFiles{train: files.whole}
	}
	if c.IsSet("valid") {
		files.valid = c.StringSlice("valid")
	}
	if c.IsSet("test") {
		files.test = c.StringSlice("test")
	}
	for i, log := range []**datasets.Log{&data.train, &data.valid, &data.test.Log} {
		if paths := [][]string{files.train, files.valid, files.test}[i]; len(paths) > 0 {
			if *log, err = readFiles(c, paths); err != nil {
				return data, err
			}
		}
	}
	if data.history, err = readHistory(c); err != nil {
		return data, err
	}
	data.inputs = run.Inputs{
		History: run.Describe(data.history, c.StringSlice("history")),
		Train:   *run.Describe(data.train, files.train),
		Valid:   run.Describe(data.valid, files.valid), Test: run.Describe(data.test.Log, files.test),
	}
	reading, _ := recalledOptions(c) // the files were read with them
	data.inputs.Reading = reading.WithEarlier()
	data.inputs.Folder, _ = os.Getwd() // without it, report looks in its own
	if holdOut {
		split, err := plan.Split(data.train, 0)
		if err != nil {
			return data, err
		}
		data.train, data.test, data.inputs.Split = split.Train, split.Test, &plan
	} else if test := data.test.Log; test != nil {
		data.test = datasets.WithHistory(data.train.Before(test), test)
		if data.inputs.Carried = data.test.Log.Len() - test.Len(); data.inputs.Carried > 0 {
			notef(c, "%d training answers of returning students are context for their test answers, since they are earlier", data.inputs.Carried)
		}
	}
	if data.test.Log != nil {
		data.test = data.test.After(data.history)
	}
	return data, nil
}
