package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"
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

// Validate reports a plan that makes no sense for any log.
func (p Plan) Validate() error {
	if !slices.Contains([]SplitKind{ByStudent, ByTime, HVBlock}, p.Kind) {
		return fmt.Errorf("the split is %q: it must be %s, %s or %s", p.Kind, ByStudent, ByTime, HVBlock)
	}
	if p.Folds < 2 || p.Folds > 1000 {
		return fmt.Errorf("folds is %d: it must be from 2 to 1000", p.Folds)
	}
	return nil
}

// Splits returns the number of splits that the plan makes.
func (p Plan) Splits() int {
	if p.Kind == ByTime {
		return 1
	}
	return p.Folds
}

// Assign returns for each answer the split that scores it, or Never. It does not look at outcomes.
// A bundle is never cut: it goes where its last answer does.
func (p Plan) Assign(log *Log) []int16 {
	folds := make([]int16, log.Len())
	rank := rand.New(rand.NewPCG(p.Seed, 0)).Perm(len(log.Students))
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
	for a := len(log.Bundled) - 1; a > 0; a-- {
		if log.Bundled[a] {
			folds[a-1] = folds[a]
		}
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
	gap := 0
	if p.Kind == HVBlock {
		gap = HVGap
	}
	split := Split{Test: Holdout{Log: log, Scored: held}}
	split.Train = log.Select(func(s, a int) bool {
		first, end := log.History(s)
		return !slices.Contains(held[max(first, a-gap):min(end, a+gap+1)], true)
	})
	if p.Kind == ByStudent {
		split.Test = Holdout{Log: log.Select(func(_, a int) bool { return held[a] }), Whole: log}
	}
	if split.Train.Len() == 0 || !slices.Contains(held, true) {
		return Split{}, fmt.Errorf("%d answers of %d students are too few for %d folds of the %s split",
			log.Len(), len(log.Students), p.Folds, p.Kind)
	}
	return split, nil
}
