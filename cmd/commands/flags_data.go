package commands

import (
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/catalog"
)

const dataCategory = "Data"

// dataFlags returns the flags of every command that reads data.
func dataFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{dataFileFlag(), datasetFlag(), dataDirFlag()}, readingFlags(datasets.Merged))
}

func dataFileFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "data", Usage: "a `FILE` of answers, a folder of them, or - for standard input; may repeat", Category: dataCategory, KeepSpace: true}
}

func datasetFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "dataset", Usage: "a benchmark set by `NAME`: " + strings.Join(catalog.Names(), ", "), Category: dataCategory}
}

func dataDirFlag() cli.Flag {
	return &cli.StringFlag{Name: "data-dir", Usage: "the benchmark sets lie in `DIR`/NAME/", DefaultText: "the user's cache", Category: dataCategory}
}

// inputFiles is the files that --data or --dataset name. Only a catalogue set brings its own validation and test files.
type inputFiles struct {
	train, valid, test []string
	whole              []string // the data as one set, for a command that makes its own splits or none
}

func inputFilesFrom(c *cli.Context) (inputFiles, error) {
	switch names := c.StringSlice("dataset"); {
	case len(names) == 0:
		return inputFiles{train: c.StringSlice("data"), whole: c.StringSlice("data")}, require(c, "data")
	case c.IsSet("data"):
		return inputFiles{}, usagef("give --data or --dataset, not both")
	case len(names) > 1:
		return inputFiles{}, usagef("%s takes one --dataset", c.Command.Name)
	default:
		return datasetFiles(c, names[0])
	}
}

// datasetFiles finds a catalogue set under --data-dir.
func datasetFiles(c *cli.Context, name string) (inputFiles, error) {
	set, err := catalog.Find(name)
	if err != nil {
		return inputFiles{}, usageError{err}
	}
	dir, err := dataDirFrom(c)
	if err != nil {
		return inputFiles{}, err
	}
	paths, err := set.Locate(dir)
	return inputFiles{paths.Train, paths.Valid, paths.Test, paths.Whole}, err
}

func dataDirFrom(c *cli.Context) (string, error) {
	if dir := c.String("data-dir"); dir != "" {
		return dir, nil
	}
	return catalog.DefaultDir()
}

// readFiles reads files into one log, as the reading flags and the run of --from say, and prints the reader's notes.
func readFiles(c *cli.Context, paths []string) (*datasets.Log, error) {
	options, err := recalledOptions(c)
	if err != nil {
		return nil, err
	}
	return readWith(c, paths, options)
}

// readContext is readFiles for answers that no output has a row for, and so need no kept column.
func readContext(c *cli.Context, paths []string) (*datasets.Log, error) {
	options, err := recalledOptions(c)
	if err != nil {
		return nil, err
	}
	if options.Keep, options.NumberLines = nil, false; options.Earlier != nil {
		options.Earlier.Keep = nil
	}
	return readWith(c, paths, options)
}

// recalledOptions returns the reading flags, with those of the run of --from behind them.
func recalledOptions(c *cli.Context) (options datasets.ReadOptions, err error) {
	if options, err = readOptionsFrom(c); err == nil {
		err = recallReading(c, &options)
	}
	options.NumberLines = c.Bool("line-numbers")
	options.KeepOneTime = c.IsSet("ask") || c.IsSet("at") || c.IsSet("history") || c.IsSet("init")
	return options, err
}

func readWith(c *cli.Context, paths []string, options datasets.ReadOptions) (*datasets.Log, error) {
	log, _, err := readAndAccount(c, paths, options)
	return log, err
}

// readAndAccount is readWith, and also says how the files were understood.
func readAndAccount(c *cli.Context, paths []string, options datasets.ReadOptions) (*datasets.Log, *datasets.Reading, error) {
	stop := showReading(c, &options)
	log, reading, err := datasets.Read(c.Context, paths, options)
	if stop(); err != nil {
		return nil, nil, err
	}
	if c.Command.Name == trainName { // a model keeps a wrong guess for good
		for _, line := range reading.Columns() {
			notef(c, "%s", line)
		}
	}
	noteReading(c, paths, reading)
	noteMissingInputs(c, log)
	return log, reading, nil
}

// shortRead is how long a read may take without a progress bar.
const shortRead = 500 * time.Millisecond

// showReading gives a long read a progress bar, where one can be shown. The caller must stop it before it prints.
func showReading(c *cli.Context, options *datasets.ReadOptions) (stop func()) {
	const label = "reading"
	var bar *terminal.Progress
	if start := time.Now(); terminal.ShowsBars(c.App.ErrWriter) {
		options.Progress = func(share float64) {
			if bar == nil && time.Since(start) > shortRead {
				bar = terminal.StartProgress(c.App.ErrWriter, label)
			}
			if bar != nil {
				bar.Set(share, label)
			}
		}
	}
	return func() {
		if bar != nil {
			bar.Stop()
		}
	}
}

// readData reads all that --data or --dataset name.
func readData(c *cli.Context) (*datasets.Log, error) {
	files, err := inputFilesFrom(c)
	if err != nil {
		return nil, err
	}
	return readFiles(c, files.whole)
}
