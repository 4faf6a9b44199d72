package commands

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

// heldOutFlags returns the flags that testFiles reads, besides the data flags.
func heldOutFlags() []cli.Flag {
	return holdingOutFlags("test `FILE`, to score on instead of folds of --data")
}

// readSource reads files into one log. No files give no log.
func readSource(c *cli.Context, paths []string) (source experiment.Source, err error) {
	if len(paths) > 0 {
		source.Files = paths
		source.Reading = readingOf(c)
		source.Log, err = readFiles(c, paths)
	}
	return source, err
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
	var train, valid, test experiment.Source
	if train, err = readSource(c, files.train); err != nil {
		return nil, err
	}
	if valid, err = readSource(c, files.valid); err != nil {
		return nil, err
	}
	if test = valid; c.IsSet("test") || !slices.Equal(files.test, files.valid) {
		test, err = readSource(c, files.test)
	}
	return experiment.NewData(train, valid, test, plan), err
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
	switch cut := c.IsSet("split") || c.IsSet("folds"); {
	case cut && c.IsSet("valid"):
		return files, usagef("--valid gives the validation answers, so --split and --folds cannot hold others out")
	case c.IsSet("valid"):
		files.valid = c.StringSlice("valid")
	case cut || c.IsSet("protocol"):
		files.train, files.valid = slices.Concat(files.train, files.valid), nil
	}
	return inputFiles{train: files.train, valid: files.valid, test: files.valid}, nil
}

func describeRows(rows datasets.Rows) string {
	if rows == datasets.AsIs {
		return "Rows: kept as they are, as in the papers; an answer with several skills may be several rows."
	}
	return "Rows: those of one multi-skill answer are merged, so each answer is scored once."
}
