package datasets

import (
	"iter"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// The relations in which a row can stand to an earlier row of its student.
const (
	// These two are certain to be one answer, in rows that were kept AsIs. Otherwise reading had cause to keep them apart.
	newSkill    = iota // the item and time of the row before, under another skill
	sameInstant        // the item and time of an earlier row, by a clock with seconds

	sameItem    // newSkill, where it is not certain
	nextCopy    // the ids of the row before, at the same time or an unknown one
	laterCopy   // the same, of a row further back
	delayedCopy // the ids of the row before, at another time
	rerun       // the rows of one time, or of a history without times, are their first half or third over again

	// These need a log with one kind of id, which may be that of a skill.
	sameTime // another id than the row before, at the same clock time
	twinIDs  // another id than the row before; a kind for each pair of ids
	sameID   // the id of the row before; a kind for each id

	relations
)

// echoKind is a group of echoes that are judged together.
type echoKind struct {
	relation int16
	// odd tells every second row of a run from the others. In a a a a, the third row may begin a new answer.
	odd           int16
	first, second int16 // ids
}

func (k echoKind) certain() bool { return k.relation == newSkill || k.relation == sameInstant }

// echo is a row that may repeat an earlier one. No row is part of two echoes of one kind, except as the earlier row of both.
type echo struct {
	echoKind
	row   int
	right int // how many of the two rows are right
}

// mostSkillIDs is the most ids that are taken for those of skills.
const mostSkillIDs = 2000

// hasOneKindOfID reports whether the log may name skills without items. A three-line file does not say that its ids are skills.
func (l *Log) hasOneKindOfID() bool { return l.Items.Len() == 0 || l.Skills.Len() == 0 }

// idName names an item of a log without skills, and else a set of skills.
func (l *Log) idName(id int16) string {
	if l.Skills.Len() == 0 {
		return l.Items.Name(int32(id))
	}
	return l.Skills.Join(l.Sets.Skills(int32(id)))
}

func (l *Log) hasFineClock() bool {
	var clock resolution
	for _, time := range l.Time {
		clock.add(time)
	}
	return clock.isFine()
}

func (l *Log) sameIDs(a, b int) bool {
	return l.Item[a] == l.Item[b] && l.Set[a] == l.Set[b] && (l.Item[a] != None || l.Set[a] != NoSkills)
}

// echoes yields every echo of a log, a row's certain one first. It looks at outcomes only to count them.
func echoes(log *Log, asIs bool) iter.Seq[echo] {
	return func(yield func(echo) bool) {
		f := echoFinder{Log: log, ids: log.Set, none: NoSkills, asIs: asIs, seconds: log.hasFineClock(), yield: yield}
		ids := log.Sets.Len()
		if log.Items.Len() > 0 {
			f.ids, f.none, ids = log.Item, None, log.Items.Len()
		}
		f.firstRow = slices.Repeat([]int{-1}, ids)
		for s := 0; s < len(log.Students) && !f.stopped; s++ {
			first, end := log.History(s)
			for from, to := first, first; from < end; from = to {
				for to < end && same(log.Time, from, to) {
					to++
				}
				if to > from+1 {
					f.atOneTime(from, to)
				}
			}
			if log.hasOneKindOfID() && ids <= mostSkillIDs {
				f.byIDs(first, end)
			}
			f.delayed(first, end)
		}
	}
}

type echoFinder struct {
	*Log
	ids           []int32 // by row: its item, or its set of skills in a log without items
	none          int32   // the id of a row without one
	asIs, seconds bool
	firstRow      []int                     // by id: its first row at the latest time at which it occurred
	skills        [MaxSkillsPerAnswer]int32 // scratch space

	yield   func(echo) bool
	stopped bool
}

func (f *echoFinder) add(kind echoKind, earlier, row int) {
	if f.inOneBundle(earlier, row) { // its prediction never saw the earlier outcome
		return
	}
	f.stopped = f.stopped || !f.yield(echo{kind, row, numeric.Bit(f.Correct[earlier]) + numeric.Bit(f.Correct[row])})
}

// atOneTime takes the rows of a student that have the same time, or none.
func (f *echoFinder) atOneTime(from, to int) {
	timed := f.Time != nil && !math.IsNaN(f.Time[from])
	skills, run, certain := f.skills[:0], 0, false
	for a := from; a < to; a++ {
		continued := a > from && len(skills) < MaxSkillsPerAnswer && f.continues(skills, a-1, a)
		if !continued {
			skills = skills[:0]
		}
		skills = append(skills, f.SkillsOf(a)...)
		if run++; a == from || !f.sameIDs(a-1, a) {
			run = 0
		}
		id := f.ids[a]
		if id == f.none {
			continue
		}
		if f.firstRow[id] < from {
			f.firstRow[id] = a
		}
		switch earlier := f.firstRow[id]; {
		case continued && f.asIs:
			f.add(echoKind{relation: newSkill}, a-1, a)
		case continued:
			f.add(echoKind{relation: sameItem, odd: int16((a - from) % 2)}, a-1, a)
		case earlier < a && f.asIs && timed && f.seconds && f.Item[a] != None:
			f.add(echoKind{relation: sameInstant}, earlier, a)
			certain = true
		case run > 0:
			f.add(echoKind{relation: nextCopy, odd: int16(run % 2)}, a-1, a)
		case earlier < a && f.sameIDs(earlier, a):
			f.add(echoKind{relation: laterCopy}, earlier, a)
		case a > from && timed && f.seconds && f.Items.Len() == 0:
			f.add(echoKind{relation: sameTime, odd: int16((a - from) % 2)}, a-1, a)
		}
	}
	for parts := 2; parts <= 3 && !certain; parts++ {
		if length := (to - from) / parts; length > 1 && (to-from)%parts == 0 && f.recurs(from, to, length) {
			for a := from + length; a < to; a++ {
				f.add(echoKind{relation: rerun, odd: int16(parts % 2)}, from+(a-from)%length, a)
			}
			return
		}
	}
}

// recurs reports whether the ids of some rows come again after so many.
func (f *echoFinder) recurs(from, to, length int) bool {
	for a := from + length; a < to; a++ {
		if !f.sameIDs(a-length, a) {
			return false
		}
	}
	return true
}

func (f *echoFinder) delayed(first, end int) {
	for a, run := first+1, 0; a < end && f.Time != nil; a++ {
		if run++; !f.sameIDs(a-1, a) {
			run = 0
		} else if !same(f.Time, a-1, a) {
			f.add(echoKind{relation: delayedCopy, odd: int16(run % 2)}, a-1, a)
		}
	}
}

// byIDs sorts the neighbouring rows of a history by their ids.
func (f *echoFinder) byIDs(first, end int) {
	var last echoKind
	for a, run := first+1, 0; a < end; a++ {
		low, high := min(f.ids[a-1], f.ids[a]), max(f.ids[a-1], f.ids[a])
		kind := echoKind{relation: twinIDs, first: int16(low), second: int16(high)}
		if run++; kind != last {
			last, run = kind, 1
		}
		switch {
		case low == f.none:
		case low == high:
			kind.relation, kind.odd = sameID, int16(run%2)
			f.add(kind, a-1, a)
		case run%2 == 1: // in a b a b, the step from b to a lies between two answers
			f.add(kind, a-1, a)
		}
	}
}
