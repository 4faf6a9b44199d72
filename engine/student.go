package engine

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

// student implements model.Student around a family's tracer.
type student struct {
	model  *Model
	family model.Tracer
	last   float64 // the latest time of an answer; -Inf if none had one
}

// NewStudent is NewTracer for callers that work in the Vocabulary's numbers, and without bundles.
func (m *Model) NewStudent() model.Student { return m.newStudent() }

func (m *Model) newStudent() *student {
	return &student{model: m, family: m.fitted.NewTracer(), last: math.Inf(-1)}
}

func (s *student) Predict(questions []model.Question, into []model.Prediction) {
	s.family.Predict(questions, into)
}

func (s *student) Observe(q model.Question, outcome model.Outcome) {
	s.family.Observe(q, outcome)
	s.follow(q.Time)
}

func (s *student) Replay(log *datasets.Log, first, end int) {
	model.Replay(s.family, log, first, end)
	for a := first; a < end && log.Time != nil; a++ {
		s.follow(log.Time[a])
	}
}

func (s *student) follow(time float64) {
	if time > s.last {
		s.last = time
	}
}

func (s *student) LastTime() float64 {
	if math.IsInf(s.last, -1) {
		return math.NaN()
	}
	return s.last
}

func (s *student) Mastery(skills []int32, into []float64) { s.MasteryAt(skills, math.NaN(), into) }

func (s *student) MasteryAt(skills []int32, _ float64, into []float64) {
	s.family.Mastery(skills, into)
}

func (s *student) MasteryAfter(model.Question, bool, []float64) bool { return false }

func (s *student) Reset() {
	if resetter, can := s.family.(model.Resetter); can {
		resetter.Reset()
	} else {
		s.family = s.model.fitted.NewTracer()
	}
	s.last = math.Inf(-1)
}

func (s *student) Undo(q model.Question, original model.Tracer) {
	from := original.(*student)
	if undoer, can := s.family.(model.Undoer); can {
		undoer.Undo(q, from.family)
	} else {
		s.family = copyOf(s.model.fitted, from.family)
	}
	s.last = from.last
}

func (s *student) AppendBinary(saved []byte) ([]byte, error) {
	return s.family.AppendBinary(state.Append(saved, s.last))
}

func (s *student) UnmarshalBinary(saved []byte) error {
	r, last := state.NewReader(saved), 0.0
	state.Read(r, &last)
	r.Require(last < math.Inf(1))
	rest := r.Rest()
	if err := r.End(); err != nil {
		return err
	}
	if err := s.family.UnmarshalBinary(rest); err != nil {
		return err
	}
	s.last = last
	return nil
}

// migrate restores a state of format 1, which has only the family's bytes.
func (s *student) migrate(saved []byte) error {
	if err := s.family.UnmarshalBinary(saved); err != nil {
		return err
	}
	s.last = math.Inf(-1)
	return nil
}
