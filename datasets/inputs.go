package datasets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// input is the files that one path stands for.
type input struct {
	name string
	*grid.Listing
}

// manyPaths is how many files are reported one by one. More are read as those of a folder are.
const manyPaths = 100

func listInputs(ctx context.Context, paths []string, options ...ReadOptions) (inputs []input, err error) {
	if len(paths) == 0 {
		return nil, errors.New("no file is named")
	}
	aside := filesBesideData(ctx, options)
	for _, path := range paths {
		listing, err := grid.List(ctx, path)
		if err != nil {
			return nil, err
		}
		if listing.IsFolder {
			listing.Entries = slices.DeleteFunc(listing.Entries, func(e grid.Entry) bool { return slices.Contains(aside, e.RealPath) })
		}
		if len(listing.Entries) == 0 {
			return nil, fmt.Errorf("%s: the folder holds no data file, such as a .csv, .jsonl, .parquet or .xlsx", path)
		}
		inputs = append(inputs, input{path, listing})
	}
	if len(inputs) > manyPaths {
		all := input{paths[0] + " and the others", &grid.Listing{IsFolder: true}}
		for _, in := range inputs {
			all.Entries, all.Others = append(all.Entries, in.Entries...), append(all.Others, in.Others...)
		}
		inputs = []input{all}
	}
	return inputs, checkDistinct(inputs)
}

// filesBesideData returns the real paths of the files that options name, which may lie in a folder of data.
func filesBesideData(ctx context.Context, options []ReadOptions) (paths []string) {
	for _, o := range options {
		for _, path := range o.Files() {
			if listing, err := grid.List(ctx, path); err == nil && !listing.IsFolder {
				paths = append(paths, listing.Entries[0].RealPath)
			}
		}
	}
	return paths
}

func checkDistinct(inputs []input) error {
	seen := map[string]bool{}
	var named []os.FileInfo // few, so that hard links can be told too
	for _, in := range inputs {
		for _, entry := range in.Entries {
			isTwin := seen[entry.RealPath]
			if !in.IsFolder {
				if info, err := os.Stat(entry.Path); err == nil { // else reading it will fail
					isTwin = isTwin || slices.ContainsFunc(named, func(other os.FileInfo) bool { return os.SameFile(info, other) })
					named = append(named, info)
				}
			}
			if seen[entry.RealPath] = true; isTwin {
				return fmt.Errorf("%s: the file is given twice", displayName(entry.Path))
			}
		}
	}
	return nil
}

// folderTally keeps one line of a Reading for all the files of a folder that were understood alike.
type folderTally struct {
	reading *Reading
	in      input
	first   int            // of its lines
	lineOf  map[string]int // by how files were understood
	files   []int          // by line, from first
}

func newFolderTally(reading *Reading, in input) *folderTally {
	return &folderTally{reading: reading, in: in, first: len(reading.Files), lineOf: map[string]int{}}
}

// add takes the last line, which stands for some files.
func (t *folderTally) add(files int) {
	lines := t.reading.Files
	last := lines[len(lines)-1]
	how := fmt.Sprint(last.Format, last.Layout, last.Columns, last.Remarks)
	if line, known := t.lineOf[how]; known {
		lines[t.first+line].Rows += last.Rows
		t.files[line] += files
		t.reading.Files = lines[:len(lines)-1]
		return
	}
	t.lineOf[how], t.files = len(t.files), append(t.files, files)
}

func (t *folderTally) finish(empty int) error {
	lines := t.reading.Files[t.first:]
	if len(lines) == 0 {
		return fmt.Errorf("%s: none of its %d files holds a row of answers", t.in.name, empty)
	}
	for i, files := range t.files {
		if files > 1 {
			lines[i].Path, lines[i].Format = t.in.name, fmt.Sprintf("%s, %d files", lines[i].Format, files)
		}
	}
	if empty > 0 {
		lines[0].Remarks = append(lines[0].Remarks, fmt.Sprintf("files without rows that were passed over: %d", empty))
	}
	if others := t.in.Others; others != nil {
		lines[0].Remarks = append(lines[0].Remarks, fmt.Sprintf("files not named like data that were passed over, such as %s: %d", others[0], len(others)))
	}
	return nil
}
