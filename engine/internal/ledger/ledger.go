// Package ledger records which answers a network was trained on, so that an update counts none of them twice.
//
// It holds only a few stretches for each student, and nothing that depends on an outcome. Where it cannot tell, it takes an answer for one that was seen: that
// costs a little data, where the other mistake would inflate validation scores.
package ledger

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"
	"sort"

	"github.com/knowtrace/knowtrace/datasets"
)

// Ledger is sorted by student, and then by the order of the fits.
type Ledger []stretch

// stretch is the answers of one student in one fit.
type stretch struct {
	student     uint64
	answers     uint64 // 0 if nothing but the student is known
	tail        tail
	first, last float64 // times; without any, first is above last
}

const mostStretches = 4 // of one student; beyond that the oldest are merged, if they have times

func (s stretch) timed() bool { return s.first <= s.last }

// Hash lets a model recognise a student without holding the id.
func Hash(id string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(id))
	return hash.Sum64()
}

// OfStudents is the ledger of a model that knows only the sorted hashes of its students. Any of their answers may have been seen.
func OfStudents(hashes []uint64) Ledger {
	l := make(Ledger, len(hashes))
	for i, student := range hashes {
		l[i] = stretch{student: student, first: -math.MaxFloat64, last: math.MaxFloat64}
	}
	return l
}

func (l Ledger) of(student string) []stretch {
	for _, spelling := range []string{student, student + ".0"} { // stored models may have a whole number as pandas wrote it
		hash := Hash(spelling)
		first := sort.Search(len(l), func(i int) bool { return l[i].student >= hash })
		if end := sort.Search(len(l), func(i int) bool { return l[i].student > hash }); first < end {
			return l[first:end]
		}
	}
	return nil
}

// Answers returns the number of answers that were trained on. A student of whom nothing is known counts as so many.
func (l Ledger) Answers(usual float64) (sum float64) {
	for _, s := range l {
		sum += cmp.Or(float64(s.answers), usual)
	}
	return sum
}

// ItemAnswers returns the number of answers to an item in earlier fits. It is nil if there were none.
type ItemAnswers func(item string) int

// With returns the ledger with the scored answers of a log added.
func (l Ledger) With(trained datasets.Holdout, earlier ItemAnswers) Ledger {
	log, marks, added := trained.Log, marksToStore(trained, earlier), slices.Clone(l)
	for student, name := range log.Students {
		s, end := stretch{student: Hash(name), first: math.MaxFloat64, last: -math.MaxFloat64}, 0
		if known := l.of(name); known != nil {
			s.student = known[0].student
		}
		for a := log.Starts[student]; a < log.Starts[student+1]; a++ {
			if !trained.Scores(a) {
				continue
			}
			if s.answers, end = s.answers+1, a+1; hasTime(log, a) {
				s.first, s.last = min(s.first, log.Time[a]), max(s.last, log.Time[a])
			}
		}
		if s.answers > 0 {
			s.tail = marks.tail(log.Starts[student], end)
			added = append(added, s)
		}
	}
	slices.SortStableFunc(added, func(a, b stretch) int { return cmp.Compare(a.student, b.student) })
	return added.compact()
}

func (l Ledger) compact() Ledger {
	kept := l[:0]
	for i := range l {
		if s, beyond := l[i], i+mostStretches; s.answers > 0 && beyond < len(l) && l[beyond].student == s.student && s.timed() && l[i+1].timed() {
			next := &l[i+1]
			next.answers, next.first, next.last = next.answers+s.answers, min(next.first, s.first), max(next.last, s.last)
		} else {
			kept = append(kept, s)
		}
	}
	return kept
}

// Until bounds what is unknown, by the data of an update: the model that it goes on from saw nothing later than that.
// Without a clock, that tells only of the students in the data.
func (l Ledger) Until(log *datasets.Log) Ledger {
	bounded, latest := slices.Clone(l), -math.MaxFloat64
	for a := range log.Time {
		if hasTime(log, a) {
			latest = max(latest, log.Time[a])
		}
	}
	if latest > -math.MaxFloat64 {
		for i := range bounded {
			if bounded[i].answers == 0 {
				bounded[i].last = min(bounded[i].last, latest)
			}
		}
		return bounded
	}
	marks := marksToStore(datasets.Holdout{Log: log}, nil)
	for student, name := range log.Students {
		if own := bounded.of(name); own != nil && own[0].answers == 0 {
			first, end := log.History(student)
			own[0] = stretch{own[0].student, uint64(end - first), marks.tail(first, end), math.MaxFloat64, -math.MaxFloat64}
		}
	}
	return bounded
}

func hasTime(log *datasets.Log, a int) bool { return log.Time != nil && !math.IsNaN(log.Time[a]) }
