package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
)

// Role is what a run used some answers for.
type Role string

// The roles, from the fairest to judge a model by to the least fair.
const (
	Tested    Role = "test"
	Validated Role = "valid"
	Trained   Role = "train"
)

// Reread reads the answers of the fairest role that the run had. It fails if they are gone or have changed.
func (in Inputs) Reread(ctx context.Context) (answers datasets.Holdout, role Role, err error) {
	input, role := &in.Train, Trained
	if in.Test != nil {
		input, role = in.Test, Tested
	} else if in.Valid != nil && in.Split == nil {
		input, role = in.Valid, Validated
	}
	if answers.Log, err = in.find(ctx, input); err != nil {
		return answers, role, err
	}
	if in.Split != nil && in.Test == nil {
		var split datasets.Split
		split, err = in.Split.Split(answers.Log, in.FoldIndex())
		answers, role = split.Test, Tested
	}
	if answers.AsIs = in.KeptAsIs(); err != nil || role != Tested {
		return answers, role, err
	}
	if answers = answers.Forecast(in.Forecast); in.Carried > 0 {
		train, err := in.find(ctx, &in.Train)
		if err != nil {
			return datasets.Holdout{}, role, err
		}
		answers = answers.After(train.Before(answers.Log))
	}
	history, err := in.find(ctx, in.History)
	if err != nil {
		return datasets.Holdout{}, role, err
	}
	return answers.After(history), role, nil
}

// TrainingAnswers returns the run's training data: one of some logs at hand, or else its files. It is nil if they are gone or have changed.
func (in Inputs) TrainingAnswers(ctx context.Context, atHand ...*datasets.Log) *datasets.Log {
	for _, log := range atHand {
		if log != nil && log.Len() == in.Train.Answers && log.Hash() == in.Train.SHA256 {
			return log
		}
	}
	log, _ := in.find(ctx, &in.Train)
	return log
}

// find reads an input from the first folder that has it. It returns nil for nil.
func (in Inputs) find(ctx context.Context, input *Input) (_ *datasets.Log, err error) {
	if input == nil {
		return nil, nil
	}
	options := in.Reading
	if input == in.History {
		options.Keep = nil
	} else if in.Split != nil && in.Split.Given != nil {
		options.KeepIfThere = []string{in.Split.Given.Column}
	}
	for _, folder := range in.folders() {
		log, failure := input.read(ctx, folder, options)
		if failure == nil {
			return log, nil
		}
		// An update read its files with only those of its parent's options that fit them.
		if log, err := input.read(ctx, folder, datasets.ReadOptions{Earlier: new(options.From(folder))}); err == nil {
			return log, nil
		}
		err = cmp.Or(err, failure)
	}
	return nil, err
}

// folders returns what the names of the files may be relative to: in a project that was moved, the new working directory.
func (in Inputs) folders() []string { return []string{in.Folder, ""} }

func locate(folder, path string) string {
	if path == "" || path == datasets.Stdin || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// Paths returns every place where a file or folder that the run read may now be.
func (in Inputs) Paths() (paths []string) {
	names := in.Reading.Files()
	for _, input := range []*Input{&in.Train, in.Valid, in.Test, in.History} {
		if input != nil {
			names = append(names, input.Files...)
		}
	}
	for _, folder := range in.folders() {
		for _, name := range names {
			if name != "" && name != datasets.Stdin {
				paths = append(paths, locate(folder, name))
			}
		}
	}
	return paths
}

func (in Input) read(ctx context.Context, folder string, options datasets.ReadOptions) (*datasets.Log, error) {
	paths := make([]string, len(in.Files))
	for i, path := range in.Files {
		paths[i] = locate(folder, path)
		// Opening a pipe again would wait for ever.
		if info, err := os.Stat(paths[i]); path == datasets.Stdin || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return nil, fmt.Errorf("the run read its data from %q, which is no file", path)
		}
	}
	if len(paths) == 0 {
		return nil, errors.New("the run names no data file")
	}
	log, _, err := datasets.Read(ctx, paths, options.From(folder))
	if err == nil && log.Hash() != in.SHA256 && log.Time == nil {
		// A time that all rows share is kept only by a run that compares it with other files.
		options.KeepOneTime = true
		log, _, err = datasets.Read(ctx, paths, options.From(folder))
	}
	if err == nil && log.Hash() != in.SHA256 && (log.Bundled != nil || log.Side != nil) {
		// A stored run may have read its export without them.
		log, _, err = datasets.Read(ctx, paths, options.From(folder).WithoutDefaults())
	}
	if err != nil {
		return nil, err
	}
	if log.Hash() != in.SHA256 {
		return nil, fmt.Errorf("the data in %s has changed since the run", strings.Join(paths, ", "))
	}
	return log, nil
}
