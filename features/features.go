// Package features computes what a network reads besides the answers themselves.
//
// Each feature has one causal definition, in Student. Training, bulk prediction and
// live tracing all go through it. The one difference is that training takes
// difficulty and easiness out of fold, so that they never hold a student's own answers.
//
// Logs must be in a model's own ids: skills below the count given, items below the count or datasets.None.
package features

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Set is the fitted features of one model. Each may be nil.
type Set struct {
	Groups     *Groups
	Difficulty *Difficulty
	Easiness   *Easiness
	// Side is what History holds beside the features. It must be empty without Easiness.
	Side Side
	// LeakGroups gives each interval the group that is known only after it. It exists to measure that leak.
	LeakGroups bool

	hideItems bool
}

// shown returns the question of an answer as History sees it. Training hides some items, so that a network learns
// what to make of an unseen one. With item facts there is more to learn of that, and it hides more.
func (s *Set) shown(q Question, answer int) Question {
	const every, everyWithFacts = 61, 11
	if s.hideItems && (s.Side.Facts == 0 && answer%every == 0 || s.Side.Facts > 0 && answer%everyWithFacts == 0) {
		q.Item = datasets.None
	}
	return q
}

// With returns the set with the answers of a log added to its difficulty and easiness.
func (s Set) With(log *datasets.Log) Set {
	return s.WithScored(datasets.Holdout{Log: log})
}

// WithScored is With for the scored answers alone. The others tell how strong their students are, and which attempts are not the first.
func (s Set) WithScored(answers datasets.Holdout) Set {
	if s.Difficulty != nil {
		s.Difficulty = s.Difficulty.counted(answers, 0, 1, +1)
	}
	if s.Easiness != nil {
		s.Easiness = s.Easiness.fitted(answers, folds)
	}
	return s
}

// folds is the number of parts that training students are dealt into, in turn.
const folds = 10

// Train returns With(log), and the features to train on: those of each student come from the set with the other folds.
func (s Set) Train(log *datasets.Log, workers int) (trained Set, columns Columns) {
	return s.TrainOnScored(datasets.Holdout{Log: log}, workers)
}

// TrainOnScored is Train with WithScored. The columns are those of all answers.
func (s Set) TrainOnScored(answers datasets.Holdout, workers int) (trained Set, columns Columns) {
	log := answers.Log
	if s.Difficulty == nil && s.Easiness == nil {
		return s, s.Compute(log, workers)
	}
	if s.Difficulty != nil {
		s.Difficulty = s.Difficulty.counted(answers, 0, 1, +1)
	}
	columns = s.newColumns(log)
	parallel.Do(workers, folds+1, func(fold int) {
		others := s
		if s.Easiness != nil {
			others.Easiness = s.Easiness.fitted(answers, fold)
		}
		if fold == folds {
			trained = others
			return
		}
		if s.Difficulty != nil {
			others.Difficulty = s.Difficulty.counted(answers, fold, folds, -1)
		}
		others.hideItems = true
		others.fill(columns, log, fold, len(log.Students), folds)
	})
	return trained, columns
}

// Compute returns the features of a log for prediction.
func (s Set) Compute(log *datasets.Log, workers int) Columns {
	const block = 64 // students
	columns := s.newColumns(log)
	if s != (Set{}) {
		parallel.Do(workers, (len(log.Students)+block-1)/block, func(n int) {
			s.fill(columns, log, n*block, min((n+1)*block, len(log.Students)), 1)
		})
	}
	return columns
}

// fill computes the columns of students first, first+stride, ... below end.
func (s Set) fill(c Columns, log *datasets.Log, first, end, stride int) {
	inTurn, asked := s.rowsOf(c, log.Len()), s.rowsOf(c.Asked(), log.Len())
	student := s.NewStudent()
	for ; first < end; first += stride {
		student.Reset()
		start, stop := log.History(first)
		for a := start; a < stop; a++ {
			if log.Bundled != nil && !log.Bundled[a] {
				for b := a; b == a || b < stop && log.Bundled[b]; b++ {
					asked.fill(b, student, QuestionAt(log, b), Outcome{})
				}
			}
			q, outcome := QuestionAt(log, a), OutcomeAt(log, a)
			inTurn.fill(a, student, q, outcome)
			student.Observe(s.shown(q, a), outcome)
		}
		if s.LeakGroups {
			student.capability.leak(inTurn.groups[start:stop])
			copy(asked.groups[start:stop], inTurn.groups[start:stop])
		}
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
