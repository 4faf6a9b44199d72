package ledger

import (
	"github.com/knowtrace/knowtrace/datasets"
)

// A tail has a byte for each of a stretch's last questions, the latest lowest, and 0 where there is none. It must not give outcomes away:
//   - no outcome goes into it;
//   - a question that is asked again at once has one byte, since a retry follows a wrong answer;
//   - a rare item has the byte of its skills, since the model's counts for that item are nearly the student's own outcome.
type tail uint64

const (
	tailLength = 8
	fewAnswers = 5 // an item with fewer is rare; retries do not count

	// convincing is the fewest changes of question that seldom agree by chance, wherever they may lie.
	convincing = 3
)

func (t tail) isConvincing() bool {
	changes := 0
	for ; t>>8 != 0; t >>= 8 {
		if byte(t) != byte(t>>8) {
			changes++
		}
	}
	return changes >= convincing
}

// marks gives the questions of a log bytes that do not depend on how the log numbers its ids.
type marks struct {
	log         *datasets.Log
	items, sets []byte
}

func newMarks(log *datasets.Log) marks {
	m := marks{log, make([]byte, log.Items.Len()), make([]byte, log.Sets.Len())}
	for item, name := range log.Items.Names() {
		m.items[item] = byte(1 + Hash(name)%255)
	}
	for set := range m.sets {
		var sum uint64
		for _, skill := range log.Sets.Skills(int32(set)) {
			sum += Hash(log.Skills.Name(skill))
		}
		m.sets[set] = byte(1 + sum%255)
	}
	return m
}

// marksToStore has no byte for the items that are rare in the scored answers and in earlier fits together.
func marksToStore(h datasets.Holdout, earlier ItemAnswers) marks {
	log, m := h.Log, newMarks(h.Log)
	students, last := make([]int, len(m.items)), make([]int, len(m.items)) // last counts from 1
	for student := range log.Students {
		for a, end := log.History(student); a < end; a++ {
			if item := log.Item[a]; item != datasets.None && last[item] != student+1 && h.Scores(a) {
				students[item], last[item] = students[item]+1, student+1
			}
		}
	}
	for item, name := range log.Items.Names() {
		if students[item] < fewAnswers && (earlier == nil || students[item]+earlier(name) < fewAnswers) {
			m.items[item] = 0
		}
	}
	return m
}

// of returns the byte of an answer's item, or else of its skills.
func (m marks) of(a int) byte {
	if item := m.log.Item[a]; item != datasets.None && m.items[item] != 0 {
		return m.items[item]
	}
	return m.sets[m.log.Set[a]]
}

// firstTry returns the first answer, from first on, of the run of one question that ends before end.
func (m marks) firstTry(first, end int) int {
	a := end - 1
	for a > first && m.log.Item[a-1] == m.log.Item[a] && m.log.Set[a-1] == m.log.Set[a] {
		a--
	}
	return a
}

// tail returns that of the answers first to end-1.
func (m marks) tail(first, end int) (t tail) {
	for i := 0; i < tailLength && end > first; i, end = i+1, m.firstTry(first, end) {
		t |= tail(m.of(end-1)) << (8 * i)
	}
	return t
}

// ends reports whether the answers first to end-1 may end as a stretch does. They may start within its tail.
func (m marks) ends(s stretch, isNew []bool, first, end int) bool {
	for t, last := s.tail, end; t != 0 && end > first; t, end = t>>8, m.firstTry(first, end) {
		if a := end - 1; byte(t) != m.of(a) && byte(t) != m.sets[m.log.Set[a]] || isNew[a] && uint64(last-a) <= s.answers {
			return false
		}
	}
	return true
}
