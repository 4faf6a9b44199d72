package experiment

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/run"
)

// FoldFiles returns each fold as plain tables for another program: what it may train on, validate on and must predict.
func (c Contest) FoldFiles(ctx context.Context) (files []File, err error) {
	for i, d := range c.Sets {
		if err := d.check(d.splits()); err != nil {
			return nil, c.inSet(d, err)
		}
		files = append(files, File{c.fileOf(i, FoldsFile), d.writeFolds})
		for fold := range d.splits() {
			add := func(role string, of func(run.Parts) *datasets.Log) {
				name := c.fileOf(i, "fold-"+d.foldStem(fold)+"-"+role+".csv")
				files = append(files, File{name, func(w io.Writer) error {
					parts, err := d.split(fold)
					if err != nil {
						return err
					}
					return of(parts).Write(ctx, name, w)
				}})
			}
			add("train", func(p run.Parts) *datasets.Log { return p.Train.Keeping(d.inputs.Reading.Keep...) })
			if d.valid != nil || d.sharesTest() {
				add("valid", func(p run.Parts) *datasets.Log { return p.Valid.Keeping(d.inputs.Reading.Keep...) })
			}
			add("test", func(p run.Parts) *datasets.Log { return withSteps(p.Test, d.inputs.Reading.Keep) })
		}
	}
	return files, nil
}

// foldStem names a fold in the name of a file.
func (d *Data) foldStem(fold int) string {
	names := make([]string, d.splits())
	for k := range names {
		names[k] = d.foldName(k)
	}
	return fileStems(names)[fold]
}

// withSteps returns each history up to its last scored answer, with the columns step and scored before the kept ones.
func withSteps(test datasets.Holdout, keep []string) *datasets.Log {
	last := make([]int, len(test.Log.Students))
	for s := range last {
		first, end := test.Log.History(s)
		for last[s] = end - 1; last[s] >= first && !test.Scores(last[s]); {
			last[s]--
		}
	}
	test = test.Select(func(s, a int) bool { return a <= last[s] })
	log := test.Log.Keeping(keep...)
	steps, scored := make([]string, log.Len()), make([]string, log.Len())
	for s := range log.Students {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			steps[a], scored[a] = strconv.Itoa(a-log.Starts[s]+1), strconv.Itoa(count(test.Scores(a)))
		}
	}
	log.Kept = slices.Insert(log.Kept, 0, datasets.KeptColumn{Name: "step", Text: steps}, datasets.KeptColumn{Name: "scored", Text: scored})
	return log
}
