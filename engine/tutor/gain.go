package tutor

import (
	"math"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// A smaller gain is rounding. A model in which nobody learns expects none from any item.
const leastGain = 1e-9

// lookahead finds expected gains in mastery by trying both answers on a copy of the student.
type lookahead struct {
	copy       model.Tracer
	candidates []model.Question
	alike      [][]int // the candidates of each set of skills

	student model.Tracer
	state   []byte // of the student
	mastery [datasets.MaxSkillsPerAnswer]float64
	known   map[[2]float64]float64
	results []float64
}

func newLookahead(spare model.Tracer, candidates []model.Question) *lookahead {
	l := &lookahead{copy: spare, candidates: candidates, known: map[[2]float64]float64{}, results: make([]float64, len(candidates))}
	var sets datasets.SkillSets
	l.alike = make([][]int, len(candidates)+1)
	for i, q := range candidates {
		set := sets.Add(q.Skills)
		l.alike[set] = append(l.alike[set], i)
	}
	l.alike = l.alike[1:sets.Len()] // without skills there is nothing to gain
	return l
}

// gains returns for each candidate p·(mastery after a right answer) + (1-p)·(after a wrong one) - (mastery now).
//
// Items with the same skills and the very same prediction are one item to the model, and are tried once.
func (l *lookahead) gains(student model.Tracer, predictions []model.Prediction) (_ []float64, err error) {
	l.student = student
	if l.state, err = student.AppendBinary(l.state[:0]); err != nil {
		return nil, err
	}
	if err := l.copy.UnmarshalBinary(l.state); err != nil {
		return nil, err
	}
	for _, alike := range l.alike {
		now := l.total(student, l.candidates[alike[0]].Skills)
		clear(l.known)
		for _, i := range alike {
			p := predictions[i]
			key := [2]float64{p.Probability, p.Difficulty}
			gain, known := l.known[key]
			if !known {
				if gain, err = l.expect(l.candidates[i], p.Probability, now); err != nil {
					return nil, err
				}
				l.known[key] = gain
			}
			l.results[i] = gain
		}
	}
	return l.results, nil
}

func (l *lookahead) expect(q model.Question, chance, now float64) (gain float64, err error) {
	for _, correct := range []bool{true, false} {
		l.copy.Observe(q, model.Outcome{Correct: correct})
		gain += chance * (l.total(l.copy, q.Skills) - now)
		chance = 1 - chance
		if err := l.undo(q); err != nil {
			return 0, err
		}
	}
	if math.Abs(gain) < leastGain {
		return 0, nil
	}
	return gain, nil
}

// undo makes the copy the student again, after it has answered q.
func (l *lookahead) undo(q model.Question) error {
	if undoer, can := l.copy.(model.Undoer); can {
		undoer.Undo(q, l.student)
		return nil
	}
	return l.copy.UnmarshalBinary(l.state)
}

func (l *lookahead) total(tracer model.Tracer, skills []int32) (sum float64) {
	mastery := l.mastery[:len(skills)]
	tracer.Mastery(skills, mastery)
	for _, m := range mastery {
		sum += m
	}
	return sum
}
