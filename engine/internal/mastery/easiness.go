package mastery

import (
	"fmt"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// tally counts the training answers to a skill or an item.
type tally struct{ right, all float64 }

func (t *tally) add(correct bool, n float64) {
	t.right, t.all = t.right+n*float64(numeric.Bit(correct)), t.all+n
}

const priorAnswers = 5

// share returns the share right, shrunk toward a prior that counts as a few answers.
func (t tally) share(prior float64) float64 {
	return (t.right + priorAnswers*prior) / (t.all + priorAnswers)
}

func logit(p float64) float64 { return numeric.Log(p / (1 - p)) }

// easiness is how often each skill and item was answered right.
type easiness struct {
	skills, items []tally
	overall       float64 // the share right
}

func newEasiness(skills, items []tally) easiness {
	var total tally
	for _, t := range skills {
		total = tally{total.right + t.right, total.all + t.all}
	}
	return easiness{skills, items, total.share(0.5)}
}

// easinessFrom makes up the counts that give these chances.
func easinessFrom(skills, items []float64) easiness {
	const answers = 100
	counts := func(chances []float64) []tally {
		tallies := make([]tally, len(chances))
		for i, p := range chances {
			tallies[i] = tally{answers * p, answers}
		}
		return tallies
	}
	return newEasiness(counts(skills), counts(items))
}

// with returns a copy that has counted the answers of a log too.
func (e easiness) with(log *datasets.Log, shape model.Shape) easiness {
	e.skills, e.items = numeric.Padded(e.skills, shape.Skills), numeric.Padded(e.items, shape.Items)
	e.count(log, nil, 0, log.Len(), +1)
	return newEasiness(e.skills, e.items)
}

// count adds the scored answers from first to end-1, or with n = -1 takes them out.
func (e *easiness) count(log *datasets.Log, scored []bool, first, end int, n float64) {
	for a := first; a < end; a++ {
		if scored != nil && !scored[a] {
			continue
		}
		if item := log.Item[a]; item != datasets.None {
			e.items[item].add(log.Correct[a], n)
		}
		for _, skill := range log.SkillsOf(a) {
			e.skills[skill].add(log.Correct[a], n)
		}
	}
}

func (e *easiness) ofSkill(skill int32) float64 { return e.skills[skill].share(e.overall) }

// ofItem returns the share right of an item that is asked with a skill of that share.
func (e *easiness) ofItem(item int32, skill float64) float64 {
	if item == datasets.None {
		return skill
	}
	return e.items[item].share(skill)
}

func putTallies(t *model.Tensors, name string, tallies []tally) {
	flat := make([]float64, 0, 2*len(tallies))
	for _, c := range tallies {
		flat = append(flat, c.right, c.all)
	}
	model.Put(t, name, flat, len(tallies), 2)
}

func getTallies(t *model.Tensors, name string, n int) ([]tally, error) {
	flat, err := model.Get[float64](t, name, n, 2)
	if err != nil {
		return nil, err
	}
	tallies := make([]tally, n)
	for i := range tallies {
		right, all := flat[2*i], flat[2*i+1]
		if tallies[i] = (tally{right, all}); right < 0 || all < right || all > 1e12 {
			return nil, fmt.Errorf("tensor %q holds a count out of range", name)
		}
	}
	return tallies, nil
}
