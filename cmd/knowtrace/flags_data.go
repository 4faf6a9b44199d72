package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/catalog"
)

const dataCategory = "Data"

// dataFlags returns the flags of every command that reads data.
func dataFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{dataFileFlag(), datasetFlag(), dataDirFlag()}, readingFlags(datasets.Merged))
}

func dataFileFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "data", Usage: "a `FILE` of answers, or - for standard input; may repeat", Category: dataCategory, KeepSpace: true}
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

// readFiles reads files into one log, as the reading flags say, and prints the reader's notes.
func readFiles(c *cli.Context, paths []string) (*datasets.Log, error) {
	options, err := readOptionsFrom(c)
	if err != nil {
		return nil, err
	}
	log, reading, err := datasets.Read(c.Context, paths, options)
	if err != nil {
		return nil, err
	}
	if c.Command.Name == trainName { // a model keeps a wrong guess for good
		for _, line := range reading.Columns() {
			notef(c, "%s", line)
		}
	}
	for _, note := range reading.Notes() {
		notef(c, "%s", note)
	}
	return log, nil
}

// readData reads all that --data or --dataset name.
func readData(c *cli.Context) (*datasets.Log, error) {
	files, err := inputFilesFrom(c)
	if err != nil {
		return nil, err
	}
	return readFiles(c, files.whole)
}
