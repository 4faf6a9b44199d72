package tutor

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// A smaller gain is rounding. A model in which nobody learns expects none from any item.
const leastGain = 1e-9

// tries bounds the items of each of the two rounds of a search. With no more candidates than that, all are tried.
const tries = 1200

// cellsOf groups the candidates that gain alike: those with the same skills, and a like chance for a new student. There are at most tries cells.
func cellsOf(p *pool, newStudent model.Tracer) (cells [][]int) {
	groups := p.alike
	if len(groups) > tries { // sets with the same first skill share a group, and if need be so do skills
		groups = make([][]int, tries)
		for _, alike := range p.alike {
			group := 0
			if skills := p.questions[alike[0]].Skills; len(skills) > 0 && p.vocabulary.HasSkills {
				group = int(skills[0]) % tries
			}
			groups[group] = append(groups[group], alike...)
		}
		groups = slices.DeleteFunc(groups, func(group []int) bool { return group == nil })
	}
	prior := make([]model.Prediction, len(p.questions))
	newStudent.Predict(p.questions, prior)
	bands := tries / len(groups)
	for _, group := range groups {
		group = slices.Clone(group)
		slices.SortStableFunc(group, func(a, b int) int { return cmp.Compare(prior[a].Probability, prior[b].Probability) })
		cells = slices.AppendSeq(cells, slices.Chunk(group, (len(group)+bands-1)/bands))
	}
	return cells
}

// lookahead finds expected gains in mastery by trying both answers.
type lookahead struct {
	*ranker
	subject
	copy     model.Student
	state    []byte
	isCopied bool
	mastery  [datasets.MaxSkillsPerAnswer]float64

	tried     []bool // by candidate
	batch     []int  // the candidates of a round
	questions []model.Question
	results   []model.Prediction
	choices   []choice
}

// search gives a shortlist the most promising candidates, each with its exact gain.
// It tries one of each cell, and then the others of the best cells. No further candidate is even predicted.
func (l *lookahead) search(s subject, list *shortlist) error {
	l.subject, l.isCopied, l.batch = s, false, l.batch[:0]
	clear(l.tried)
	for _, cell := range l.cells {
		sample := cell[len(cell)/2]
		for i := 0; i < len(cell) && l.drawbacksOf(sample) != 0; i++ {
			if l.drawbacksOf(cell[i]) < l.drawbacksOf(sample) {
				sample = cell[i]
			}
		}
		l.batch, l.tried[sample] = append(l.batch, sample), true
	}
	if err := l.tryBatch(list); err != nil {
		return err
	}
	order := make([]int, len(l.cells))
	for cell := range order {
		order[cell] = cell
	}
	slices.SortFunc(order, func(a, b int) int { return compareChoices(l.choices[a], l.choices[b]) })
	l.batch = l.batch[:0]
	for _, drawbacks := range []drawback{0, repeat, undescribed, repeat | undescribed} {
		for _, cell := range order {
			for _, index := range l.cells[cell] {
				if len(l.batch) == max(tries, list.count) {
					return l.tryBatch(list)
				}
				if !l.tried[index] && l.drawbacksOf(index) == drawbacks {
					l.batch = append(l.batch, index)
				}
			}
		}
	}
	return l.tryBatch(list)
}

// tryBatch leaves a choice for each candidate of the batch in l.choices, and in the list.
func (l *lookahead) tryBatch(list *shortlist) (err error) {
	l.questions, l.choices = l.questions[:0], l.choices[:0]
	for i, index := range l.batch {
		l.questions = append(l.questions, l.asked[index])
		l.questions[i].Time = l.at
	}
	l.results = slices.Grow(l.results[:0], len(l.batch))[:len(l.batch)]
	l.tracer.Predict(l.questions, l.results)
	for i, index := range l.batch {
		l.predictions[index] = l.results[i]
		c := l.candidate(index)
		if c.score, err = l.gain(l.questions[i], l.results[i].Probability); err != nil {
			return err
		}
		l.choices = append(l.choices, c)
		list.add(c)
	}
	return nil
}

// gain returns p·(mastery after a right answer) + (1-p)·(after a wrong one) - (mastery now), summed over the skills.
func (l *lookahead) gain(q model.Question, chance float64) (gain float64, err error) {
	mastery := l.mastery[:len(q.Skills)]
	l.tracer.MasteryAt(q.Skills, l.at, mastery)
	now := floats.Sum(mastery)
	for _, correct := range []bool{true, false} {
		if !l.tracer.MasteryAfter(q, correct, mastery) {
			if err := l.tryOnCopy(q, correct, mastery); err != nil {
				return 0, err
			}
		}
		gain += chance * (floats.Sum(mastery) - now)
		chance = 1 - chance
	}
	if math.Abs(gain) < leastGain {
		return 0, nil
	}
	return gain, nil
}

func (l *lookahead) tryOnCopy(q model.Question, correct bool, mastery []float64) (err error) {
	if !l.isCopied {
		if l.state, err = l.tracer.AppendBinary(l.state[:0]); err != nil {
			return err
		}
		if err := l.copy.UnmarshalBinary(l.state); err != nil {
			return err
		}
		l.isCopied = true
	}
	l.copy.Observe(q, model.Outcome{Correct: correct})
	l.copy.Mastery(q.Skills, mastery)
	l.copy.Undo(q, l.tracer)
	return nil
}
