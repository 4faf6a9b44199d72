package mastery

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

const unitCount, unitSkills = 3, 4

// inUnits returns a course of some units, in each of which a student has another ability. Skill k is in unit k / unitSkills.
// A student gives run answers to a unit at a time, each to so many of its skills.
func inUnits(run, skillsAsked int) model.Job {
	random := rand.New(rand.NewPCG(1, 0))
	var b datasets.Builder
	for skill := range unitCount * unitSkills {
		b.Add(datasets.Answer{Student: "first", Skills: []string{fmt.Sprint(skill)}})
	}
	for student := range 300 {
		ability := [unitCount]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		for range 60 / run {
			unit := random.IntN(unitCount)
			for range run {
				a := datasets.Answer{Student: fmt.Sprint(student), Correct: random.Float64() < model.Logistic(1.5*ability[unit])}
				for _, skill := range random.Perm(unitSkills)[:skillsAsked] {
					a.Skills = append(a.Skills, fmt.Sprint(unit*unitSkills+skill))
				}
				b.Add(a)
			}
		}
	}
	return model.Job{Train: b.Log(), Shape: model.Shape{Skills: unitCount * unitSkills}}
}

func TestAnAnswerMovesTheSkillsOfItsTopicMoreThanTheRest(t *testing.T) {
	for name, job := range map[string]model.Job{"asked in turn": inUnits(6, 1), "asked at once": inUnits(1, 3)} {
		m, err := Fit(t.Context(), job, nil)
		if err != nil {
			t.Fatal(err)
		}
		for skill, topic := range m.topics {
			for other := range skill {
				if (m.topics[other] == topic) != (other/unitSkills == skill/unitSkills) {
					t.Fatalf("%s: the topics are %v", name, m.topics)
				}
			}
		}
		s, nearAndFar := m.NewStudent(), []int32{1, unitSkills}
		var before, after [2]float64
		s.Mastery(nearAndFar, math.NaN(), before[:])
		s.Observe(model.Question{Item: datasets.None, Skills: []int32{0}, Time: math.NaN()}, true)
		s.Mastery(nearAndFar, math.NaN(), after[:])
		if near, far := after[0]-before[0], after[1]-before[1]; near < 1.4*far { // the two are about equal without topics
			t.Errorf("%s: a skill of the topic rose by %v, and another by %v", name, near, far)
		}
	}
}

func TestNewSkillsJoinTopicsThatStayAsTheyWere(t *testing.T) {
	job := inUnits(6, 1)
	known := []int32{0, 0, 0, 3, 4, 4, 4} // not what the log would give
	topics := findTopics(job.Train, job.Shape.Skills, known)
	if !slices.Equal(topics[:len(known)], known) || topics[7] != 4 || slices.Contains(topics[:8], topics[8]) {
		t.Errorf("the topics are %v", topics)
	}
}

func BenchmarkFit(b *testing.B) {
	job := inUnits(6, 1)
	for b.Loop() {
		if _, err := Fit(b.Context(), job, nil); err != nil {
			b.Fatal(err)
		}
	}
}
