// Package features computes what a network reads besides the answers themselves.
//
// Each feature has one causal definition, in Student. Training, bulk prediction and
// live tracing all go through it. The one difference is that training takes
// difficulty, easiness and paths out of fold, so that they never hold a student's own answers.
//
// Logs must be in a model's own ids: skills below the count given, items below the count or datasets.None.
package features

import (
	"context"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Set is the fitted features of one model. Each may be nil.
type Set struct {
	Groups     *Groups
	Difficulty *Difficulty
	Easiness   *Easiness
	Frequent   *Frequent
	// Practice fills the features OfPractice and OfPaths, which are otherwise 0, and lets every attempt count toward an item's effect. It needs Easiness.
	Practice bool
	Paths    *Paths // fitted only with Practice
	// Side is what History holds beside the features. It must be empty without Easiness.
	Side Side
	// LeakGroups gives each interval the group that is known only after it. It exists to measure that leak.
	LeakGroups bool

	hideItems bool
}

// hiding returns in how many answers one has its item hidden, or 0. Training hides some, so that a network learns
// what to make of an unseen item. With item facts there is more to learn of that, and it hides more.
func (s *Set) hiding() hiding {
	const every, everyWithFacts = 61, 11
	switch {
	case !s.hideItems:
		return 0
	case s.Side.Facts > 0:
		return everyWithFacts
	}
	return every
}

type hiding int

func (h hiding) shown(item int32, answer int) int32 {
	if h > 0 && answer%int(h) == 0 {
		return datasets.None
	}
	return item
}

// With returns the set with the answers of a log added to its difficulty, easiness and paths.
func (s Set) With(log *datasets.Log) Set {
	return s.WithScored(datasets.Holdout{Log: log}, 1)
}

// WithScored is With for the scored answers alone. The others tell how strong their students are, and which attempts are not the first.
func (s Set) WithScored(answers datasets.Holdout, workers int) Set {
	if s.Difficulty != nil {
		s.Difficulty = s.Difficulty.counted(answers, 0, 1, +1)
	}
	if s.Easiness != nil {
		s.Easiness = s.Easiness.fitted(answers, folds, s.Practice)
	}
	if s.Practice {
		fitPaths([]pathFit{{&s, folds}}, answers, workers)
	}
	return s
}

// Compute returns the features of a log for prediction.
func (s Set) Compute(log *datasets.Log, workers int) Columns {
	return s.ComputeIn(Columns{}, log, workers)
}

// ComputeIn is Compute in the memory of columns that are no longer needed, as far as that has room.
func (s Set) ComputeIn(spare Columns, log *datasets.Log, workers int) Columns {
	const grain = 2048 // answers
	columns := s.newColumns(spare, log.Len(), log.Bundled != nil)
	if s != (Set{}) {
		_ = parallel.NewPool[*Student](workers).Each(context.Background(), parallel.Cut(log.Starts, grain), func(number int, student **Student) { // that context never ends
			if *student == nil {
				*student = s.NewStudent()
			}
			(*student).fill(columns, log, number)
		})
	}
	return columns
}

// fill starts again, as the student of a log with that number, and computes the columns of all their answers.
func (s *Student) fill(c Columns, log *datasets.Log, number int) {
	if s.set == (Set{}) {
		return
	}
	s.Reset()
	start, stop := log.History(number)
	inTurn, asked := s.set.rowsOf(c, start, stop), s.set.rowsOf(c.Asked(), start, stop)
	var q posed
	for a := start; a < stop; a++ {
		if (a-start)%fetchedItems == 0 && s.set.Easiness != nil {
			s.set.Easiness.fetch(log.Item[a:min(a+fetchedItems, stop)])
		}
		if log.Bundled != nil && !log.Bundled[a] {
			for b := a; b == a || b < stop && log.Bundled[b]; b++ {
				asked.fill(log, b, s, &q, Outcome{})
			}
		}
		outcome := OutcomeAt(log, a)
		inTurn.fill(log, a, s, &q, outcome)
		s.observe(&q, outcome)
	}
	if s.set.LeakGroups {
		s.capability.leak(inTurn.groups)
		copy(asked.groups, inTurn.groups)
	}
}

// Grown returns a copy with room for at least that many items and skills. Nothing is known of the new ones.
func (s Set) Grown(items, skills int) Set {
	if s.Groups != nil {
		s.Groups = NewGroups(numeric.Padded(s.Groups.values, skills*clusters))
	}
	if s.Difficulty != nil {
		s.Difficulty = s.Difficulty.grown(items, skills)
	}
	if s.Easiness != nil {
		s.Easiness = s.Easiness.grown(items, skills)
	}
	return s
}
