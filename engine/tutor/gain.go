package tutor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// A smaller gain is rounding. A model in which nobody learns expects none from any item.
const leastGain = 1e-9

// tries bounds the items of each of the two rounds of a search. With no more candidates than that, all are tried.
const tries = 600

// lookahead finds expected gains in mastery by trying both answers.
type lookahead struct {
	questions []model.Question
	groups    [][]int // of candidates whose gains differ mainly with their chances
	bands     int     // of chances, in a group

	subject
	copy     model.Student
	state    []byte
	isCopied bool
	mastery  [datasets.MaxSkillsPerAnswer]float64
	cells    [][]choice // by group and band; the first of each has the fewest drawbacks, and is the nearest to the target
	samples  []sample
}

// sample is the first of a cell, with its gain.
type sample struct {
	choice
	cell int
}

func newLookahead(spare model.Student, questions []model.Question, alike [][]int) *lookahead {
	if len(alike) > tries { // sets with the same first skill share a group, and if need be so do skills
		merged := make([][]int, tries)
		for _, candidates := range alike {
			group := 0
			if skills := questions[candidates[0]].Skills; len(skills) > 0 {
				group = int(skills[0]) % tries
			}
			merged[group] = append(merged[group], candidates...)
		}
		alike = slices.DeleteFunc(merged, func(group []int) bool { return group == nil })
	}
	bands := tries / len(alike)
	return &lookahead{copy: spare, questions: questions, groups: alike, bands: bands, cells: make([][]choice, bands*len(alike))}
}

// search gives a shortlist the most promising candidates, each with its exact gain. Items with the same skills and
// a like chance gain alike, so it tries one of each such cell, and then the others of the best cells.
func (l *lookahead) search(s subject, predictions []model.Prediction, candidate func(index int) choice, list *shortlist) (err error) {
	l.subject, l.isCopied, l.samples = s, false, l.samples[:0]
	l.fillCells(predictions, candidate)
	for i, cell := range l.cells {
		if len(cell) == 0 {
			continue
		}
		first := cell[0]
		if first.score, err = l.gain(l.questions[first.index], predictions[first.index].Probability); err != nil {
			return err
		}
		list.add(first)
		l.samples = append(l.samples, sample{first, i})
	}
	slices.SortFunc(l.samples, func(a, b sample) int { return compareChoices(a.choice, b.choice) })
	left := max(tries, list.count)
	for _, drawbacks := range []drawback{0, repeat, undescribed, repeat | undescribed} {
		for i := 0; i < len(l.samples) && left > 0; i++ {
			others := l.cells[l.samples[i].cell][1:]
			if len(others) > left { // where gains tie, the target decides
				slices.SortFunc(others, compareChoices)
			}
			for _, c := range others {
				if c.drawbacks != drawbacks || left == 0 {
					continue
				}
				if c.score, err = l.gain(l.questions[c.index], predictions[c.index].Probability); err != nil {
					return err
				}
				list.add(c)
				left--
			}
		}
	}
	return nil
}

func (l *lookahead) fillCells(predictions []model.Prediction, candidate func(index int) choice) {
	for i := range l.cells {
		l.cells[i] = l.cells[i][:0]
	}
	for g, group := range l.groups {
		least, most := 1.0, 0.0
		for _, index := range group {
			least, most = min(least, predictions[index].Probability), max(most, predictions[index].Probability)
		}
		scale := float64(l.bands) / (most - least + leastGain)
		for _, index := range group {
			at, c := g*l.bands+int((predictions[index].Probability-least)*scale), candidate(index)
			if cell := l.cells[at]; len(cell) > 0 && compareChoices(c, cell[0]) < 0 {
				c, cell[0] = cell[0], c
			}
			l.cells[at] = append(l.cells[at], c)
		}
	}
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
