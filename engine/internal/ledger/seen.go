package ledger

import (
	"math/bits"

	"github.com/knowtrace/knowtrace/datasets"
)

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
			s.mark(seen, marks, first, end, first+answers)
		}
	}
	return seen, sure
}

// mark marks the stretch among the answers first to end-1. In the whole log it would end at expected.
func (s stretch) mark(seen []bool, m marks, first, end, expected int) {
	log := m.log
	if s.timed() && log.Time != nil {
		isInside, hasEnded := false, false
		for a := first; a < end; a++ {
			if hasTime(log, a) { // an answer without one goes with the one before
				isInside = log.Time[a] >= s.first && log.Time[a] <= s.last && !hasEnded
			}
			// Under a coarse clock, new answers can have the time of the last one.
			seen[a], hasEnded = seen[a] || isInside, hasEnded || a+1 == expected && log.Time[a] == s.last && m.ends(s, first, a+1)
		}
		if hasTime(log, first) {
			return
		}
	}
	if expected <= end && m.ends(s, first, expected) {
		end = expected
	}
	for end > first && (end != expected && end-first > s.known() && s.known() < convincing || !m.ends(s, first, end)) {
		end--
	}
	for a := first; a < end; a++ {
		seen[a] = true
	}
}

// marks gives each answer of a log a byte that does not depend on how the log numbers its ids.
type marks struct {
	log         *datasets.Log
	items, sets []uint64
}

func newMarks(log *datasets.Log) marks {
	m := marks{log, make([]uint64, log.Items.Len()), make([]uint64, log.Sets.Len())}
	for item, name := range log.Items.Names() {
		m.items[item] = Hash(name)
	}
	for set := range m.sets {
		for _, skill := range log.Sets.Skills(int32(set)) {
			m.sets[set] += Hash(log.Skills.Name(skill))
		}
	}
	return m
}

// tail returns the bytes of the answers before end, as far back as first. Outcomes count only where no clock tells answers apart.
func (m marks) tail(first, end int, outcomes bool) (tail uint64) {
	for a := max(first, end-tailLength); a < end; a++ {
		hash := m.sets[m.log.Set[a]]
		if item := m.log.Item[a]; item != datasets.None {
			hash = m.items[item]
		}
		if hash %= 255; outcomes && m.log.Correct[a] {
			hash = (hash + 128) % 255
		}
		tail = tail<<8 | (1 + hash)
	}
	return tail
}

// ends reports whether the answers first to end-1 end as the stretch does. They may start within its tail.
func (m marks) ends(s stretch, first, end int) bool {
	length := min(end-first, s.known())
	if length < min(s.known(), convincing) && m.log.Item[first] == datasets.None {
		return false
	}
	shift := 8 * (tailLength - length)
	return m.tail(end-length, end, !s.timed()) == s.tail<<shift>>shift
}

// convincing is the fewest answers that seldom agree by chance, if they may lie anywhere or name no items.
const convincing = 4

// known returns the number of answers in the tail.
func (s stretch) known() int { return tailLength - bits.LeadingZeros64(s.tail)/8 }
