package features

import (
	"cmp"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
	"github.com/knowtrace/knowtrace/internal/state"
)

// These bound the memory of a search for paths, and of its result.
const (
	searchedAnswers = 1 << 20
	mostPaths       = 1 << 18
)

// walker finds the keys of a log's answers.
type walker struct {
	log   *datasets.Log
	tried []visits // by item+1: the attempts of the student who tried it last
}

type visits struct{ student, count int32 } // the student is counted from 1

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

// widened adds the paths that two students or more have taken, the most taken first, as far as there is room.
// The others are most of all paths and tell little, and they would spell out one student's history.
func (p *Paths) widened(answers datasets.Holdout, items int) *Paths {
	const fewestStudents = 2
	p = cmp.Or(p, noPaths)
	var taken state.Map[visits] // by key: the last student who took it, and how many did
	var fresh []int32
	w := walker{answers.Log, make([]visits, items+1)}
	every := 1 + answers.Log.Len()/searchedAnswers
	repeated := findRepeated(answers.Log, items, every)
	for student := 0; student < len(answers.Log.Students); student += every {
		w.walk(student, func(a int, k *keys) {
			if !answers.Scores(a) {
				return
			}
			for i, place := range p.find(k) {
				if k[i] == noKey || p.slots[place].Key == k[i] || !repeated.mayHold(k[i]) {
					continue
				}
				if v := taken.Edit(k[i]); v.student != int32(student+1) {
					if *v = (visits{int32(student + 1), v.count + 1}); v.count == fewestStudents {
						fresh = append(fresh, k[i])
					}
				}
			}
		})
	}
	list := p.List()
	if room := max(mostPaths-len(list), 0); len(fresh) > room {
		slices.SortStableFunc(fresh, func(a, b int32) int { return cmp.Compare(taken.Get(b).count, taken.Get(a).count) })
		fresh = fresh[:room]
	}
	for _, key := range fresh {
		list = append(list, Path{Key: key})
	}
	slices.SortFunc(list, func(a, b Path) int { return cmp.Compare(a.Key, b.Key) })
	return layOut(list)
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
	table := fits[0].set.Paths.widened(answers, items)
	for _, f := range fits {
		f.set.Paths = &Paths{slices.Clone(table.slots), table.homes}
	}
	w := walker{log, make([]visits, items+1)}
	var block []places
	for student := 0; student < len(log.Students); {
		first := student
		for block = block[:0]; student < len(log.Students) && len(block) < blockAnswers; student++ {
			w.walk(student, func(_ int, k *keys) { block = append(block, table.find(k)) })
		}
		parallel.Do(workers, len(fits), func(n int) {
			for s := first; s < student; s++ {
				if s%folds != fits[n].exceptFold {
					fits[n].set.addToPaths(answers, s, block[log.Starts[s]-log.Starts[first]:])
				}
			}
		})
	}
	for _, f := range fits {
		f.set.Paths.slots[len(table.slots)-1] = Path{Key: noKey}
	}
}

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
