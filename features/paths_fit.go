package features

import (
	"context"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// walker finds the keys of a log's answers.
type walker struct {
	log   *datasets.Log
	tried []visits // by item+1: the attempts of the student who tried it last
}

type visits struct{ student, count int32 } // the student is counted from 1

// mostWalkers bounds the threads that walk, since each takes memory for every item.
const mostWalkers = 16

func newWalker(log *datasets.Log, items int) walker { return walker{log, make([]visits, items+1)} }

// walk calls do for each answer of a student, in order.
func (w *walker) walk(student int, do func(answer int, k *keys)) {
	var r route
	var k keys
	first, end := w.log.History(student)
	for a := first; a < end; a++ {
		item, skills := w.log.Item[a], hashOfSkills(w.log.SkillsOf(a))
		tried := &w.tried[item+1]
		if tried.student != int32(student+1) {
			*tried = visits{student: int32(student + 1)}
		}
		r.keys(item, int(tried.count), skills, &k)
		do(a, &k)
		r.add(item, skills, w.log.Correct[a])
		tried.count++
	}
}

// pathFit is the fit of one set, on all students except those of one fold.
type pathFit struct {
	set        *Set
	exceptFold int
}

// fitPaths adds the scored answers to the Paths of some sets, which all start from the same. Residuals are against each set's own Easiness.
// Looking the keys up takes longest, so that is done once for all sets, a block of answers at a time.
func fitPaths(fits []pathFit, answers datasets.Holdout, workers int) {
	const blockAnswers = 1 << 16
	log, items := answers.Log, len(fits[0].set.Easiness.Items)
	table := fits[0].set.Paths.widened(answers, items, workers)
	for _, f := range fits {
		f.set.Paths = &Paths{slices.Clone(table.slots), table.homes}
	}
	walkers := parallel.NewPool[walker](min(workers, mostWalkers))
	var block []places
	takers := make([]takers, len(table.slots))
	for _, span := range parallel.Cut(log.Starts, blockAnswers) {
		block = table.findAll(block, log, span, items, walkers)
		addTakers(takers, answers, span, block)
		parallel.Do(workers, len(fits), func(n int) {
			for s := span.First; s < span.End; s++ {
				if s%folds != fits[n].exceptFold {
					fits[n].set.addToPaths(answers, s, block[log.Starts[s]-log.Starts[span.First]:])
				}
			}
		})
	}
	// A fold must not know a path that only its own students made common enough, or training would see more paths than prediction does.
	for _, f := range fits {
		for i, before := range table.slots {
			if before.Key == noKey || before.Weight == 0 && takers[i].outside(f.exceptFold) < fewestTakers {
				f.set.Paths.slots[i] = before
			}
		}
	}
}

// findAll returns the slots of each answer of some students, in the memory of spare.
func (p *Paths) findAll(spare []places, log *datasets.Log, students parallel.Span, items int, walkers parallel.Pool[walker]) []places {
	const grain = 1 << 11 // answers
	starts := log.Starts[students.First : students.End+1]
	answers := starts[len(starts)-1] - starts[0]
	found := slices.Grow(spare[:0], answers)[:answers]
	_ = walkers.Each(context.Background(), parallel.Cut(starts, grain), func(n int, w *walker) { // that context never ends
		if w.log == nil {
			*w = newWalker(log, items)
		}
		w.walk(students.First+n, func(a int, k *keys) { found[a-starts[0]] = p.find(k) })
	})
	return found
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

// addTakers adds the scored answers of some students, given the slots of each.
func addTakers(bySlot []takers, answers datasets.Holdout, students parallel.Span, byAnswer []places) {
	starts := answers.Log.Starts
	for s := students.First; s < students.End; s++ {
		for a := starts[s]; a < starts[s+1]; a++ {
			if answers.Scores(a) {
				for _, place := range &byAnswer[a-starts[students.First]] {
					bySlot[place].add(s)
				}
			}
		}
	}
}

func (t *takers) outside(fold int) uint8 { return t.all - t.byFold[fold] }

// addToPaths adds the answers of a student, given the slots of each.
func (s *Set) addToPaths(answers datasets.Holdout, student int, byAnswer []places) {
	var all stretch
	var before surprises
	log, e, slots := answers.Log, s.Easiness, s.Paths.slots
	first, end := log.History(student)
	for a := first; a < end; a++ {
		easiness := e.ofSkills(log.SkillsOf(a)) + e.ofItem(log.Item[a]).Logit
		own := surpriseOf(log.Correct[a], easiness+all.strength(prior))
		if at := &byAnswer[a-first]; answers.Scores(a) {
			for _, place := range at[:pathKinds] {
				slots[place].Residual += own.Residual
				slots[place].Weight += own.Weight
			}
			for i, place := range at[pathKinds:] {
				slots[place].Residual += own.Residual * before[i].Residual
				slots[place].Weight += own.Weight * before[i].Weight
			}
		}
		chance := numeric.Logistic(easiness)
		all.add(float32(numeric.Bit(log.Correct[a]))-chance, chance)
		before.add(own)
	}
}

// surprise is the residual of an answer against a logit that allows for the student's strength so far, and the variance of that.
type surprise struct{ Residual, Weight float32 }

func surpriseOf(correct bool, logit float32) surprise {
	chance := numeric.Logistic(logit)
	return surprise{float32(numeric.Bit(correct)) - chance, chance * (1 - chance)}
}

// surprises has those of the last answers, the latest first.
type surprises [reach]surprise

func (s *surprises) add(latest surprise) {
	copy(s[1:], s[:])
	s[0] = latest
}
