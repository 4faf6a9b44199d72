package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// Stdin is the path that stands for standard input.
const Stdin = grid.Stdin

// Read reads files of answers into one log, telling the format and layout of each from its content.
// A student who is in several files has one history. Files are streamed: their text is never held.
func Read(ctx context.Context, paths []string, options ReadOptions) (*Log, *Reading, error) {
	if err := cmp.Or(options.Validate(), checkDistinct(paths)); err != nil {
		return nil, nil, err
	}
	r := newReader(options)
	for _, path := range paths {
		if err := r.readFile(ctx, path); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", displayName(path), err)
		}
	}
	log, err := r.finish(ctx)
	if err != nil {
		return nil, nil, err
	}
	return log, r.reading, nil
}

func displayName(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

func checkDistinct(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no file is named")
	}
	var seen []os.FileInfo
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil { // else reading it will fail
			if slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
				return fmt.Errorf("%s: the file is given twice", path)
			}
			seen = append(seen, info)
		}
	}
	return nil
}

func (r *reader) readFile(ctx context.Context, path string) error {
	file, err := grid.Open(ctx, path, r.options.Sheet)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.take(ctx, path, file, r.options)
}
