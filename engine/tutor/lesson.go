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
	queues     [][]choice // the best candidates of each set of skills, in order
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
	return l.curriculum.Answers[item], true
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

// choose appends the best of all candidates one by one, since each lowers the claim of its skills.
func (l *lesson) choose(best []choice, s subject, count int, candidate func(index int) choice) []choice {
	l.assess(s)
	for set, alike := range l.alike {
		queue, isOffCourse := shortlist{l.queues[set][:0], count, false, compareForLesson}, l.isOffCourse(l.questions[alike[0]])
		for _, index := range alike {
			c, counted := candidate(index), false
			if c.answers, counted = l.answersTo(l.items[index]); counted && c.answers < fewAnswers {
				c.drawbacks |= littleKnown
			}
			if isOffCourse {
				c.drawbacks |= offCourse
			}
			c.score = -targetPoints * math.Floor(c.offTarget/band)
			queue.add(c)
		}
		l.queues[set] = queue.sorted()
	}
	for range count {
		from, pick := -1, choice{}
		for set, queue := range l.queues {
			if len(queue) == 0 {
				continue
			}
			c, points := queue[0], 0
			c.focus, points = l.focus(l.questions[c.index].Skills)
			if c.score += float64(points); from < 0 || compareForLesson(c, pick) < 0 {
				from, pick = set, c
			}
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
