package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

// heldOutFlags returns the flags that testFiles reads, besides the data flags.
func heldOutFlags() []cli.Flag {
	return holdingOutFlags("test `FILE`, to score on instead of folds of --data")
}

// columnsToKeep is those that a command reads besides the ones of --keep.
type columnsToKeep struct {
	needed, ifThere []string
	keepIsOptional  bool // no output has a row for these answers
}

// readSource reads files into one log. No files give no log.
func readSource(c *cli.Context, paths []string, more columnsToKeep) (source experiment.Source, err error) {
	if len(paths) == 0 {
		return source, nil
	}
	options, err := recalledOptions(c)
	if err != nil {
		return source, err
	}
	if options.KeepIfThere = more.ifThere; more.keepIsOptional {
		options.Keep, options.KeepIfThere = nil, slices.Concat(options.Keep, more.ifThere)
	}
	for _, name := range more.needed {
		if !slices.Contains(options.Keep, name) {
			options.Keep = append(options.Keep, name)
		}
	}
	source.Files, source.Reading = paths, readingOf(c)
	source.Log, source.Found, err = readAndAccount(c, paths, options)
	return source, respellKeep(c, err)
}

// respellKeep makes the error for a column that is not there name the flag that asked for it.
func respellKeep(c *cli.Context, err error) error {
	for flag, names := range map[string][]string{"fold-column": {c.String("fold-column")}, "slice": c.StringSlice("slice")} {
		for _, name := range names {
			asKept := fmt.Sprintf("--keep is %q", name)
			if err != nil && strings.Contains(err.Error(), asKept) && !slices.Contains(c.StringSlice("keep"), name) {
				return errors.New(strings.Replace(err.Error(), asKept, fmt.Sprintf("--%s is %q", flag, name), 1))
			}
		}
	}
	return err
}

// readingOf returns the reading flags, with the rows of the run of --from if they leave those open.
func readingOf(c *cli.Context) datasets.ReadOptions {
	options, _ := readOptionsFrom(c) // readFiles reports what is wrong with them
	if recallReading(c, &options) == nil && options.Earlier != nil {
		options.Rows = cmp.Or(options.Rows, options.Earlier.Rows)
	}
	return options
}

// readExperimentData reads the files that choose gives each role. Without test files, the training files are cut into folds.
func readExperimentData(c *cli.Context, choose func(*cli.Context, inputFiles) (inputFiles, error)) (*experiment.Data, error) {
	files, err := inputFilesFrom(c)
	if err != nil {
		return nil, err
	}
	plan, err := planFrom(c)
	if err != nil {
		return nil, err
	}
	if files, err = choose(c, files); err != nil {
		return nil, err
	}
	return readSet(c, files, plan)
}

// readSet reads the files of one data set. Those that are scored keep the columns of --slice.
func readSet(c *cli.Context, files inputFiles, plan datasets.Plan) (_ *experiment.Data, err error) {
	ofTraining, ofTest := foldColumns(c), columnsToKeep{needed: slices.DeleteFunc(slicesFrom(c), experiment.IsOwnSlice)}
	if ofTraining.keepIsOptional = len(files.test) > 0; len(files.test) == 0 {
		ofTraining.needed = append(ofTraining.needed, ofTest.needed...)
	}
	var train, valid, test experiment.Source
	if train, err = readSource(c, files.train, ofTraining); err != nil {
		return nil, err
	}
	if valid, err = readSource(c, files.valid, columnsToKeep{keepIsOptional: true}); err != nil {
		return nil, err
	}
	if test = valid; c.IsSet("test") || !slices.Equal(files.test, files.valid) {
		if test, err = readSource(c, files.test, ofTest); err != nil {
			return nil, err
		}
	}
	unusable := ""
	if valid.Log != nil && test.Log != nil {
		unusable = "both the validation answers and those to score are given"
	}
	if plan, err = givenFolds(c, train, plan, unusable); err != nil {
		return nil, err
	}
	data := experiment.NewData(train, valid, test, plan)
	data.Forecast(c.Float64("forecast"))
	return data, nil
}

func slicesFrom(c *cli.Context) (names []string) {
	for _, name := range columnsFrom(c, "slice") {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// testFiles takes --data or a whole catalogue set, with --valid and --test.
func testFiles(c *cli.Context, files inputFiles) (inputFiles, error) {
	if c.IsSet("dataset") && (c.IsSet("valid") || c.IsSet("test")) {
		return files, usagef("--dataset is cut into folds as a whole; to use --valid or --test, name the training file with --data")
	}
	return inputFiles{train: files.whole, valid: c.StringSlice("valid"), test: c.StringSlice("test")}, nil
}

// validationFiles scores on the validation files, and never takes the test file of a catalogue set.
func validationFiles(c *cli.Context, files inputFiles) (inputFiles, error) {
	switch cut := asksForSplit(c) || namesFoldColumn(c); {
	case cut && c.IsSet("valid"):
		return files, usagef("--valid gives the validation answers, so --split, --folds and --fold-column cannot hold others out")
	case c.IsSet("valid"):
		files.valid = c.StringSlice("valid")
	case cut || c.IsSet("protocol"):
		files.train, files.valid = slices.Concat(files.train, files.valid), nil
	}
	return inputFiles{train: files.train, valid: files.valid, test: files.valid}, nil
}
