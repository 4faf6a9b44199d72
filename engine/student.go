package engine

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/mastery"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

// student implements model.Student around a family's tracer.
type student struct {
	model   *Model
	family  model.Tracer
	mastery *mastery.Student // nil if mastery is the family's own
	last    float64          // the latest time of an answer; -Inf if none had one
}

// NewStudent is NewTracer for callers that work in the Vocabulary's numbers, and without bundles.
func (m *Model) NewStudent() model.Student { return m.newStudent() }

func (m *Model) newStudent() *student {
	s := &student{model: m, family: m.fitted.NewTracer(), last: math.Inf(-1)}
	if reading := m.masteryModel(); reading != nil {
		s.mastery = reading.NewStudent()
	}
	return s
}

func (s *student) Predict(questions []model.Question, into []model.Prediction) {
	s.family.Predict(questions, into)
}

func (s *student) Observe(q model.Question, outcome model.Outcome) {
	s.family.Observe(q, outcome)
	s.follow(q, outcome.Correct)
}

func (s *student) Replay(log *datasets.Log, first, end int) {
	model.Replay(s.family, log, first, end)
	for a := first; a < end; a++ {
		s.follow(model.QuestionAt(log, a), log.Correct[a])
	}
}

func (s *student) follow(q model.Question, correct bool) {
	if q.Time > s.last {
		s.last = q.Time
	}
	if s.mastery != nil {
		s.mastery.Observe(q, correct)
	}
}

func (s *student) LastTime() float64 {
	if math.IsInf(s.last, -1) {
		return math.NaN()
	}
	return s.last
}

func (s *student) Mastery(skills []int32, into []float64) { s.MasteryAt(skills, math.NaN(), into) }

func (s *student) MasteryAt(skills []int32, at float64, into []float64) {
	if s.mastery == nil {
		s.family.Mastery(skills, into)
		return
	}
	s.mastery.Mastery(skills, at, into)
}

func (s *student) MasteryAfter(q model.Question, correct bool, into []float64) bool {
	if s.mastery != nil {
		s.mastery.MasteryAfter(q, correct, into)
	}
	return s.mastery != nil
}

func (s *student) Reset() {
	if resetter, can := s.family.(model.Resetter); can {
		resetter.Reset()
	} else {
		s.family = s.model.fitted.NewTracer()
	}
	if s.last = math.Inf(-1); s.mastery != nil {
		s.mastery.Reset()
	}
}

func (s *student) Undo(q model.Question, original model.Tracer) {
	from := original.(*student)
	if undoer, can := s.family.(model.Undoer); can {
		undoer.Undo(q, from.family)
	} else {
		s.family, _ = copyOf(s.model.fitted, from.family) // this student began as such a copy
	}
	if s.last = from.last; s.mastery != nil {
		s.mastery.Undo(q, from.mastery)
	}
}

func (s *student) AppendBinary(saved []byte) ([]byte, error) {
	if saved = state.Append(saved, s.last); s.mastery != nil {
		saved = s.mastery.Append(saved)
	}
	return s.family.AppendBinary(saved)
}

func (s *student) UnmarshalBinary(saved []byte) error {
	r, last := state.NewReader(saved), 0.0
	state.Read(r, &last)
	r.Require(math.Abs(last) <= state.MostSeconds || math.IsInf(last, -1))
	var reading *mastery.Student
	if s.mastery != nil {
		reading = s.mastery.ReadStudent(r)
	}
	rest := r.Rest()
	if err := r.End(); err != nil {
		return err
	}
	if err := s.family.UnmarshalBinary(rest); err != nil {
		return err
	}
	s.last, s.mastery = last, reading
	return nil
}

// migrate restores a state of format 1, which has only the family's bytes. Its mastery starts where the family's own stood.
func (s *student) migrate(saved []byte) error {
	if err := s.family.UnmarshalBinary(saved); err != nil {
		return err
	}
	if s.last = math.Inf(-1); s.mastery != nil {
		skills := make([]int32, s.model.vocabulary.Skills.Len())
		for skill := range skills {
			skills[skill] = int32(skill)
		}
		values := make([]float64, len(skills))
		s.family.Mastery(skills, values)
		s.mastery = s.mastery.StudentWith(values)
	}
	return nil
}
