package features

import (
	"cmp"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/internal/state"
)

// Student is the part of one student's history that the features depend on.
type Student struct {
	set        Set
	capability *capability
	history    *history
	practice   *practice
	trail      *trail
	side       *sideHistory
	trackers   []tracker // those of the above that the Set needs
}

// tracker follows a student's answers for one kind of feature. Student.observe calls each by name, so that a question stays on the stack.
type tracker interface {
	reset()
	// undo takes back an answer, the only one that the tracker has more than an original of its own type.
	undo(q Question, original tracker)
	save([]byte) []byte
	// load is the inverse of save, for a tracker that was just reset.
	load(*state.Reader)
}

// NewStudent returns a student without answers.
func (s Set) NewStudent() *Student {
	student := &Student{set: s}
	if s.Groups != nil {
		student.capability = &capability{groups: s.Groups}
		student.trackers = append(student.trackers, student.capability)
	}
	if s.Easiness != nil {
		student.history = &history{easiness: s.Easiness}
		if s.Practice {
			student.practice = &practice{history: student.history}
			student.trail = &trail{history: student.history, paths: cmp.Or(s.Paths, noPaths)}
			student.trackers = append(student.trackers, student.practice, student.trail)
		}
		student.trackers = append(student.trackers, student.history)
	}
	if s.Side.After > 0 {
		student.side = &sideHistory{Side: s.Side, skillCount: int32(len(s.Easiness.Skills))}
		student.trackers = append(student.trackers, student.side)
	}
	student.Reset()
	return student
}

// Reset forgets every answer.
func (s *Student) Reset() {
	for _, t := range s.trackers {
		t.reset()
	}
}

// Group returns the capability group for the student's next answer, or 0 if the Set has none.
func (s *Student) Group() uint8 {
	if s.capability == nil {
		return 0
	}
	return s.capability.Group
}

// Level returns the difficulty level of a question, or 0 if the Set has none.
func (s *Student) Level(q Question) uint8 {
	if s.set.Difficulty == nil {
		return 0
	}
	return s.set.Difficulty.Level(q)
}

// Frequent returns the number of a question's item among the Frequent ones.
func (s *Student) Frequent(q Question) int32 { return s.set.Frequent.Number(q.Item) }

// AppendHistory appends the row of History for the student's next answer, or none if the Set has no Easiness.
// Of the outcome it takes only the part KnownAfter.
func (s *Student) AppendHistory(rows []int16, q Question, outcome Outcome) []int16 {
	if s.history == nil {
		return rows
	}
	width := s.set.Side.RowWidth()
	rows = slices.Grow(rows, width)[:len(rows)+width]
	s.describe(s.pose(&posed{Question: q}), outcome, rows[len(rows)-width:])
	return rows
}

func (s *Student) pose(q *posed) *posed {
	if s.history != nil {
		s.history.pose(q)
	}
	if s.trail != nil {
		s.trail.pose(q)
	}
	return q
}

// describe fills a row of History.
func (s *Student) describe(q *posed, outcome Outcome, row []int16) {
	var x values
	side := &s.set.Side
	q.describe(&x)
	s.history.describe(q, &x)
	if s.practice != nil {
		s.practice.describe(q, &x)
		s.trail.describe(q, &x)
	}
	storeFixed((*[Count]int16)(row), &x)
	if side.Before > 0 {
		before := side.of(row, KnownBefore)
		if putFixed(before, q.Before, 1); q.Before != nil {
			putFixed(before[side.Before:], q.Before[side.Before-side.Facts:], 1-q.item.certainty())
		}
	}
	if side.After > 0 {
		s.side.describe(q, &x, side.of(row, KnownEarlier))
		putFixed(side.of(row, KnownAfter), outcome.After, 1)
	}
}

// Observe adds an answer.
func (s *Student) Observe(q Question, outcome Outcome) {
	s.observe(s.pose(&posed{Question: q}), outcome)
}

func (s *Student) observe(q *posed, outcome Outcome) {
	if s.capability != nil {
		s.capability.observe(q, outcome)
	}
	if s.practice != nil {
		s.practice.observe(q, outcome)
		s.trail.observe(q, outcome)
	}
	if s.history != nil {
		s.history.observe(q, outcome)
	}
	if s.side != nil {
		s.side.observe(q, outcome)
	}
}

// Undo takes back an answer to q, the only one that the student has more than the original.
func (s *Student) Undo(q Question, original *Student) {
	for i, t := range s.trackers {
		t.undo(q, original.trackers[i])
	}
}

// AppendBinary implements encoding.BinaryAppender.
func (s *Student) AppendBinary(saved []byte) ([]byte, error) {
	for _, t := range s.trackers {
		saved = t.save(saved)
	}
	return saved, nil
}

// ReadStudent is the inverse of Student.AppendBinary. The result is of no use if the reader then has an error.
func (s Set) ReadStudent(r *state.Reader) *Student {
	student := s.NewStudent()
	for _, t := range student.trackers {
		t.load(r)
	}
	return student
}

func finite(values ...float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) })
}

func restore[T any](to, from map[int32]T, id int32) {
	if value, present := from[id]; present {
		to[id] = value
	} else {
		delete(to, id)
	}
}

// emptied clears a map, or replaces one so large that clearing it for each student would be slow.
func emptied[T any](m map[int32]T) map[int32]T {
	if m == nil || len(m) > 1<<10 {
		return map[int32]T{}
	}
	clear(m)
	return m
}
