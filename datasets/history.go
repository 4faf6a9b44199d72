package datasets

import (
	"math"
	"slices"
)

// WithHistory puts each student's earlier answers before the later ones, which Scored marks. The scored answers are those of
// later, in its order, and students who are only in the history are left out. Without a history, which may be nil, Log is later.
//
// No answer gets to see itself or the future. An answer of the history is left out if later has it too, and where both
// have times it comes before only those answers that are not earlier. It never joins one of their bundles.
func WithHistory(history, later *Log) Holdout { return join(history, later, false) }

// WithWholeHistory is WithHistory for where a student stands in the end: it also keeps the answers of the history that no later one follows.
func WithWholeHistory(history, later *Log) Holdout { return join(history, later, true) }

func join(history, later *Log, whole bool) Holdout {
	if history == nil {
		return Holdout{Log: later}
	}
	j := joiner{Log: concatenate(later, history), offset: later.Len(), whole: whole, copies: map[momentKey]int{}}
	returning := later.StudentsIn(history)
	pairs := make([]pair, len(later.Students))
	for s, earlier := range returning {
		if pairs[s].later.first, pairs[s].later.end = later.History(s); earlier != None {
			pairs[s].history = span{j.offset + history.Starts[earlier], j.offset + history.Starts[earlier+1]}
		}
	}
	if later.Time == nil || history.Time == nil {
		j.dropOverlaps(pairs)
	}
	starts := []int{0}
	for _, p := range pairs {
		j.interleave(p)
		starts = append(starts, len(j.rows))
	}
	if len(j.rows) == later.Len() {
		return Holdout{Log: later}
	}
	scored := make([]bool, len(j.rows))
	for a, row := range j.rows {
		scored[a] = int(row) < j.offset
	}
	return Holdout{Log: j.Gather(later.Students, starts, j.rows), Scored: scored}
}

// After is WithHistory for answers of which only some are scored.
func (h Holdout) After(history *Log) Holdout {
	joined := WithHistory(history, h.Log)
	if joined.Scored == nil {
		return h
	}
	own := 0
	for a, isOwn := range joined.Scored {
		if isOwn {
			joined.Scored[a], own = h.Scores(own), own+1
		}
	}
	h.Log, h.Scored = joined.Log, joined.Scored
	return h
}

// Returning puts before held-out answers those of the training data that the clock shows to be earlier, and any further history.
func Returning(held, train, history *Log) Holdout {
	return WithHistory(train.Before(held), held).After(history)
}

// Before returns the answers that the clock shows to be earlier than all of the same student's in later, or nil if there are none.
func (l *Log) Before(later *Log) *Log {
	if l.Time == nil || later.Time == nil {
		return nil
	}
	returns := slices.Repeat([]float64{math.NaN()}, len(l.Students))
	for s, earlier := range later.StudentsIn(l) {
		if first, end := later.History(s); earlier != None && first < end {
			returns[earlier] = slices.Min(later.Time[first:end]) // NaN if one is unknown
		}
	}
	if before := l.Select(func(s, a int) bool { return l.Time[a] < returns[s] }); before.Len() > 0 {
		return before
	}
	return nil
}

// StudentsIn returns for each student the number of that student in another log, or None.
func (l *Log) StudentsIn(other *Log) []int32 {
	numbers := make(map[string]int32, len(other.Students))
	for s, name := range other.Students {
		numbers[name] = int32(s + 1)
	}
	matches := make([]int32, len(l.Students))
	for s, name := range l.Students {
		matches[s] = numbers[name] - 1
	}
	return matches
}

// pair is the rows of one student in a joiner's Log.
type pair struct{ history, later span }

// joiner orders the rows of a log that holds the later answers, and from offset on the history.
type joiner struct {
	*Log
	offset int
	whole  bool // the history after the last later answer is kept
	rows   []int32
	copies map[momentKey]int // the present student's later answers that have a time
}

// interleave appends the rows of one student. Like merging, it never looks at outcomes.
func (j *joiner) interleave(p pair) {
	j.copies = emptied(j.copies)
	for row := p.later.first; row < p.later.end && j.Time != nil && p.history.first < p.history.end; row++ {
		if !math.IsNaN(j.Time[row]) {
			j.copies[j.momentOf(row)]++
		}
	}
	next := p.history.first
	take := func() {
		if j.Time == nil || j.copies[j.momentOf(next)] == 0 {
			j.rows = append(j.rows, int32(next))
		}
	}
	for row := p.later.first; row < p.later.end; row++ {
		startsBundle := j.Bundled == nil || !j.Bundled[row]
		for ; startsBundle && next < p.history.end && (j.Time == nil || !(j.Time[next] > j.Time[row])); next++ {
			take()
		}
		j.rows = append(j.rows, int32(row))
	}
	for ; j.whole && next < p.history.end; next++ {
		take()
	}
}

// dropOverlaps finds, without a clock, that one of the logs is the whole and holds the other. A few answers of one student can
// agree by chance, so it goes by all students together.
func (j *joiner) dropOverlaps(pairs []pair) {
	const fewestAnswers = 20
	overlaps, found, possible := make([]int, len(pairs)), 0, 0
	for s, p := range pairs {
		history, later := p.history.end-p.history.first, p.later.end-p.later.first
		n := min(history, later)
		if possible += n; j.sameAnswers(p.history.end-n, p.later.first, n) {
			overlaps[s], found = n, found+n
		}
	}
	if found >= fewestAnswers && 10*found >= 9*possible {
		for s, n := range overlaps {
			pairs[s].history.end -= n
		}
	}
}

func (l *Log) sameAnswers(a, b, n int) bool {
	return slices.Equal(l.Item[a:a+n], l.Item[b:b+n]) && slices.Equal(l.Set[a:a+n], l.Set[b:b+n]) && slices.Equal(l.Correct[a:a+n], l.Correct[b:b+n])
}
