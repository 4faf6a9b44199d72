package tutor

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/internal/state"
)

// Student is a Tracer that also remembers what it was asked, so that its saved state is enough for advice.
// That part grows with the skills and items met, and is thus bounded by the model's vocabulary.
type Student struct {
	tracer   *engine.Tracer
	course   *course
	items    []int32  // that have been answered, ascending
	newItems []uint64 // hashes of the latest such items that training never saw
	partial  bool
}

const mostNewItems = 256

// NewStudent returns a student without answers.
func NewStudent(m *engine.Model) *Student {
	return &Student{tracer: m.NewTracer(), course: &course{}}
}

// Tracer returns the tracer to predict with and to read mastery from. Answers must go to the Student.
func (s *Student) Tracer() *engine.Tracer { return s.tracer }

// Partial reports that the student goes back to the state of a bare Tracer, which does not say what was asked until then.
func (s *Student) Partial() bool { return s.partial }

// Observe is the Tracer's ObserveOutcome.
func (s *Student) Observe(q engine.Question, outcome engine.Outcome) (incomplete bool) {
	incomplete = s.tracer.ObserveOutcome(q, outcome)
	known, _ := s.tracer.Model().Vocabulary().Question(q.Item, q.Skills)
	s.course.add(known.Skills)
	s.course.read(s.tracer.Fitted(), known.Skills...)
	if known.Item == datasets.None {
		s.addNewItem(q.Item)
	} else if place, found := slices.BinarySearch(s.items, known.Item); !found {
		s.items = slices.Insert(s.items, place, known.Item)
	}
	return incomplete
}

func (s *Student) addNewItem(name string) {
	if name == "" || !s.tracer.Model().Vocabulary().HasItems {
		return
	}
	hash := hashOf(name)
	s.newItems = append(slices.DeleteFunc(s.newItems, func(other uint64) bool { return other == hash }), hash)
	s.newItems = s.newItems[max(0, len(s.newItems)-mostNewItems):]
}

func hashOf(name string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // it never fails
	return hash.Sum64()
}

// Skills returns those that a Trace reads by default: the ones met, or all if there is no answer or the student is Partial.
func (s *Student) Skills() []string {
	all := s.tracer.Model().Vocabulary().Skills.Names()
	if s.course.Answers == 0 || s.partial {
		return slices.Clone(all)
	}
	met := []string{} // to a Tracer, nil would mean all
	for _, skill := range s.course.skills.IDs() {
		met = append(met, all[skill])
	}
	return met
}

// AppendBinary saves the student's state. A Tracer can restore it too, and then drops what was asked.
func (s *Student) AppendBinary(saved []byte) ([]byte, error) {
	const usualBytes = 4 << 10
	asked := s.course.save(state.Append(make([]byte, 0, usualBytes), s.partial))
	asked = state.Append(state.Append(state.AppendIDs(asked, s.items), uint32(len(s.newItems))), s.newItems)
	return s.tracer.AppendState(saved, asked)
}

// RestoreStudent opens the state of a Student, or that of a Tracer.
func RestoreStudent(m *engine.Model, saved []byte) (*Student, error) {
	s := NewStudent(m)
	asked, err := s.tracer.RestoreState(saved)
	if err != nil {
		return nil, err
	}
	if s.partial = len(asked) == 0; s.partial {
		return s, nil
	}
	const hashBytes = 8
	r := state.NewReader(asked)
	state.Read(r, &s.partial)
	s.course.load(r, m.Vocabulary().Skills.Len())
	s.items = r.IDs(int32(m.Vocabulary().Items.Len()))
	s.newItems = make([]uint64, r.Count(hashBytes))
	state.Read(r, s.newItems)
	r.Require(len(s.newItems) <= mostNewItems)
	if err := r.End(); err != nil {
		return nil, fmt.Errorf("the student state is damaged: %w", err)
	}
	return s, nil
}
