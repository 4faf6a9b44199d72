package commands

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

func setsFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "set", KeepSpace: true, Category: dataCategory,
			Usage: "a file of one of several data sets, as `NAME=FILE`; may repeat, as may --dataset; --valid and --test then take NAME=FILE too"},
		&cli.BoolFlag{Name: "given-split", Usage: "score each --dataset on its own test file, instead of folds", DisableDefaultText: true, Category: holdingOut},
	}
}

type namedFiles struct {
	name  string
	paths []string
}

// namedFilesFrom reads a flag that takes NAME=FILE. The files of one name go together.
func namedFilesFrom(c *cli.Context, flag string) (all []namedFiles, err error) {
	for _, value := range c.StringSlice(flag) {
		name, path, _ := strings.Cut(value, "=")
		if name = strings.TrimSpace(name); name == "" || path == "" {
			return nil, usagef("--%s is %q: it must be NAME=FILE", flag, value)
		}
		i := slices.IndexFunc(all, func(files namedFiles) bool { return files.name == name })
		if i < 0 {
			i, all = len(all), append(all, namedFiles{name: name})
		}
		all[i].paths = append(all[i].paths, path)
	}
	return all, nil
}

type setFiles struct {
	name string
	inputFiles
}

// readSets reads --data as one set, or else each --dataset and each --set.
func readSets(c *cli.Context) (sets []*experiment.Data, err error) {
	all, err := setFilesFrom(c)
	if err != nil {
		return nil, err
	}
	plan, err := planFrom(c)
	if err != nil {
		return nil, err
	}
	if asksForSplit(c) && !slices.ContainsFunc(all, func(set setFiles) bool { return set.test == nil }) {
		return nil, usagef("every set has its test answers, so --split and --folds cannot hold others out")
	}
	for _, set := range all {
		data, err := readSet(c, set.inputFiles, plan)
		if err != nil {
			return nil, err
		}
		data.Name, sets = set.name, append(sets, data)
	}
	return sets, nil
}

func setFilesFrom(c *cli.Context) (all []setFiles, err error) {
	switch {
	case c.Bool("given-split") && !c.IsSet("dataset"):
		return nil, usagef("--given-split is about --dataset; --test gives the test file of other data")
	case c.IsSet("data") && c.IsSet("set"):
		return nil, usagef("beside --set, give the files of --data a name too: --set NAME=FILE")
	case c.IsSet("data") || !c.IsSet("dataset") && !c.IsSet("set"):
		files, err := inputFilesFrom(c)
		if err == nil {
			files, err = testFiles(c, files)
		}
		if err != nil {
			return nil, err
		}
		return []setFiles{{nameOfData(files.train[0]), files}}, nil
	}
	for i, name := range c.StringSlice("dataset") {
		files, err := datasetFiles(c, name)
		if err == nil && !c.IsSet("set") {
			_, err = testFiles(c, files)
		}
		if err != nil {
			return nil, err
		}
		if !c.Bool("given-split") {
			files = inputFiles{train: files.whole}
		}
		if slices.Index(c.StringSlice("dataset"), name) == i {
			all = append(all, setFiles{name, files})
		}
	}
	own, err := ownSetsFrom(c)
	for _, set := range own {
		if slices.Contains(c.StringSlice("dataset"), set.name) {
			return nil, usagef("--set and --dataset both have the name %q", set.name)
		}
	}
	return append(all, own...), err
}

// ownSetsFrom returns the sets of --set, with their files of --valid and --test.
func ownSetsFrom(c *cli.Context) (sets []setFiles, err error) {
	for _, flag := range []string{"set", "valid", "test"} {
		named, err := namedFilesFrom(c, flag)
		if err != nil {
			return nil, err
		}
		for _, files := range named {
			switch i := slices.IndexFunc(sets, func(set setFiles) bool { return set.name == files.name }); {
			case flag == "set":
				sets = append(sets, setFiles{files.name, inputFiles{train: files.paths}})
			case i < 0:
				return nil, usagef("--%s is for %q, but no --set has that name", flag, files.name)
			case flag == "valid":
				sets[i].valid = files.paths
			default:
				sets[i].test = files.paths
			}
		}
	}
	return sets, nil
}

// nameOfData is that of a file or folder, without its endings.
func nameOfData(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	if name == "" || path == datasets.Stdin {
		return "data"
	}
	return name
}
