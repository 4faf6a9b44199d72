package datasets

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// GivenFolds describes the folds that a kept column of a log gives.
type GivenFolds struct {
	Column string   `json:"column"`
	Names  []string `json:"names"`  // the column's value in each fold
	SHA256 string   `json:"sha256"` // of every answer's fold, which is no part of Log.Hash
}

// ErrOneFold is wrapped by the error for a column that has the same value throughout.
var ErrOneFold = errors.New("has only one value")

// testFold is what pyKT writes for the students of its test file.
const testFold = "-1"

// GivenPlan returns the plan of the folds in a kept column. Every student must be in exactly one.
func GivenPlan(log *Log, column string) (Plan, error) {
	cells := log.KeptText(column)
	if cells == nil {
		return Plan{}, fmt.Errorf("there is no kept column %q", column)
	}
	var names IDs
	var divided, blank []string
	for s, student := range log.Students {
		own := cells[log.Starts[s]:log.Starts[s+1]]
		if slices.ContainsFunc(own, func(text string) bool { return text == "" || cell.NoValue(text) }) {
			blank = append(blank, fmt.Sprintf("%q", student))
		} else if other := slices.IndexFunc(own, func(text string) bool { return cell.ID(text) != cell.ID(own[0]) }); other >= 0 {
			divided = append(divided, fmt.Sprintf("%q, in %s and %s", student, cell.Quote(own[0]), cell.Quote(own[other])))
		} else if len(own) > 0 {
			names.Add(cell.ID(own[0]))
		}
	}
	given := &GivenFolds{Column: column, Names: slices.SortedFunc(slices.Values(names.Names()), CompareValues)}
	switch {
	case divided != nil:
		return Plan{}, fmt.Errorf("the column %q puts students into two folds, so they would be both trained on and scored: %d of them; the first is %s", column, len(divided), divided[0])
	case blank != nil:
		return Plan{}, fmt.Errorf("the column %q leaves answers of some students without a fold: %d of them; the first is %s", column, len(blank), blank[0])
	case names.Len() < 2:
		return Plan{}, fmt.Errorf("the column %q %w, so it gives no folds", column, ErrOneFold)
	case names.Len() > mostFolds:
		return Plan{}, fmt.Errorf("the column %q has %d values: there may be %d folds at most", column, names.Len(), mostFolds)
	case names.Find(testFold) != None:
		return Plan{}, fmt.Errorf("the column %q has the fold %s, which marks test students, beside others: give those students as --test, in a file of their own", column, testFold)
	}
	sum, folds := sha256.New(), given.assign(log)
	columnOf(&folds).hash(sum)
	given.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return Plan{Kind: ByColumn, Folds: names.Len(), Given: given}, nil
}

func (g *GivenFolds) assign(log *Log) []int16 {
	folds, cells := slices.Repeat([]int16{Never}, log.Len()), log.KeptText(g.Column)
	for s := 0; s < len(log.Students) && cells != nil; s++ {
		if first, end := log.History(s); first < end {
			fold := int16(slices.Index(g.Names, cell.ID(cells[first])))
			for a := first; a < end; a++ {
				folds[a] = fold
			}
		}
	}
	return folds
}

// CompareValues orders the values of a column: numbers by size, and after them text.
func CompareValues(a, b string) int {
	x, aIsNumber := cell.Number(a)
	y, bIsNumber := cell.Number(b)
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	return cmp.Compare(a, b)
}
