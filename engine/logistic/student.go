package logistic

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

// student is one student's counts of wrong and right answers.
type student struct {
	*Model
	counts online.Rows // by skill, then by item, and last in all

	row  []feature
	seen []count
}

// count is the answers on one skill or item, or in all.
type count struct {
	id           int32
	wrong, right float64
}

const outcomes = 2

func (m *Model) newStudent() *student {
	return &student{Model: m, counts: online.Rows{Width: outcomes}}
}

func (s *student) Reset() { s.counts.Reset() }

func (s *student) Undo(q model.Question, original online.Student) {
	counts := &original.(*student).counts
	s.counts.Restore(counts, q.Skills...)
	s.counts.Restore(counts, s.totalRow(), s.itemRow(q.Item)) // without an item that is a skill's row, which does no harm
}

func (s *student) itemRow(item int32) int32 { return int32(s.shape.Skills) + item }
func (s *student) totalRow() int32          { return int32(s.shape.Skills + s.shape.Items) }

func (s *student) countOf(id, row int32) count {
	if found := s.counts.Find(row); found != nil {
		return count{id, found[0], found[1]}
	}
	return count{id: id}
}

// features appends the features of a question. It is their one definition, for training and prediction.
func (s *student) features(row []feature, q model.Question) []feature {
	s.seen = append(s.seen[:0], s.countOf(0, s.totalRow()))
	for _, skill := range q.Skills {
		s.seen = append(s.seen, s.countOf(skill, skill))
	}
	if s.items && q.Item != datasets.None {
		s.seen = append(s.seen, s.countOf(q.Item, s.itemRow(q.Item)))
	}
	for t := range s.terms {
		term, counts := &s.terms[t], s.seen[:1]
		switch term.of {
		case model.PerSkill:
			counts = s.seen[1 : 1+len(q.Skills)]
		case model.PerItem:
			counts = s.seen[1+len(q.Skills):]
		}
		var sum float32
		for _, c := range counts {
			value := s.measure(term.value, c)
			if sum += value; term.weights&own != 0 && value != 0 {
				row = append(row, feature{int32(s.own[t]) + c.id, value})
			}
		}
		if sum != 0 && term.weights&shared != 0 {
			row = append(row, feature{int32(t), sum})
		}
	}
	return row
}

func logit(weights []float64, row []feature) (sum float64) {
	for _, f := range row {
		sum += weights[f.weight] * float64(f.value)
	}
	return sum
}

func (s *student) Predict(q model.Question) model.Prediction {
	s.row = s.features(s.row[:0], q)
	return model.Prediction{Probability: model.Logistic(logit(s.weights, s.row))}
}

func (s *student) Observe(q model.Question, outcome model.Outcome) {
	correct := outcome.Correct
	s.add(s.totalRow(), correct)
	for _, skill := range q.Skills {
		s.add(skill, correct)
	}
	if s.items && q.Item != datasets.None {
		s.add(s.itemRow(q.Item), correct)
	}
}

func (s *student) add(id int32, correct bool) {
	row := s.counts.Find(id)
	if row == nil {
		row = s.counts.Add(id)
	}
	if correct {
		row[1]++
	} else {
		row[0]++
	}
}

// Mastery is the chance of a right answer if the skill were asked next, with no item named.
func (s *student) Mastery(skill int32) float64 {
	return s.Predict(s.shape.QuestionOn(skill)).Probability
}

func (s *student) AppendBinary(state []byte) ([]byte, error) { return s.counts.Append(state), nil }

func (s *student) UnmarshalBinary(state []byte) error {
	counts, err := online.ReadRows(state, outcomes, int(s.totalRow())+1, model.Range{Most: 1 << 53})
	if err == nil {
		s.counts = counts
	}
	return err
}
