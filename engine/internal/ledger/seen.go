package ledger

import "github.com/knowtrace/knowtrace/datasets"

// Seen marks the answers of a log that may have been trained on, and tells whether it knew more than the student of
// each of them. isNew marks the answers that name an id which the model never met.
func (l Ledger) Seen(log *datasets.Log, isNew []bool) (seen []bool, sure bool) {
	seen, sure = make([]bool, log.Len()), true
	marks := newMarks(log)
	for student, name := range log.Students {
		first, end := log.History(student)
		var answers int
		for _, s := range l.of(name) {
			if s.answers == 0 {
				for a := first; a < end && !isNew[a] && !(hasTime(log, a) && log.Time[a] > s.last); a++ {
					seen[a], sure = true, false
				}
				continue
			}
			answers += int(min(s.answers, uint64(end-first+1)))
			s.mark(seen, isNew, marks, first, end, first+answers)
		}
	}
	return seen, sure
}

// mark marks the stretch among the answers first to end-1. In the whole log it would end at expected.
func (s stretch) mark(seen, isNew []bool, m marks, first, end, expected int) {
	log := m.log
	if s.timed() && log.Time != nil {
		isInside, hasEnded := false, false
		for a := first; a < end; a++ {
			if hasTime(log, a) { // an answer without one goes with the one before
				isInside = log.Time[a] >= s.first && log.Time[a] <= s.last && !hasEnded
			}
			// Under a coarse clock, new answers can have the time of the last one.
			seen[a], hasEnded = seen[a] || isInside, hasEnded || a+1 == expected && log.Time[a] == s.last && m.ends(s, isNew, first, a+1)
		}
		if hasTime(log, first) {
			return
		}
	}
	if expected <= end && (!s.tail.isConvincing() || m.ends(s, isNew, first, expected)) {
		end = expected
	}
	for end > first && !m.ends(s, isNew, first, end) {
		end = m.firstTry(first, end)
	}
	for a := first; a < end; a++ {
		seen[a] = true
	}
}
