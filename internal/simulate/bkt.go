package simulate

import "math/rand/v2"

// BKT simulates Bayesian knowledge tracing. Each student practises one random skill
// after another, Practice answers at a time. All counts must be positive.
type BKT struct {
	Students, Skills int
	Answers          int // of each student
	Practice         int
	Forgetting       bool
	Seed             uint64
}

// Simulate draws parameters, and a log with skills and no items.
func (b BKT) Simulate() Result {
	random := rand.New(rand.NewPCG(b.Seed, 1))
	skills, students := newTruth("skill", b.Skills, "prior", "learn", "forget", "guess", "slip"), newTruth("student", b.Students)
	for _, row := range skills.Rows {
		copy(row, []float64{between(random, 0.1, 0.6), between(random, 0.05, 0.35), 0, between(random, 0.1, 0.35), between(random, 0.03, 0.2)})
		if b.Forgetting {
			row[2] = between(random, 0.02, 0.12)
		}
	}
	log := newLog(students.IDs, b.Answers)
	sets := addSkills(log, skills.IDs)
	mastered, lastStudent := make([]bool, b.Skills), make([]int, b.Skills) // students count from 1 here
	for student, skill := 0, 0; student < b.Students; student++ {
		for step := range b.Answers {
			if step%b.Practice == 0 {
				skill = random.IntN(b.Skills)
			}
			row := skills.Rows[skill]
			if lastStudent[skill] != student+1 {
				mastered[skill], lastStudent[skill] = random.Float64() < row[0], student+1
			}
			right, change := row[3], row[1]
			if mastered[skill] {
				right, change = 1-row[4], row[2]
			}
			a := student*b.Answers + step
			log.Set[a], log.Correct[a] = sets[skill], random.Float64() < right
			mastered[skill] = mastered[skill] != (random.Float64() < change)
		}
	}
	return Result{log, skills, students}
}
