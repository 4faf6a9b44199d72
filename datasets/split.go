package datasets

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
)

// SplitKind names a way to hold answers out.
type SplitKind string

const (
	// ByStudent holds out whole students, a different share in each fold.
	ByStudent SplitKind = "student"
	// ByTime holds out the last 1/Folds of every history. It has one split.
	ByTime SplitKind = "time"
	// HVBlock holds out the k-th block of every history in fold k, and removes
	// that block and HVGap answers on each side of it from training.
	HVBlock SplitKind = "hv-block"
	// ByDate trains on the answers before the k-th of the Cuts, and holds out those from there to the next.
	ByDate SplitKind = "date"
	// ByItem holds out all answers to some items, a different share of the items in each fold.
	ByItem SplitKind = "item"
	// ByColumn holds out the students that a column of the data puts into the fold. See GivenPlan.
	ByColumn SplitKind = "column"
)

// HVGap is the number of answers between an hv-block and the training answers.
const HVGap = 5

// Never is the fold of an answer that no split holds out.
const Never = -1

// Plan says how a log is cut into training and test answers.
type Plan struct {
	Kind  SplitKind `json:"kind"`
	Folds int       `json:"folds"`
	Seed  uint64    `json:"seed"`

	Cuts  []float64   `json:"cuts,omitempty"`  // of ByDate: rising, in seconds since 1970
	Given *GivenFolds `json:"given,omitempty"` // of ByColumn
}

// Holdout is answers to score, with the earlier answers that a model may see first.
type Holdout struct {
	Log    *Log
	Scored []bool // by answer; nil scores them all
	// Whole is the log that Log was cut from, if it was. More rows show Repeats more surely.
	Whole *Log
	// AsIs says that the log was read with its rows AsIs, so that scores include its Repeats.
	AsIs bool
}

// Split is one fold of a Plan.
type Split struct {
	Train *Log
	Test  Holdout
}

// mostFolds also lets a fold fit an int16.
const mostFolds = 1000

// Validate reports a plan that makes no sense for any log.
func (p Plan) Validate() error {
	switch p.Kind {
	case ByDate:
		if len(p.Cuts) == 0 || len(p.Cuts) > mostFolds || !slices.IsSorted(p.Cuts) {
			return fmt.Errorf("the %s split needs from 1 to %d cuts, in rising order", ByDate, mostFolds)
		}
		return nil
	case ByStudent, ByTime, HVBlock, ByItem:
	default:
		if p.Kind != ByColumn || p.Given == nil || len(p.Given.Names) != p.Folds {
			return fmt.Errorf("the split is %q: it must be %s, %s, %s, %s or %s", p.Kind, ByStudent, ByTime, HVBlock, ByDate, ByItem)
		}
	}
	if p.Folds < 2 || p.Folds > mostFolds {
		return fmt.Errorf("folds is %d: it must be from 2 to %d", p.Folds, mostFolds)
	}
	return nil
}

// Splits returns the number of splits that the plan makes.
func (p Plan) Splits() int {
	switch p.Kind {
	case ByTime:
		return 1
	case ByDate:
		return len(p.Cuts)
	}
	return p.Folds
}

// FoldName returns what users call split k: its value in their own column, or else its number from 1.
func (p Plan) FoldName(k int) string {
	if p.Given != nil {
		return p.Given.Names[k]
	}
	return strconv.Itoa(k + 1)
}

// HoldsOutStudents reports whether no student is on both sides of a split.
func (p Plan) HoldsOutStudents() bool { return p.Kind == ByStudent || p.Kind == ByColumn }

// Assign returns for each answer the split that scores it, or Never. It does not look at outcomes.
// Only ByItem cuts a bundle; else it goes where its last answer does.
func (p Plan) Assign(log *Log) []int16 {
	switch p.Kind {
	case ByDate:
		return p.assignByDate(log)
	case ByItem:
		return p.assignByItem(log, log)
	case ByColumn:
		return p.Given.assign(log)
	}
	folds := make([]int16, log.Len())
	rank := p.shuffle(len(log.Students))
	for s := range log.Students {
		first, end := log.History(s)
		for step := range end - first {
			fold := rank[s] % p.Folds
			switch p.Kind {
			case HVBlock:
				fold = step * p.Folds / (end - first)
			case ByTime:
				fold = Never
				if step*p.Folds/(end-first) == p.Folds-1 {
					fold = 0
				}
			}
			folds[first+step] = int16(fold)
		}
	}
	log.keepBundlesWhole(folds)
	return folds
}

