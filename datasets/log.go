// Package datasets holds logs of students' answers: it reads, splits and simulates them.
package datasets

import (
	"iter"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Log is every answer of some students, in columns. The answers of one student
// lie together, in the order in which they were given. A Log is never changed
// once built, so logs may share columns and ids.
type Log struct {
	Students []string
	Starts   []int // student s gave answers Starts[s] to Starts[s+1]-1

	// A subset keeps the ids of the whole, so some may have no answer here.
	Items, Skills *IDs
	Sets          *SkillSets
	SkillNames    map[string]string // by id, where the data has them; only outputs read them

	Item    []int32 // index into Items, or None
	Set     []int32 // index into Sets
	Correct []bool
	Time    []float64 // seconds since 1970, NaN where unknown; nil if the data has no clock times

	// Bundled is true where an answer is in the same bundle as the one before it: both were
	// given before either's outcome was known. It is nil if the log has no bundles.
	Bundled []bool
	Side    []SideColumn // with an entry for each answer
	Kept    []KeptColumn
	Origins []Origin // nil unless ReadOptions.NumberLines asked for them; only outputs read them

	ItemFacts []SideColumn // with an entry for each of Items; all known Before
}

// columns lists all that has an entry for each answer. Hashing, sorting, merging and selecting go by this list alone.
func (l *Log) columns() []column {
	columns := []column{columnOf(&l.Item), columnOf(&l.Set), columnOf(&l.Correct), columnOf(&l.Time), columnOf(&l.Bundled), columnOf(&l.Origins)}
	for i := range l.Side {
		columns = append(columns, l.Side[i].columns()...)
	}
	for i := range l.Kept {
		columns = append(columns, columnOf(&l.Kept[i].Text))
	}
	return columns
}

// view returns a log whose columns can be cut or replaced without a change to l.
func (l *Log) view() *Log {
	view := *l
	view.Side, view.Kept = slices.Clone(l.Side), slices.Clone(l.Kept)
	return &view
}

// Len returns the number of answers.
func (l *Log) Len() int { return len(l.Correct) }

// History returns the range of the answers of one student.
func (l *Log) History(student int) (first, end int) {
	return l.Starts[student], l.Starts[student+1]
}

// SkillsOf returns the skills of one answer.
func (l *Log) SkillsOf(answer int) []int32 { return l.Sets.Skills(l.Set[answer]) }

// WithCorrect returns the same log with other outcomes.
func (l *Log) WithCorrect(correct []bool) *Log {
	relabelled := *l
	relabelled.Correct = correct
	return &relabelled
}

// BundleStart returns the first answer of an answer's bundle, which is the answer itself if it stands alone.
func (l *Log) BundleStart(answer int) int {
	for l.Bundled != nil && l.Bundled[answer] {
		answer--
	}
	return answer
}

// Blocks yields consecutive parts of the log, each with the place of its first answer. A
// part holds whole histories, and ends with the one that brings it to size answers.
func (l *Log) Blocks(size int) iter.Seq2[int, *Log] {
	return func(yield func(int, *Log) bool) {
		for s := 0; s < len(l.Students); {
			part, first, start := l.view(), l.Starts[s], s
			for part.Starts = []int{0}; s < len(l.Students) && l.Starts[s]-first < size; s++ {
				part.Starts = append(part.Starts, l.Starts[s+1]-first)
			}
			part.Students = l.Students[start:s]
			for _, c := range part.columns() {
				c.cut(first, l.Starts[s])
			}
			if !yield(first, part) {
				return
			}
		}
	}
}

// Select returns the answers for which keep is true. Students left with none are dropped.
func (l *Log) Select(keep func(student, answer int) bool) *Log {
	var students []string
	starts, rows := []int{0}, make([]int32, 0, l.Len())
	for s, name := range l.Students {
		for a := l.Starts[s]; a < l.Starts[s+1]; a++ {
			if keep(s, a) {
				rows = append(rows, int32(a))
			}
		}
		if len(rows) > starts[len(students)] {
			students, starts = append(students, name), append(starts, len(rows))
		}
	}
	return l.Gather(slices.Clip(students), starts, rows)
}

// Gather returns a log of some answers in any order, in which students[s] gave rows[starts[s]:starts[s+1]].
// Answers that follow each other in it share a bundle if they did in l.
func (l *Log) Gather(students []string, starts []int, rows []int32) *Log {
	sub := l.view()
	sub.Students, sub.Starts, sub.Bundled = students, starts, nil
	for _, c := range sub.columns() {
		c.gather(rows)
	}
	if l.Bundled != nil {
		bundle := make([]int32, l.Len())
		for a := 1; a < len(bundle); a++ {
			bundle[a] = bundle[a-1] + int32(numeric.Bit(!l.Bundled[a]))
		}
		sub.markBundles(func(a int) bool { return bundle[rows[a]] == bundle[rows[a-1]] })
	}
	return sub
}

// markBundles fills Bundled. It asks only of answers that have one before them in their history.
func (l *Log) markBundles(joinsLast func(answer int) bool) {
	bundled := make([]bool, l.Len())
	for s := range l.Students {
		for a := l.Starts[s] + 1; a < l.Starts[s+1]; a++ {
			bundled[a] = joinsLast(a)
		}
	}
	if slices.Contains(bundled, true) {
		l.Bundled = bundled
	}
}
