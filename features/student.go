package features

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

// Student is the part of one student's history that the features depend on.
type Student struct {
	set        Set
	capability capability
	history    history
}

// NewStudent returns a student without answers.
func (s Set) NewStudent() *Student {
	student := &Student{set: s}
	student.Reset()
	return student
}

// Reset forgets every answer.
func (s *Student) Reset() {
	if s.set.Groups != nil {
		s.capability.reset()
	}
	if s.set.Easiness != nil {
		s.history.reset()
	}
}

// Group returns the capability group for the student's next answer, or 0 if the Set has none.
func (s *Student) Group() uint8 { return s.capability.Group }

// Level returns the difficulty level of a question, or 0 if the Set has none.
func (s *Student) Level(q Question) uint8 {
	if s.set.Difficulty == nil {
		return 0
	}
	return s.set.Difficulty.Level(q)
}

// AppendHistory appends the HistoryWidth features of q as the student's next question, or none if the Set has no Easiness.
func (s *Student) AppendHistory(row []int16, q Question) []int16 {
	if s.set.Easiness == nil {
		return row
	}
	row = slices.Grow(row, HistoryWidth)[:len(row)+HistoryWidth]
	s.history.describe(s.set.Easiness, q, (*[HistoryWidth]int16)(row[len(row)-HistoryWidth:]))
	return row
}

// Observe adds an answer.
func (s *Student) Observe(q Question, correct bool) {
	if s.set.Groups != nil {
		s.capability.observe(s.set.Groups, q.Skills, correct)
	}
	if s.set.Easiness != nil {
		s.history.observe(s.set.Easiness, q, correct)
	}
}

// AppendBinary implements encoding.BinaryAppender.
func (s *Student) AppendBinary(state []byte) ([]byte, error) {
	if s.set.Groups != nil {
		state = appendFixed(state, s.capability.standing)
		state = appendMap(state, s.capability.tallies)
	}
	if s.set.Easiness != nil {
		state = appendMap(appendMap(appendFixed(state, s.history.totals), s.history.skills), s.history.items)
	}
	return state, nil
}

var errState = errors.New("its features do not fit the model")

// UnmarshalBinary implements encoding.BinaryUnmarshaler. After an error the student is as before.
func (s *Student) UnmarshalBinary(state []byte) error {
	restored, r := s.set.NewStudent(), reader{rest: state}
	if c := &restored.capability; s.set.Groups != nil {
		readFixed(&r, &c.standing)
		readMap(&r, c.tallies)
		r.failed = r.failed || c.Group >= GroupCount
	}
	if h := &restored.history; s.set.Easiness != nil {
		readFixed(&r, &h.totals)
		readMap(&r, h.skills)
		readMap(&r, h.items)
	}
	if r.failed || len(r.rest) > 0 {
		return errState
	}
	*s = *restored
	return nil
}

func appendFixed[T any](state []byte, value T) []byte {
	state, _ = binary.Append(state, binary.LittleEndian, value) // only called with types of a fixed size
	return state
}

func appendMap[T any](state []byte, values map[int32]T) []byte {
	state = appendFixed(state, uint32(len(values)))
	for _, id := range slices.Sorted(maps.Keys(values)) {
		state = appendFixed(appendFixed(state, id), values[id])
	}
	return state
}

type reader struct {
	rest   []byte
	failed bool
}

func readFixed[T any](r *reader, value *T) {
	n, err := binary.Decode(r.rest, binary.LittleEndian, value)
	r.rest, r.failed = r.rest[n:], r.failed || err != nil
}

func readMap[T any](r *reader, values map[int32]T) {
	var count uint32
	for readFixed(r, &count); count > 0 && !r.failed; count-- {
		var id int32
		var value T
		readFixed(r, &id)
		readFixed(r, &value)
		values[id] = value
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
