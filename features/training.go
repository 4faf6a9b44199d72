package features

import (
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// folds is the number of parts that training students are dealt into, in turn.
const folds = 10

// OutOfFold makes the features to train on. Those of each student come from a set that was fitted on the other folds.
type OutOfFold struct {
	log  *datasets.Log
	sets [folds]Set
}

// Train returns With(log), and the features to train on.
func (s Set) Train(log *datasets.Log, workers int) (trained Set, columns Columns) {
	trained, source := s.Folded(datasets.Holdout{Log: log}, workers)
	return trained, source.All(workers)
}

// Folded returns WithScored(answers), and the source of the features to train on.
func (s Set) Folded(answers datasets.Holdout, workers int) (trained Set, source *OutOfFold) {
	if s.Difficulty != nil {
		s.Difficulty = s.Difficulty.counted(answers, 0, 1, +1)
	}
	source = &OutOfFold{log: answers.Log}
	parallel.Do(workers, folds+1, func(fold int) {
		others := s
		if s.Easiness != nil {
			others.Easiness = s.Easiness.fitted(answers, fold, s.Practice)
		}
		if fold == folds {
			trained = others
			return
		}
		if s.Difficulty != nil {
			others.Difficulty = s.Difficulty.counted(answers, fold, folds, -1)
		}
		others.hideItems = s.Easiness != nil
		source.sets[fold] = others
	})
	if s.Practice {
		fits := []pathFit{{&trained, folds}}
		for fold := range folds {
			fits = append(fits, pathFit{&source.sets[fold], fold})
		}
		fitPaths(fits, answers, workers)
	}
	return trained, source
}

// Ahead is Folded for a few answers that come after all of the set's own. It holds none of them, so it serves for every fold as it is.
func (s Set) Ahead(answers datasets.Holdout, workers int) (trained Set, source *OutOfFold) {
	trained, source = s.WithScored(answers, workers), &OutOfFold{log: answers.Log}
	s.hideItems = s.Easiness != nil
	for fold := range source.sets {
		source.sets[fold] = s
	}
	return trained, source
}

// All returns the features of the whole log.
func (o *OutOfFold) All(workers int) Columns {
	students := make([]int32, len(o.log.Students))
	for s := range students {
		students[s] = int32(s)
	}
	return o.Of(students, workers)
}

// Of returns the features of some students, laid end to end. Columns.From finds those of one.
func (o *OutOfFold) Of(students []int32, workers int) Columns {
	const block = 64 // students of one fold
	type history struct{ student, row int }
	var blocks [][]history
	var open [folds]int // by fold, its last block from 1
	answers := 0
	for _, s := range students {
		last := &open[s%folds]
		if *last == 0 || len(blocks[*last-1]) == block {
			blocks = append(blocks, nil)
			*last = len(blocks)
		}
		blocks[*last-1] = append(blocks[*last-1], history{int(s), answers})
		answers += o.log.Starts[s+1] - o.log.Starts[s]
	}
	slices.SortStableFunc(blocks, func(a, b []history) int { return a[0].student%folds - b[0].student%folds }) // so that a fold's set stays in the cache
	columns := o.sets[0].newColumns(Columns{}, answers, o.log.Bundled != nil)
	parallel.Do(workers, len(blocks), func(n int) {
		student := o.sets[blocks[n][0].student%folds].NewStudent()
		for _, h := range blocks[n] {
			student.fill(columns.From(o.log.Starts[h.student]-h.row), o.log, h.student)
		}
	})
	return columns
}
