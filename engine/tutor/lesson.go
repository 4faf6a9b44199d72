package tutor

import (
	"cmp"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// The Tutor policy counts in whole points, and reads mastery and chances in bands, so that no rank turns on a trifle.
const (
	band          = 0.05
	needPoints    = 5  // for each band of mastery that a skill lacks
	nextPoints    = 30 // for a skill that usually comes next: as much as for a mastery of 0.7
	mostWaiting   = 30 // it gains a point for each answer since the student last met a skill, so that nobody stays for ever
	targetPoints  = 6  // off for each whole band between the chance and the target
	spreadPoints  = 30 // off for each better recommendation in the same skill
	pointsPerUnit = 100

	fewAnswers   = 5 // in training; with fewer, an item's difficulty is not known
	recentSkills = 3 // that say what comes next
)

// standing is where a student is in one skill.
type standing struct {
	met, next bool
	mastery   float64
	after     int32 // of a next skill: the one that it usually follows, or datasets.None at the start
	picks     int   // better recommendations that have this skill
}

// lesson ranks by the Tutor policy, for one student at a time.
type lesson struct {
	*pool
	curriculum *engine.Curriculum
	skills     []standing
	met        []int32 // the latest first
	waiting    int     // answers since the student last met a skill
	nextPicks  int     // the next skills share their picks, so that they do not crowd the others out
	mastery    []float64
	queues     [][]choice // the best candidates of each set of skills, in order; or until they are predicted, a hope
	opening    []int      // sets
	indices    []int      // their candidates
}

func newLesson(p *pool, curriculum *engine.Curriculum) *lesson {
	skills := p.vocabulary.Skills.Len()
	return &lesson{pool: p, curriculum: curriculum, skills: make([]standing, skills), mastery: make([]float64, skills), queues: make([][]choice, len(p.alike))}
}

// assess fills in the student's standing in each skill.
func (l *lesson) assess(s subject) {
	clear(l.skills)
	l.met, l.waiting, l.nextPicks = s.course.met(), int(s.course.Waiting), 0
	for _, skill := range l.met {
		l.skills[skill].met = true
	}
	s.tracer.MasteryAt(l.met, s.at, l.mastery[:len(l.met)])
	found := false
	for i, skill := range l.met {
		if l.skills[skill].mastery = l.mastery[i]; i < recentSkills || !found {
			found = l.markNext(skill) || found
		}
	}
	if !found {
		l.markNext(datasets.None)
	}
}

// markNext marks the unmet skills that follow one at least half as often as its most frequent successor, and reports whether there are any.
func (l *lesson) markNext(skill int32) (found bool) {
	successors := l.curriculum.After(skill)
	for _, s := range successors {
		if to := &l.skills[s.To]; !to.met && s.Students >= successors[0].Students-s.Students {
			if found = true; !to.next {
				to.next, to.after = true, skill
			}
		}
	}
	return found
}

// answersTo returns the training answers of an item, and whether they were counted.
func (l *lesson) answersTo(item int32) (answers int32, counted bool) {
	if l.isNew(item) {
		return 0, true
	} else if l.curriculum.Answers == nil {
		return 0, false
	}
	return min(l.curriculum.Answers[item], hopeAnswers-1), true
}

func (l *lesson) points(s standing) int {
	switch {
	case s.met:
		return needPoints*int(math.Round((1-s.mastery)/band)) - spreadPoints*s.picks
	case s.next:
		return nextPoints + min(l.waiting, mostWaiting) - spreadPoints*l.nextPicks
	}
	return -spreadPoints * s.picks
}

// focus returns the skill that most calls for practice, and its points. Where items stand in for skills, none does.
func (l *lesson) focus(skills []int32) (focus int32, points int) {
	focus = datasets.None
	for i := 0; i < len(skills) && l.vocabulary.HasSkills; i++ {
		if own := l.points(l.skills[skills[i]]); i == 0 || own > points {
			focus, points = skills[i], own
		}
	}
	return focus, points
}

// isOffCourse reports a question without skills, or with one that the student has neither met nor is about to.
func (l *lesson) isOffCourse(q model.Question) bool {
	isStrange := func(skill int32) bool { return !l.skills[skill].met && !l.skills[skill].next }
	return l.vocabulary.HasSkills && (len(q.Skills) == 0 || slices.ContainsFunc(q.Skills, isStrange))
}

func compareForLesson(a, b choice) int {
	switch {
	case a.drawbacks != b.drawbacks:
		return cmp.Compare(a.drawbacks, b.drawbacks)
	case a.score != b.score:
		return cmp.Compare(b.score, a.score)
	case a.answers != b.answers:
		return cmp.Compare(b.answers, a.answers)
	}
	return a.index - b.index
}

// hopeAnswers marks a hope: a choice that stands for all candidates of a set of skills, and that none of them can beat.
const hopeAnswers = math.MaxInt32

// choose appends the best of all candidates one by one, since each lowers the claim of its skills.
// The candidates of a set of skills are predicted only once its hope leads, which for most sets is never.
func (l *lesson) choose(best []choice, s subject, count int, r *ranker) []choice {
	l.assess(s)
	for set, alike := range l.alike {
		hope := choice{index: alike[0], answers: hopeAnswers}
		if l.isOffCourse(l.questions[hope.index]) {
			hope.drawbacks = offCourse
		}
		l.queues[set] = append(l.queues[set][:0], hope)
	}
	for range count {
		from, pick := l.leader()
		for ; pick.answers == hopeAnswers; from, pick = l.leader() {
			l.open(s, count, r)
		}
		for _, skill := range l.questions[pick.index].Skills {
			if l.skills[skill].picks++; l.skills[skill].next {
				l.nextPicks++
			}
		}
		pick.score /= pointsPerUnit
		best, l.queues[from] = append(best, pick), slices.Delete(l.queues[from], 0, 1)
	}
	return best
}

// leader returns the best of the queues' first choices, with its points. If that is a hope, l.opening lists the sets with as good a one.
func (l *lesson) leader() (from int, best choice) {
	from = -1
	for set, queue := range l.queues {
		if len(queue) == 0 || from >= 0 && queue[0].drawbacks > best.drawbacks {
			continue
		}
		c, points := queue[0], 0
		c.focus, points = l.focus(l.questions[c.index].Skills)
		if c.score += float64(points); from < 0 || compareForLesson(c, best) < 0 {
			from, best, l.opening = set, c, l.opening[:0]
		}
		if c.answers == hopeAnswers && c.drawbacks == best.drawbacks && c.score == best.score {
			l.opening = append(l.opening, set)
		}
	}
	return from, best
}

// open replaces the hopes of l.opening by the best candidates of those sets.
func (l *lesson) open(s subject, count int, r *ranker) {
	l.indices = l.indices[:0]
	for _, set := range l.opening {
		l.indices = append(l.indices, l.alike[set]...)
	}
	r.predictSome(s, l.indices)
	for _, set := range l.opening {
		ofSet, queue := l.queues[set][0].drawbacks, shortlist{l.queues[set][:0], count, false, compareForLesson}
		for _, index := range l.alike[set] {
			c, counted := r.candidate(index), false
			if c.answers, counted = l.answersTo(l.items[index]); counted && c.answers < fewAnswers {
				c.drawbacks |= littleKnown
			}
			c.drawbacks, c.score = c.drawbacks|ofSet, -targetPoints*math.Floor(c.offTarget/band)
			queue.add(c)
		}
		l.queues[set] = queue.sorted()
	}
}
