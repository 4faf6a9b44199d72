package logistic

import (
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

// student is one student's counts of wrong and right answers.
type student struct {
	*Model
	counts   online.Rows // by skill, then by item, and last in all
	running  online.Rows // of the side values known after, under the same ids, but not by item
	timeline *timeline   // nil unless a term counts in time windows

	row       []feature
	seen      []count
	sums      []float32 // the value of each term that has a shared weight
	ofSkills  []float64
	inWindows []recentCounts // by skill of the question
}

// count is the answers on one skill or item, or in all.
type count struct {
	id           int32
	wrong, right float64
	recent       *recentCounts // of a skill, in a model that has them
}

const outcomes = 2

func (m *Model) newStudent() *student {
	s := &student{Model: m, counts: online.Rows{Width: outcomes}, running: online.Rows{Width: runningWidth * m.side.After}}
	if m.timed {
		s.timeline = newTimeline()
	}
	return s
}

func (s *student) Reset() {
	s.counts.Reset()
	s.running.Reset()
	if s.timed {
		s.timeline = newTimeline()
	}
}

func (s *student) Undo(q model.Question, original online.Student) {
	counts := &original.(*student).counts
	s.counts.Restore(counts, q.Skills...)
	s.counts.Restore(counts, s.totalRow(), s.itemRow(q.Item)) // without an item that is a skill's row, which does no harm
	running := &original.(*student).running
	s.running.Restore(running, q.Skills...)
	s.running.Restore(running, s.totalRow())
	if s.timed {
		s.timeline.undo(q, original.(*student).timeline)
	}
}

func (s *student) itemRow(item int32) int32 { return int32(s.shape.Skills) + item }
func (s *student) totalRow() int32          { return int32(s.shape.Skills + s.shape.Items) }

func (s *student) countOf(id, row int32) count {
	if found := s.counts.Find(row); found != nil {
		return count{id: id, wrong: found[0], right: found[1]}
	}
	return count{id: id}
}

// features appends the features of a question. It is their one definition, for training and prediction.
func (s *student) features(row []feature, q model.Question) []feature {
	s.seen, s.sums = append(s.seen[:0], s.countOf(0, s.totalRow())), s.sums[:0]
	for _, skill := range q.Skills {
		s.seen = append(s.seen, s.countOf(skill, skill))
	}
	if s.timed {
		s.inWindows = slices.Grow(s.inWindows[:0], len(q.Skills))[:len(q.Skills)]
		for i, skill := range q.Skills {
			s.inWindows[i], s.seen[1+i].recent = s.timeline.count(skill, q.Time), &s.inWindows[i]
		}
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
			value := term.value.of(c)
			if sum += value; term.weights&own != 0 && value != 0 {
				row = append(row, feature{int32(s.own[t]) + c.id, value})
			}
		}
		if term.weights&shared == 0 {
			continue
		}
		if s.sums = append(s.sums, sum); sum != 0 {
			row = append(row, feature{int32(t), sum})
		}
	}
	if s.size() > s.side.first {
		row = s.sideFeatures(row, q)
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
	if s.timed {
		s.timeline.observe(q, correct)
	}
	if s.side.After > 0 {
		s.observeSide(s.totalRow(), outcome)
		for _, skill := range q.Skills {
			s.observeSide(skill, outcome)
		}
	}
}

func (s *student) add(id int32, correct bool) {
	row := findOrAdd(&s.counts, id)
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

func (s *student) AppendBinary(saved []byte) ([]byte, error) {
	if s.timed {
		saved = state.AppendBytes(saved, s.timeline.encode())
	}
	if s.side.After > 0 {
		saved = state.AppendBytes(saved, s.running.Append(nil))
	}
	return s.counts.Append(saved), nil
}

func (s *student) UnmarshalBinary(saved []byte) error {
	const most = 1 << 53
	r, ids := state.NewReader(saved), int(s.totalRow())+1
	var timed *timeline
	if s.timed {
		var err error
		if timed, err = decodeTimeline(r.Bytes(), s.shape.Skills); err != nil {
			return err
		}
	}
	var ofRunning []byte
	if s.side.After > 0 {
		ofRunning = r.Bytes()
	}
	counts, err := online.ReadRows(r, outcomes, ids, model.Range{Most: most})
	if err != nil {
		return err
	}
	running, err := online.ReadRows(state.NewReader(ofRunning), s.running.Width, ids, model.Range{Least: -most, Most: most})
	if err == nil {
		s.counts, s.running, s.timeline = counts, running, timed
	}
	return err
}
