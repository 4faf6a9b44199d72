package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// standing is one student's mastery of a skill that the student has met.
type standing struct {
	student   string
	skill     int32
	answers   int
	idleDays  float64 // since the last of them; NaN without clock times
	practised float64 // mastery right after that answer
	mastery   float64
	later     float64 // after laterDays without an answer
}

const laterDays, secondsPerDay = 30, 86400

// class is the standings of the report's students, or of an even sample of them.
type class struct {
	students [][]standing
	skills   [][]standing // the same by skill, those that most students have met first
	of       int          // the students that it was drawn from
}

func (r *runReport) readClass(ctx context.Context) (*class, error) {
	const fewestStudents, mostStudents, enoughAnswers = 100, 2000, 300_000
	at := datasets.Seconds(r.at)
	log := r.log.Until(at)
	var students []int
	for s := range log.Students {
		if first, end := log.History(s); first < end {
			students = append(students, s)
		}
	}
	c, bySkill, tracer := &class{of: len(students)}, map[int32][]standing{}, r.model.NewStudent()
	for _, s := range spread(students, min(max(len(students)*enoughAnswers/max(log.Len(), 1), fewestStudents), mostStudents)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		standings := standingsOf(tracer, log, s, at)
		for _, k := range standings {
			bySkill[k.skill] = append(bySkill[k.skill], k)
		}
		if standings != nil {
			c.students = append(c.students, standings)
		}
	}
	c.skills = slices.SortedFunc(maps.Values(bySkill), func(a, b []standing) int {
		return cmp.Or(len(b)-len(a), int(a[0].skill-b[0].skill))
	})
	return c, nil
}

// standingsOf reads a student as of a time, or for NaN as of the last answer.
func standingsOf(tracer model.Student, log *datasets.Log, student int, at float64) (standings []standing) {
	first, end := log.History(student)
	last, answers := map[int32]int{}, map[int32]int{}
	for a := first; a < end; a++ {
		for _, skill := range log.SkillsOf(a) {
			last[skill], answers[skill] = a, answers[skill]+1
		}
	}
	read := func(skill int32, at float64) float64 {
		var mastery [1]float64
		tracer.MasteryAt([]int32{skill}, at, mastery[:])
		return mastery[0]
	}
	tracer.Reset()
	var times []float64
	for _, skill := range slices.SortedFunc(maps.Keys(last), func(a, b int32) int { return cmp.Or(last[a]-last[b], int(a-b)) }) {
		tracer.Replay(log, first, last[skill]+1)
		first, times = last[skill]+1, append(times, tracer.LastTime())
		standings = append(standings, standing{student: log.Students[student], skill: skill, answers: answers[skill], practised: read(skill, math.NaN())})
	}
	if tracer.Replay(log, first, end); math.IsNaN(at) {
		at = tracer.LastTime()
	}
	for i := range standings {
		k := &standings[i]
		k.idleDays, k.mastery, k.later = (at-times[i])/secondsPerDay, read(k.skill, at), read(k.skill, at+laterDays*secondsPerDay)
	}
	return standings
}

func masteryOf(k standing) float64 { return k.mastery }

func meanOf(standings []standing, value func(standing) float64) (mean float64) {
	for _, k := range standings {
		mean += value(k) / float64(len(standings))
	}
	return mean
}

// medianOf leaves out NaN, unless there is nothing else.
func medianOf(standings []standing, value func(standing) float64) float64 {
	var values []float64
	for _, k := range standings {
		if x := value(k); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	if values == nil {
		return math.NaN()
	}
	slices.Sort(values)
	return quantile(values, 0.5)
}