func (p Plan) shuffle(n int) []int { return rand.New(rand.NewPCG(p.Seed, 0)).Perm(n) }

func (l *Log) keepBundlesWhole(folds []int16) {
	for a := len(l.Bundled) - 1; a > 0; a-- {
		if l.Bundled[a] {
			folds[a-1] = folds[a]
		}
	}
}

// assignByItem deals the items that log has answers to, and returns the folds of the answers of other.
func (p Plan) assignByItem(log, other *Log) []int16 {
	answered, items := make([]bool, log.Items.Len()), []int32(nil)
	for _, item := range log.Item {
		if item != None && !answered[item] {
			answered[item], items = true, append(items, item)
		}
	}
	foldOf := slices.Repeat([]int16{Never}, other.Items.Len()+1)
	for i, rank := range p.shuffle(len(items)) {
		if item := other.Items.Find(log.Items.Name(items[i])); item != None {
			foldOf[item+1] = int16(rank % p.Folds)
		}
	}
	folds := make([]int16, other.Len())
	for a, item := range other.Item {
		folds[a] = foldOf[item+1]
	}
	return folds
}

// Split returns split k, counted from 0.
func (p Plan) Split(log *Log, k int) (Split, error) {
	if err := p.Validate(); err != nil {
		return Split{}, err
	}
	held := make([]bool, log.Len())
	for a, fold := range p.Assign(log) {
		held[a] = int(fold) == k
	}
	split := Split{Test: Holdout{Log: log, Scored: held}}
	switch {
	case p.HoldsOutStudents():
		split.Train = log.Select(func(_, a int) bool { return !held[a] })
		split.Test = Holdout{Log: log.Select(func(_, a int) bool { return held[a] }), Whole: log}
	case p.Kind == ByDate || p.Kind == ByItem:
		split.Train, split.Test.Whole = p.Withhold(log, log, k), log
		split.Test = split.Test.OfStudents(func(s int) bool { return slices.Contains(held[log.Starts[s]:log.Starts[s+1]], true) })
	default:
		gap := 0
		if p.Kind == HVBlock {
			gap = HVGap
		}
		split.Train = log.Select(func(s, a int) bool {
			first, end := log.History(s)
			return !slices.Contains(held[max(first, a-gap):min(end, a+gap+1)], true)
		})
	}
	if split.Train.Len() == 0 || !slices.Contains(held, true) {
		return Split{}, p.whyEmpty(log, k)
	}
	return split, nil
}

// Withhold returns other data of a fit, such as its validation answers, without what split k of log must not learn
// from: the answers from the cut on, or those to the held-out items. Other kinds of split, and nil, pass as they are.
func (p Plan) Withhold(log, other *Log, k int) *Log {
	switch {
	case other == nil:
	case p.Kind == ByDate:
		periods := p.periods(other)
		return other.Select(func(_, a int) bool { return periods[a] != undated && int(periods[a]) <= k })
	case p.Kind == ByItem:
		folds := p.assignByItem(log, other)
		return other.Select(func(_, a int) bool { return int(folds[a]) != k })
	}
	return other
}

func (p Plan) whyEmpty(log *Log, k int) error {
	switch {
	case p.Kind == ByDate:
		return p.whyNoDates(log, k)
	case p.Kind == ByItem && log.Items.Len() == 0:
		return errors.New("the item split needs item ids, and the data has none")
	case p.Kind == ByItem:
		return fmt.Errorf("%d items are too few for %d folds of the item split", log.Items.Len(), p.Folds)
	case p.Kind == ByColumn:
		return fmt.Errorf("the column %q no longer has the fold %s", p.Given.Column, p.FoldName(k))
	}
	return fmt.Errorf("%d answers of %d students are too few for %d folds of the %s split", log.Len(), len(log.Students), p.Folds, p.Kind)
}
