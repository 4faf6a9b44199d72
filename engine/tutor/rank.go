package tutor

import (
	"cmp"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// choice is a candidate with all that ranks it.
type choice struct {
	index     int
	repeat    bool
	score     float64 // the gain or the information; 0 under Target
	offTarget float64
}

// compareChoices puts the better first.
func compareChoices(a, b choice) int {
	switch {
	case a.repeat && !b.repeat:
		return 1
	case b.repeat && !a.repeat:
		return -1
	case a.score != b.score:
		return cmp.Compare(b.score, a.score)
	case a.offTarget != b.offTarget:
		return cmp.Compare(a.offTarget, b.offTarget)
	}
	return a.index - b.index
}

// ranker holds the buffers for advising one student at a time.
type ranker struct {
	*Adviser
	predictions []model.Prediction // by candidate
	answered    []bool             // by item
	best        []choice
	ahead       *lookahead // for Gain
}

func newRanker(a *Adviser) *ranker {
	r := &ranker{Adviser: a, predictions: make([]model.Prediction, len(a.candidates)), answered: make([]bool, a.model.Vocabulary().Items.Len())}
	if a.rules.Policy == Gain {
		r.ahead = newLookahead(a.model.NewStudent(), a.candidates)
	}
	return r
}

// rank returns the best candidates, in order. They are valid until its next call.
func (r *ranker) rank(tracer model.Tracer, answered []int32) (best []choice, err error) {
	clear(r.answered)
	for _, item := range answered {
		if item != datasets.None {
			r.answered[item] = !r.rules.Repeats
		}
	}
	tracer.Predict(r.candidates, r.predictions)
	var gains []float64
	if r.ahead != nil {
		if gains, err = r.ahead.gains(tracer, r.predictions); err != nil {
			return nil, err
		}
	}
	// Once the list has been cut, a candidate needs to beat its last entry, which few do.
	count, cut := r.rules.Count, false
	r.best = r.best[:0]
	for i, p := range r.predictions {
		c := choice{index: i, repeat: r.answered[r.candidates[i].Item], offTarget: math.Abs(p.Probability - r.rules.Target)}
		if gains != nil {
			c.score = gains[i]
		} else if r.rules.Policy == Information {
			c.score = p.Information
		}
		if cut && compareChoices(c, r.best[count-1]) > 0 {
			continue
		}
		if r.best = append(r.best, c); len(r.best) == 2*count {
			slices.SortFunc(r.best, compareChoices)
			r.best, cut = r.best[:count], true
		}
	}
	slices.SortFunc(r.best, compareChoices)
	return r.best[:count], nil
}
