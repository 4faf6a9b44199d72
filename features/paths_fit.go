package features

import (
	"context"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/pages"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// walker finds the keys of a log's answers.
type walker struct {
	datasets.Holdout
	tried []visits // by item+1: the attempts of the student who tried it last
}

type visits struct{ student, count int32 } // the student is counted from 1

// mostWalkers bounds the threads that walk, since each takes memory for every item.
const mostWalkers = 16

func newWalker(answers datasets.Holdout, items int) walker {
	return walker{answers, make([]visits, items+1)}
}

// walk calls do for each scored answer of a student, in order.
func (w *walker) walk(student int, do func(answer int, k *keys)) {
	var r route
	var k keys
	first, end := w.Log.History(student)
	for a := first; a < end; a++ {
		item, skills := w.Log.Item[a], hashOfSkills(w.Log.SkillsOf(a))
		tried := &w.tried[item+1]
		if tried.student != int32(student+1) {
			*tried = visits{student: int32(student + 1)}
		}
		if w.Scores(a) {
			r.keys(item, int(tried.count), skills, &k)
			do(a, &k)
		}
		r.add(item, skills, w.Log.Correct[a])
		tried.count++
	}
}

// pathFit is the fit of one set, on all students except those of one fold.
type pathFit struct {
	set        *Set
	exceptFold int
}

// fitPaths adds the scored answers to the Paths of some sets, which all start from the same. Residuals are against each set's own Easiness.
// Looking the keys up is done once for all sets, a block of answers at a time.
func fitPaths(fits []pathFit, answers datasets.Holdout, workers int) {
	const tourAnswers, blockTours = 1 << 11, 32
	log, items := answers.Log, len(fits[0].set.Easiness.Items)
	table := fits[0].set.Paths.widened(answers, items, workers)
	parallel.Do(workers, len(fits), func(n int) {
		fits[n].set.Paths = &Paths{append(pages.Make[Path](len(table.slots))[:0], table.slots...), table.homes}
	})
	walkers, takers := parallel.NewPool[walker](min(workers, mostWalkers)), pages.Make[takers](len(table.slots))
	var tours [blockTours]tour
	for block := range slices.Chunk(parallel.Cut(log.Starts, tourAnswers), blockTours) {
		_ = walkers.Run(context.Background(), len(block), func(n int, w *walker) { // that context never ends
			if w.Log == nil {
				*w = newWalker(answers, items)
			}
			tours[n].find(table, w, block[n])
		})
		parallel.Do(workers, len(fits)+1, func(n int) {
			var own []surprise
			for _, t := range tours[:len(block)] {
				if n == len(fits) {
					t.addTakers(takers, log)
				} else {
					own = fits[n].surprises(own[:0], log, t.students)
					t.addTo(fits[n].set.Paths, own)
				}
			}
		})
	}
	// A fold must not know a path that only its own students made common enough, or training would see more paths than prediction does.
	parallel.Do(workers, len(fits), func(n int) {
		slots := fits[n].set.Paths.slots
		for i, before := range table.slots {
			if takers[i].outside(fits[n].exceptFold) < fewestTakers && before.Weight == 0 {
				slots[i] = before
			}
		}
	})
}

// tour is where the scored answers of some students meet the table.
type tour struct {
	students parallel.Span
	hits     []hit
}

// hit is an answer on a path or a link. Answers are counted from 1 within the tour, and a path has the partner 0.
type hit struct{ slot, answer, partner int32 }

func (t *tour) find(table *Paths, w *walker, students parallel.Span) {
	first, hits, absent := w.Log.Starts[students.First], t.hits[:0], int32(len(table.slots)-1)
	hits = slices.Grow(hits, (w.Log.Starts[students.End]-first)*len(keys{}))
	for student := students.First; student < students.End; student++ {
		w.walk(student, func(a int, k *keys) {
			own, n := int32(a-first+1), len(hits)
			hits = hits[:n+len(k)]
			for i, slot := range table.find(k) { // without a branch, since half are absent
				hits[n] = hit{slot, own, (own - int32(i-pathKinds+1)) * int32(numeric.Bit(i >= pathKinds))}
				n += numeric.Bit(slot != absent)
			}
			hits = hits[:n]
		})
	}
	t.students, t.hits = students, hits
}

// surprises appends the factor that a path has for a partner, and then the surprise of each answer. Those of the fold that is left out are 0.
func (f pathFit) surprises(list []surprise, log *datasets.Log, students parallel.Span) []surprise {
	e := f.set.Easiness
	list = append(list, surprise{1, 1})
	for student := students.First; student < students.End; student++ {
		first, end := log.History(student)
		if student%folds == f.exceptFold {
			list = append(list, make([]surprise, end-first)...)
			continue
		}
		var all stretch
		for a := first; a < end; a++ {
			easiness := e.ofSkills(log.SkillsOf(a)) + e.ofItem(log.Item[a]).Logit
			list = append(list, surpriseOf(log.Correct[a], easiness+all.strength(prior)))
			chance := numeric.Logistic(easiness)
			all.add(float32(numeric.Bit(log.Correct[a]))-chance, chance)
		}
	}
	return list
}

func (t *tour) addTo(p *Paths, byAnswer []surprise) {
	for _, h := range t.hits {
		path, own, partner := &p.slots[h.slot], byAnswer[h.answer], byAnswer[h.partner]
		path.Residual += own.Residual * partner.Residual
		path.Weight += own.Weight * partner.Weight
	}
}

// takers counts the students who took a path, by fold and up to fewestTakers in each.
type takers struct {
	last   int32 // from 1
	all    uint8
	byFold [folds + 1]uint8 // the last stays 0, for the set that leaves no fold out
}

func (t *takers) add(student int) {
	if own := &t.byFold[student%folds]; t.last != int32(student+1) && *own < fewestTakers {
		t.last, t.all, *own = int32(student+1), t.all+1, *own+1
	}
}

func (t *tour) addTakers(bySlot []takers, log *datasets.Log) {
	student, first := t.students.First, log.Starts[t.students.First]
	for _, h := range t.hits {
		for first+int(h.answer) > log.Starts[student+1] {
			student++
		}
		bySlot[h.slot].add(student)
	}
}

func (t *takers) outside(fold int) uint8 { return t.all - t.byFold[fold] }

// surprise is the residual of an answer against a logit that allows for the student's strength so far, and the variance of that.
type surprise struct{ Residual, Weight float32 }

func surpriseOf(correct bool, logit float32) surprise {
	chance := numeric.Logistic(logit)
	return surprise{float32(numeric.Bit(correct)) - chance, chance * (1 - chance)}
}
