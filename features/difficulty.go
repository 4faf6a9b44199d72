package features

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

const (
	// LevelCount is the number of difficulty levels.
	LevelCount = 10
	// middleLevel is the level of an item that fewer than fewestStudents tried.
	middleLevel, fewestStudents = 5, 4
)

// Difficulty counts first attempts at each item and at each skill.
type Difficulty struct {
	Items, Skills []Attempts
	all           wideAttempts // at skills
}

// Attempts is the number of students who tried something, and of those whose first attempt was wrong.
type Attempts struct {
	Students, Wrong int32
}

type wideAttempts struct {
	students, wrong int64
}

func (w *wideAttempts) add(a Attempts) {
	w.students, w.wrong = w.students+int64(a.Students), w.wrong+int64(a.Wrong)
}

// NewDifficulty takes the counts so far.
func NewDifficulty(items, skills []Attempts) *Difficulty {
	d := &Difficulty{Items: items, Skills: skills}
	for _, skill := range skills {
		d.all.add(skill)
	}
	return d
}

func (d *Difficulty) grown(items, skills int) *Difficulty {
	return NewDifficulty(numeric.Padded(d.Items, items), numeric.Padded(d.Skills, skills))
}

// counted returns d with students first, first+stride, ... of a log added, or with a sign of -1 taken away.
func (d *Difficulty) counted(answers datasets.Holdout, first, stride int, sign int32) *Difficulty {
	log, items, skills := answers.Log, newCounter(d.Items, sign), newCounter(d.Skills, sign)
	for s := first; s < len(log.Students); s += stride {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			if item := log.Item[a]; item != datasets.None {
				items.count(item, s, log.Correct[a], answers.Scores(a))
			}
			for _, skill := range log.SkillsOf(a) {
				skills.count(skill, s, log.Correct[a], answers.Scores(a))
			}
		}
	}
	return NewDifficulty(items.attempts, skills.attempts)
}

type counter struct {
	attempts []Attempts
	lastBy   []int32 // the last student counted, from 1
	sign     int32
}

func newCounter(before []Attempts, sign int32) counter {
	return counter{numeric.Padded(before, 0), make([]int32, len(before)), sign}
}

// count counts only a student's first attempt, if that is scored.
func (c *counter) count(id int32, student int, correct, scored bool) {
	if c.lastBy[id] == int32(student+1) {
		return
	}
	if c.lastBy[id] = int32(student + 1); !scored {
		return
	}
	if c.attempts[id].Students += c.sign; !correct {
		c.attempts[id].Wrong += c.sign
	}
}

// Level is floor(10 x the share of wrong first attempts), at most 9 (equations 8 and 9).
// The attempts are those at the item; without one, those at the skills; without any, those at all skills.
func (d *Difficulty) Level(q Question) uint8 { return d.level(q.Item, q.Skills) }

func (d *Difficulty) level(item int32, skills []int32) uint8 {
	var w wideAttempts
	switch {
	case item != datasets.None:
		w.add(d.Items[item])
	case len(skills) == 0:
		w = d.all
	default:
		for _, skill := range skills {
			w.add(d.Skills[skill])
		}
	}
	if w.students < fewestStudents {
		return middleLevel
	}
	return uint8(max(0, min(LevelCount*w.wrong/w.students, LevelCount-1)))
}
