package commands

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/experiment"
	"github.com/knowtrace/knowtrace/internal/run"
)

// input is a file or folder that a command reads, or that its results rest on.
type input struct {
	path   string
	name   string // for a message
	isData bool   // if it is a folder, everything under it is read
}

// The names by which Unix opens the standard streams. Elsewhere they are no files, and so guard nothing.
const stdinPath, stdoutPath = "/dev/stdin", "/dev/stdout"

// pathPlaceholder finds the flags that take a path by their help, so that a new one cannot be forgotten here.
var pathPlaceholder = regexp.MustCompile("`(FILE|NAME=FILE|FOLDER|PATH|RUN|PROGRAM)[^`]*`")

func inputsOf(c *cli.Context, outputs []output) (inputs []input) {
	for _, flag := range c.Command.Flags {
		name := flag.Names()[0]
		described, _ := flag.(cli.DocGenerationFlag)
		if described == nil || !c.IsSet(name) || !pathPlaceholder.MatchString(described.GetUsage()) ||
			name == "out" || slices.ContainsFunc(outputs, func(out output) bool { return out.source == "--"+name }) {
			continue
		}
		paths := c.StringSlice(name)
		if paths == nil {
			paths = []string{c.String(name)}
		}
		for _, path := range paths {
			if _, file, isNamed := strings.Cut(path, "="); isNamed && (name == "predictions" || c.IsSet("set") && !atomicfile.IsFile(path) && !isFolder(path)) {
				path = file
			}
			inputs = append(inputs, inputsAt(name, path)...)
		}
	}
	for _, name := range c.StringSlice("dataset") {
		files, _ := datasetFiles(c, name) // the command reports a missing set
		inputs = append(inputs, namedInputs(true, slices.Concat(files.train, files.valid, files.test)...)...)
	}
	return inputs
}

func inputsAt(flag, path string) []input {
	switch {
	case path == datasets.Stdin:
		return []input{{path: stdinPath, name: "the file on standard input"}}
	case flag == "config":
		return namedInputs(false, path, filepath.Join(path, "settings.json"))
	case flag == "from" || flag == "init":
		return resultInputs(path)
	}
	return namedInputs(true, path)
}

func namedInputs(isData bool, paths ...string) (inputs []input) {
	for _, path := range paths {
		inputs = append(inputs, input{path, "the input " + path, isData})
	}
	return inputs
}

// resultInputs returns the files of a run or an experiment, and the data that its record names.
func resultInputs(path string) []input {
	dir := path
	if !isFolder(path) {
		dir = filepath.Dir(path)
	}
	files := append(run.Files(dir), path)
	if !atomicfile.IsFile(filepath.Join(dir, run.RecordFile)) {
		for _, name := range []string{experiment.ComparisonFile, experiment.ReproductionFile} {
			if atomicfile.IsFile(filepath.Join(dir, name)) {
				files = append(files, filepath.Join(dir, name), filepath.Join(dir, experiment.PredictionsFile), filepath.Join(dir, experiment.FoldsFile))
			}
		}
	}
	inputs := namedInputs(false, files...)
	for _, name := range []string{run.RecordFile, experiment.ComparisonFile} {
		recordPath := filepath.Join(dir, name)
		type set struct {
			Data        run.Inputs `json:"data"`
			Predictions string     `json:"predictions"`
			Sets        []set      `json:"datasets"`
		}
		record, err := atomicfile.ReadJSON[set](recordPath)
		if err != nil {
			continue // a command that needs it says what is wrong
		}
		for _, own := range append(record.Sets, *record) {
			for _, data := range own.Data.Paths() {
				inputs = append(inputs, input{data, "the data " + data + ", which " + recordPath + " names", true})
			}
			inputs = append(inputs, namedInputs(false, filepath.Join(dir, own.Predictions))...)
		}
	}
	return inputs
}
