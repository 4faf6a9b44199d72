// Package simulate draws logs from models whose true parameters are known.
package simulate

import (
	"math/rand/v2"
	"strconv"

	"github.com/knowtrace/knowtrace/datasets"
)

// Truth is true values, with a row for each item, skill or student.
type Truth struct {
	Of      string // "item", "skill" or "student"
	IDs     []string
	Columns []string
	Rows    [][]float64
}

func newTruth(of string, rows int, columns ...string) Truth {
	t := Truth{Of: of, IDs: make([]string, rows), Columns: columns, Rows: make([][]float64, rows)}
	for row := range rows {
		t.IDs[row], t.Rows[row] = strconv.Itoa(row+1), make([]float64, len(columns))
	}
	return t
}

// Result is a log and what it was drawn from. Ids are numbers from 1.
type Result struct {
	Log        *datasets.Log
	Parameters Truth // in the columns of the params command
	Students   Truth // without columns where students do not differ
}

// newLog returns a log in which every student gave so many wrong answers, without item or skill.
func newLog(students []string, answers int) *datasets.Log {
	n := len(students) * answers
	log := &datasets.Log{
		Students: students, Starts: make([]int, len(students)+1), Items: &datasets.IDs{}, Skills: &datasets.IDs{}, Sets: &datasets.SkillSets{},
		Item: make([]int32, n), Set: make([]int32, n), Correct: make([]bool, n),
	}
	for s := range log.Starts {
		log.Starts[s] = s * answers
	}
	for a := range log.Item {
		log.Item[a] = datasets.None
	}
	return log
}

// addSkills adds skills to a log, and returns the set of each one alone.
func addSkills(log *datasets.Log, names []string) []int32 {
	sets := make([]int32, len(names))
	for i, name := range names {
		sets[i] = log.Sets.Add([]int32{log.Skills.Add(name)})
	}
	return sets
}

func between(random *rand.Rand, least, most float64) float64 {
	return least + (most-least)*random.Float64()
}

// Synthetic draws Synthetic-5. A student's true abilities are those at the first answer in each concept.
func Synthetic(s datasets.Synthetic) Result {
	log, truth := s.Simulate()
	items, concepts := newTruth("item", len(truth.Concept), "concept", "difficulty"), 0
	for i, concept := range truth.Concept {
		items.Rows[i], concepts = []float64{float64(concept + 1), truth.Difficulty[i]}, max(concepts, concept+1)
	}
	students := newTruth("student", len(log.Students), numbered("ability", concepts)...)
	for student, abilities := range students.Rows {
		for a := log.Starts[student+1] - 1; a >= log.Starts[student]; a-- {
			abilities[truth.Concept[log.Item[a]]] = truth.Ability[a]
		}
	}
	return Result{log, items, students}
}

func numbered(name string, n int) []string {
	if n == 1 {
		return []string{name}
	}
	names := make([]string, n)
	for i := range names {
		names[i] = name + "_" + strconv.Itoa(i+1)
	}
	return names
}
