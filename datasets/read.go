package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// Stdin is the path that stands for standard input.
const Stdin = grid.Stdin

// Read reads files of answers into one log, telling the format and layout of each from its content. A folder stands
// for every data file under it. A student who is in several files has one history. Files are streamed: their text is never held.
func Read(ctx context.Context, paths []string, options ReadOptions) (*Log, *Reading, error) {
	r, err := readRows(ctx, paths, options)
	if err != nil {
		return nil, nil, err
	}
	log, err := r.finish(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := r.addItemFacts(ctx, log, options.ItemsFile != ""); err != nil {
		return nil, nil, err
	}
	return log, r.reading, nil
}

// readRows stages the rows of all files.
func readRows(ctx context.Context, paths []string, options ReadOptions) (*reader, error) {
	earlier := options.earlier()
	if err := cmp.Or(options.Validate(), earlier.validateAsEarlier()); err != nil {
		return nil, err
	}
	inputs, err := listInputs(ctx, paths, options, earlier)
	if err != nil {
		return nil, err
	}
	if options.NumberLines && (len(inputs) > 1 || len(inputs[0].Entries) > 1) {
		return nil, errLinesOfManyFiles
	}
	r := newReader(options)
	opening := grid.Options{Sheet: options.Sheet, UsualSheet: earlier.Sheet, Names: layout.Names(options.Columns, earlier.Columns)}
	for i, in := range inputs {
		if options.Progress != nil {
			opening.Progress = func(share float64) { options.Progress((float64(i) + share) / float64(len(inputs))) }
		}
		if err := r.readInput(ctx, in, opening, options); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func displayName(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// inFile names the file of an error: the one that it knows, among several, or else that of path.
func inFile(path string, err error) error {
	if failed, is := errors.AsType[*grid.FileError](err); is {
		path, err = failed.Path, failed.Err
	}
	return fmt.Errorf("%s: %w", displayName(path), err)
}

func (r *reader) readInput(ctx context.Context, in input, opening grid.Options, options ReadOptions) error {
	series := grid.NewSeries(ctx, in.Entries, opening)
	defer series.Close()
	tally := newFolderTally(r.reading, in)
	for {
		file, err := series.Next()
		if errors.Is(err, io.EOF) {
			return tally.finish(series.Empty)
		} else if err != nil {
			return inFile(in.name, err)
		}
		files, err := r.readFile(ctx, in, series, file, options)
		if file.Close(); err != nil {
			return inFile(file.Path, err)
		}
		tally.add(files)
	}
}

// readFile reads an open file, and in a folder the tables like it that follow. It returns how many files that were.
func (r *reader) readFile(ctx context.Context, in input, series *grid.Series, file *grid.File, given ReadOptions) (files int, err error) {
	if given.asking {
		given = given.forQuestionsIn(file.Sample(file.FolderColumns()))
	}
	options, remarks, err := given.resolve(ctx, file.Sample(file.FolderColumns()))
	if err != nil {
		return 0, err
	}
	for _, name := range options.KeepIfThere {
		with := options
		if with.Keep = append(slices.Clip(with.Keep), name); !slices.Contains(options.Keep, name) &&
			layout.HasExtra(file.Sample(file.FolderColumns()), layout.Kept, name) && try(ctx, file, file.FolderColumns(), with).err == nil {
			options = with
		}
	}
	r.adopt(options)
	if in.IsFolder && file.IsTable() {
		if folderColumns, canJoin := joining(ctx, file, options); canJoin {
			if file, err = series.Join(file, folderColumns); err != nil {
				return 0, err
			}
			defer file.Close()
		}
	}
	if err := r.take(ctx, file.Path, file, options); err != nil {
		return 0, err
	}
	read := &r.reading.Files[len(r.reading.Files)-1]
	read.Remarks = slices.Concat(remarks, read.Remarks, file.Remarks())
	return file.Files(), nil
}

// joining reports whether a file has a row per answer, so that the rows of others can follow, and which columns its
// folders add. One of those gives way if it would make a role ambiguous, as date=2024-01-31 does beside a timestamp.
func joining(ctx context.Context, file *grid.File, options ReadOptions) (folderColumns []string, canJoin bool) {
	all := file.FolderColumns()
	choices := [][]string{all}
	for i := range all {
		choices = append(choices, slices.Delete(slices.Clone(all), i, i+1))
	}
	if len(all) > 1 {
		choices = append(choices, nil)
	}
	var last trial
	for _, columns := range choices {
		if last = try(ctx, file, columns, options); last.isTable {
			return columns, true
		}
	}
	return all, last.err != nil // a few rows may be too few to tell the layout from
}
