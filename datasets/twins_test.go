package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// drawn builds the histories that draw gives so many students, named by a prefix and their number.
func drawn(prefix string, students int, draw func(student int) []Answer) *Log {
	var rows []Answer
	for student := range students {
		for _, a := range draw(student) {
			a.Student = fmt.Sprint(prefix, student)
			rows = append(rows, a)
		}
	}
	return build(rows)
}

func TestTwinsAreFoundInAnyOrderAndInPart(t *testing.T) {
	history := func(student int) (answers []Answer) {
		random := rand.New(rand.NewPCG(uint64(student), 5))
		for _, item := range random.Perm(300)[:100] {
			answers = append(answers, Answer{Item: fmt.Sprint(item), Correct: random.IntN(3) > 0})
		}
		return answers
	}
	short := func(student int) []Answer { return history(student)[:15] }
	known := drawn("k", 200, func(student int) []Answer { return []func(int) []Answer{history, short}[student/5%2](student) })
	scored := drawn("s", 50, func(student int) []Answer {
		answers := history(student)
		switch student {
		case 0:
		case 1:
			slices.Reverse(answers)
		case 2:
			answers = answers[30:]
		case 3:
			answers[50].Correct = !answers[50].Correct
		case 5: // too short for its outcomes alone, but with the same items in the same order
			answers = short(student)
		default:
			answers = history(1000 + student)
		}
		return answers
	})
	want := []Twin{{"s0", "k0"}, {"s1", "k1"}, {"s2", "k2"}, {"s3", "k3"}, {"s5", "k5"}}
	if twins := Twins(known, scored, nil); !slices.Equal(twins, want) {
		t.Errorf("the twins are %v, want %v", twins, want)
	}
	if twins := Twins(known, known, nil); twins != nil {
		t.Errorf("students are their own twins: %v", twins)
	}
}

func TestHistoriesThatAgreeByChanceAreNoTwins(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 6))
		quiz := func(items int, chance func(ability float64, mastered, item int) float64) func(int) []Answer {
			return func(int) (answers []Answer) {
				ability, mastered := random.Float64(), random.IntN(32)
				for item := range items {
					answers = append(answers, Answer{Item: fmt.Sprint(item), Correct: random.Float64() < chance(ability, mastered, item)})
				}
				return answers
			}
		}
		for name, draw := range map[string]func(int) []Answer{
			"a short quiz":                 quiz(8, func(ability float64, _, _ int) float64 { return ability }),
			"an easy exam":                 quiz(60, func(ability float64, _, _ int) float64 { return 0.9 + ability/5 }),
			"five skills, mastered or not": quiz(50, func(_ float64, mastered, item int) float64 { return 0.05 + 0.9*float64(mastered>>(item%5)&1) }),
		} {
			random = rand.New(rand.NewPCG(seed, 6))
			if twins := Twins(drawn("k", 400, draw), drawn("s", 100, draw), nil); twins != nil {
				t.Errorf("%s, seed %d: %v", name, seed, twins)
			}
		}
	}
}
