package tutor

import (
	"cmp"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// subject is a student to advise.
type subject struct {
	tracer model.Student
	items  []int32 // that have been answered, by the numbers of a pool
	course *course
	at     float64 // NaN if there is no clock
}

// drawback puts a candidate after all those that have only lesser ones.
type drawback uint8

const (
	littleKnown drawback = 1 << iota // only for Tutor
	offCourse                        // likewise
	repeat
	undescribed
)

// choice is a candidate with all that ranks it.
type choice struct {
	index     int
	drawbacks drawback
	score     float64 // higher is better; 0 under Target
	offTarget float64
	// For Tutor: the item's training answers, and the skill that it is chosen for.
	answers, focus int32
}

// compareChoices puts the better first.
func compareChoices(a, b choice) int {
	switch {
	case a.drawbacks != b.drawbacks:
		return cmp.Compare(a.drawbacks, b.drawbacks)
	case a.score != b.score:
		return cmp.Compare(b.score, a.score)
	case a.offTarget != b.offTarget:
		return cmp.Compare(a.offTarget, b.offTarget)
	}
	return a.index - b.index
}

// shortlist keeps the best few of many. Once it has been cut, a candidate needs to beat its last entry, which few do.
type shortlist struct {
	best    []choice
	count   int
	cut     bool
	compare func(a, b choice) int
}

func (s *shortlist) add(c choice) {
	if s.cut && s.compare(c, s.best[s.count-1]) > 0 {
		return
	}
	if s.best = append(s.best, c); len(s.best) == 2*s.count {
		s.best, s.cut = s.sorted(), true
	}
}

func (s *shortlist) sorted() []choice {
	slices.SortFunc(s.best, s.compare)
	return s.best[:min(s.count, len(s.best))]
}

// ranker holds the buffers for advising one student at a time.
type ranker struct {
	*Adviser
	asked       []model.Question   // by candidate, with the time
	predictions []model.Prediction // by candidate
	answered    []bool             // by item
	best        []choice
	ahead       *lookahead // for Gain
	lesson      *lesson    // for Tutor
	some        struct {   // for predictSome
		asked       []model.Question
		predictions []model.Prediction
	}
}

func newRanker(a *Adviser) *ranker {
	r := &ranker{Adviser: a, asked: slices.Clone(a.pool.questions), predictions: make([]model.Prediction, len(a.pool.items)), answered: make([]bool, len(a.pool.all))}
	switch a.rules.Policy {
	case Gain:
		r.ahead = &lookahead{ranker: r, copy: a.model.NewStudent(), tried: make([]bool, len(r.asked))}
	case Tutor:
		r.lesson = newLesson(a.pool, a.model.Curriculum())
		few := min(len(r.asked), 512)
		r.some.asked, r.some.predictions = make([]model.Question, few), make([]model.Prediction, few)
	}
	return r
}

// rank returns the best candidates, in order. They are valid until its next call.
func (r *ranker) rank(s subject, count int) (best []choice, err error) {
	clear(r.answered)
	for _, item := range s.items {
		if item != datasets.None {
			r.answered[item] = !r.rules.Repeats
		}
	}
	if r.rules.Policy == Tutor {
		r.best = r.lesson.choose(r.best[:0], s, count, r)
		return r.best, nil
	}
	list := shortlist{r.best[:0], count, false, compareChoices}
	if r.rules.Policy == Gain {
		err = r.ahead.search(s, &list)
		r.best = list.sorted()
		return r.best, err
	}
	for i := range r.asked {
		r.asked[i].Time = s.at
	}
	s.tracer.Predict(r.asked, r.predictions)
	for i := range r.asked {
		list.add(r.candidate(i))
	}
	r.best = list.sorted()
	return r.best, nil
}

// predictSome fills in the predictions of some candidates.
func (r *ranker) predictSome(s subject, indices []int) {
	for some := range slices.Chunk(indices, len(r.some.asked)) {
		for i, index := range some {
			r.some.asked[i] = r.asked[index]
			r.some.asked[i].Time = s.at
		}
		s.tracer.Predict(r.some.asked[:len(some)], r.some.predictions[:len(some)])
		for i, index := range some {
			r.predictions[index] = r.some.predictions[i]
		}
	}
}

// candidate ranks one that has been predicted.
func (r *ranker) candidate(index int) choice {
	p := &r.predictions[index]
	c := choice{index: index, drawbacks: r.drawbacksOf(index), offTarget: math.Abs(p.Probability - r.rules.Target)}
	if r.rules.Policy == Information {
		c.score = p.Information
	}
	return c
}

// drawbacksOf returns those that hold under every policy.
func (r *ranker) drawbacksOf(index int) (drawbacks drawback) {
	if r.answered[r.pool.items[index]] {
		drawbacks |= repeat
	}
	if !isDescribed(r.asked[index]) {
		drawbacks |= undescribed
	}
	return drawbacks
}
