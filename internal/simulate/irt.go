package simulate

import (
	"math"
	"math/rand/v2"
)

// IRT simulates item response theory, with standard normal abilities. All counts must be positive.
type IRT struct {
	Students, Items int
	// Answers is those of each student: to all items in order if it equals Items, else to random ones.
	Answers    int
	Parameters int // of an item: 1 for Rasch, up to 4
	// Dims is the independent abilities. Above 1, each item tests one of them, which is its skill.
	Dims  int
	Drift float64 // the standard deviation of a step of ability after each answer
	Seed  uint64
}

// Simulate draws parameters and a log. The true abilities are those at the first answer.
func (m IRT) Simulate() Result {
	random := rand.New(rand.NewPCG(m.Seed, 2))
	items, students := m.drawItems(random), newTruth("student", m.Students, numbered("ability", m.Dims)...)
	log, sets := newLog(students.IDs, m.Answers), make([]int32, 1)
	for _, name := range items.IDs {
		log.Items.Add(name)
	}
	if m.Dims > 1 {
		sets = addSkills(log, newTruth("skill", m.Dims).IDs)
	}
	ability := make([]float64, m.Dims)
	for student, first := range students.Rows {
		for axis := range first {
			first[axis] = random.NormFloat64()
		}
		copy(ability, first)
		for step := range m.Answers {
			item, a := step, student*m.Answers+step
			if m.Answers != m.Items {
				item = random.IntN(m.Items)
			}
			x, axis := items.Rows[item], item%m.Dims
			right := x[2] + (1-x[2]-x[3])/(1+math.Exp(x[0]*(x[1]-ability[axis])))
			log.Item[a], log.Set[a], log.Correct[a] = int32(item), sets[axis], random.Float64() < right
			for axis := 0; m.Drift > 0 && axis < m.Dims; axis++ {
				ability[axis] += m.Drift * random.NormFloat64()
			}
		}
	}
	return Result{log, items, students}
}

func (m IRT) drawItems(random *rand.Rand) Truth {
	items := newTruth("item", m.Items, "discrimination", "difficulty", "guess", "slip", "dimension")
	for i, row := range items.Rows {
		copy(row, []float64{1, random.NormFloat64(), 0, 0, float64(i%m.Dims + 1)})
		if m.Parameters >= 2 {
			row[0] = math.Exp(0.2 + 0.3*random.NormFloat64())
		}
		if m.Parameters >= 3 {
			row[2] = between(random, 0.05, 0.3)
		}
		if m.Parameters >= 4 {
			row[3] = between(random, 0.02, 0.12)
		}
	}
	return items
}
