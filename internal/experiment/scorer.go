package experiment

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/internal/parallel"
)

// grouping sorts answers into groups, each of which gets a score.
type grouping struct {
	groups int
	of     func(answer int) int // or noGroup
	// withinFolds makes the AUC compare only answers that one fit predicted. Two fits differ a little
	// in level, and a fold that is easier than its training data gets the lower one. Pairs across folds
	// thus tend to be ranked wrongly, which weighs most in a group whose predictions vary little.
	withinFolds bool
}

const noGroup = -1

// Up to exactAnswers, each draw resamples students and counts the AUC anew. That costs answers times draws, so
// beyond it the students are first dealt at random into mostUnits, which are resampled in their place, and the AUC of a draw
// is its first-order expansion (DeLong et al. 1988). Dealing adds an error of 1/sqrt(2 x 2048), or 1.6%, to an interval's
// width, which is less than that of 1,000 draws.
const exactAnswers, mostUnits = 200_000, 2048

// scorer is all that scoring needs and that is the same for every model.
//
// A unit is what the bootstrap draws. A sample is the answers of one group, or of one group in one fold. An entry
// is those of one unit in one sample, and a cell is answers that share their entry in every grouping.
type scorer struct {
	correct   []bool
	cell      []int32 // by answer
	units     int
	exact     bool
	byStudent bool     // no student is in two folds
	layouts   []layout // by grouping
}

type layout struct {
	strata       int         // samples of a group
	sizes        []groupSize // by group
	entry        []int32     // by cell, or noGroup
	sample, unit []int32     // by entry
	starts       []int       // the entries of sample i are starts[i] to starts[i+1]-1
}

// groupSize counts a group's answers.
type groupSize struct {
	answers, right, students int
	squares                  float64 // of each student's answers
}

// scoredAnswers is what a scorer reads of each answer. Students are numbered from 0, in order.
type scoredAnswers struct {
	correct []bool
	student []int32
	fold    []int16
	folds   int
}

func newScorer(answers scoredAnswers, groupings []grouping, exact bool, seed uint64) *scorer {
	s := &scorer{correct: answers.correct, cell: make([]int32, len(answers.correct)), exact: exact, layouts: make([]layout, len(groupings))}
	unitOf := answers.units(exact, seed)
	s.units = int(slices.Max(unitOf)) + 1
	s.byStudent = true
	for a, student := range answers.student {
		s.cell[a] = unitOf[student]
		s.byStudent = s.byStudent && (a == 0 || student != answers.student[a-1] || answers.fold[a] == answers.fold[a-1])
	}
	sampleOf := func(i, a int) int {
		group := groupings[i].of(a)
		if group == noGroup || !groupings[i].withinFolds {
			return group
		}
		return group*answers.folds + int(answers.fold[a])
	}
	var examples []int32
	for i, g := range groupings {
		examples = s.divideCells(func(a int) int { return sampleOf(i, a) })
		if s.layouts[i] = (layout{strata: 1, sizes: answers.sizes(g)}); g.withinFolds {
			s.layouts[i].strata = answers.folds
		}
	}
	for i := range s.layouts {
		s.layouts[i].place(len(examples), func(cell int) (sample int, unit int32) {
			return sampleOf(i, int(examples[cell])), unitOf[answers.student[examples[cell]]]
		})
	}
	return s
}

// units returns each student's. Dealt students stay with others of their fold, which keeps the entries few.
func (answers scoredAnswers) units(exact bool, seed uint64) []int32 {
	students := int(answers.student[len(answers.student)-1]) + 1
	unitOf, foldOf := make([]int32, students), make([]int16, students)
	for a, student := range answers.student {
		unitOf[student], foldOf[student] = student, answers.fold[a]
	}
	if exact || students <= mostUnits {
		return unitOf
	}
	order := rand.New(rand.NewPCG(seed, ^uint64(0))).Perm(students)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(foldOf[a], foldOf[b]) })
	for place, student := range order {
		unitOf[student] = int32(int64(place) * mostUnits / int64(students))
	}
	return unitOf
}

func (answers scoredAnswers) sizes(g grouping) []groupSize {
	type history struct{ student, answers int32 }
	sizes, last := make([]groupSize, g.groups), make([]history, g.groups)
	for a, student := range answers.student {
		group := g.of(a)
		if group == noGroup {
			continue
		}
		size, own := &sizes[group], &last[group]
		if size.answers == 0 || own.student != student {
			*own, size.students = history{student, 0}, size.students+1
		}
		size.squares += float64(2*own.answers + 1) // from n squared to n+1 squared
		own.answers, size.answers, size.right = own.answers+1, size.answers+1, size.right+count(answers.correct[a])
	}
	return sizes
}

// divideCells parts the answers of a cell that are in different samples. It returns an answer of each cell.
func (s *scorer) divideCells(sampleOf func(answer int) int) (examples []int32) {
	type part struct{ cell, sample int32 }
	cells, last, cell := map[part]int32{}, part{-1, noGroup}, int32(0)
	for a := range s.cell {
		if own := (part{s.cell[a], int32(sampleOf(a))}); own != last {
			var known bool
			if cell, known = cells[own]; !known {
				cell, examples = int32(len(examples)), append(examples, int32(a))
				cells[own] = cell
			}
			last = own
		}
		s.cell[a] = cell
	}
	return examples
}

// place numbers the entries, by sample and then by unit.
func (l *layout) place(cells int, of func(cell int) (sample int, unit int32)) {
	type placed struct{ sample, unit, cell int32 }
	var all []placed
	for cell := range cells {
		if sample, unit := of(cell); sample != noGroup {
			all = append(all, placed{int32(sample), unit, int32(cell)})
		}
	}
	order := func(a, b placed) int { return cmp.Or(cmp.Compare(a.sample, b.sample), cmp.Compare(a.unit, b.unit)) }
	slices.SortFunc(all, order)
	l.entry, l.starts = slices.Repeat([]int32{noGroup}, cells), make([]int, len(l.sizes)*l.strata+1)
	for i, p := range all {
		if i == 0 || order(all[i-1], p) != 0 {
			l.sample, l.unit = append(l.sample, p.sample), append(l.unit, p.unit)
			l.starts[p.sample+1]++
		}
		l.entry[p.cell] = int32(len(l.unit) - 1)
	}
	parallel.Accumulate(l.starts)
}
