package mastery

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/state"
)

const skillCount = 5

// arbitrary returns a model with random weights of some spread, and one random history.
func arbitrary(seed uint64, spread float64, answers int) (*Model, *datasets.Log) {
	random := rand.New(rand.NewPCG(seed, 0))
	var b datasets.Builder
	for clock := time.Unix(1e9, 0); answers > 0; answers-- {
		clock = clock.Add(time.Duration(math.Exp(15*random.Float64())) * time.Second)
		a := datasets.Answer{Student: "ann", Item: fmt.Sprint(random.IntN(9)), Time: clock, Correct: random.IntN(3) > 0}
		for range random.IntN(4) {
			a.Skills = append(a.Skills, fmt.Sprint(random.IntN(skillCount)))
		}
		b.Add(a)
	}
	log := b.Log()
	m := &Model{easiness: easiness{}.with(log, model.Shape{Items: 9, Skills: skillCount}), weights: make([]float64, ofSkill(skillCount, 0)), fades: true}
	for range skillCount {
		m.topics = append(m.topics, random.Int32N(3))
	}
	for i := range m.weights {
		m.weights[i] = spread * random.NormFloat64()
	}
	return m, log
}

func TestTheGuaranteesHoldForAnyWeights(t *testing.T) {
	const rounding = 1e-12
	skills := []int32{0, 1, 2, 3, 4}
	for seed := range uint64(60) {
		m, log := arbitrary(seed, float64(seed)/10, 300)
		s := m.NewStudent()
		var last, before, after [skillCount]float64
		for a := range log.Len() {
			q := questionAt(log, a)
			s.Mastery(skills, math.NaN(), last[:])
			s.Mastery(skills, q.Time, before[:])
			s.Observe(q, log.Correct[a])
			s.Mastery(skills, q.Time, after[:])
			move := func(skill int32) float64 {
				return (2*float64(numeric.Bit(log.Correct[a])) - 1) * (after[skill] - before[skill])
			}
			for _, skill := range skills {
				outdoes := !slices.Contains(q.Skills, skill) && slices.ContainsFunc(q.Skills, func(asked int32) bool { return move(skill) > move(asked)+rounding })
				if outdoes || !(move(skill) >= 0 && before[skill] <= last[skill]) {
					t.Fatalf("seed %d, answer %d to %v, right %v: %v, then %v, then %v", seed, a, q.Skills, log.Correct[a], last, before, after)
				}
			}
		}
		r := state.NewReader(s.Append(nil))
		if m.ReadStudent(r); r.End() != nil {
			t.Fatalf("seed %d: the state is refused: %v", seed, r.End())
		}
	}
}

func TestARestoredStudentTriesAndUndoesAnswersAsTheOriginalGoesOn(t *testing.T) {
	m, log := arbitrary(2, 0.5, 100)
	all := func(s *Student) (mastery [skillCount]float64) {
		s.Mastery([]int32{0, 1, 2, 3, 4}, math.NaN(), mastery[:])
		return mastery
	}
	s := m.NewStudent()
	for a := range log.Len() {
		q, restored := questionAt(log, a), m.ReadStudent(state.NewReader(s.Append(nil)))
		var foretold [skillCount]float64
		restored.MasteryAfter(q, log.Correct[a], foretold[:])
		restored.Observe(q, !log.Correct[a])
		restored.Undo(q, s)
		restored.Observe(q, log.Correct[a])
		s.Observe(q, log.Correct[a])
		want := all(s)
		if got := all(restored); got != want {
			t.Fatalf("answer %d: %v, want %v", a, got, want)
		}
		for i, skill := range q.Skills {
			if foretold[i] != want[skill] {
				t.Fatalf("answer %d, skill %d: %v was foretold, and %v came", a, skill, foretold[i], want[skill])
			}
		}
	}
}

func TestTheGradientIsThatOfTheLoss(t *testing.T) {
	m, log := arbitrary(1, 0.3, 60)
	f := newFitter(m, &Model{}, datasets.Holdout{Log: log})
	f.follow(0)
	loss := func() (sum float64) {
		s := m.NewStudent()
		for a := range log.Len() {
			q := questionAt(log, a)
			s.look(&q)
			count, mean := float64(len(q.Skills)), 0.0
			for _, k := range s.asked {
				mean += k.faded.x / count
			}
			for _, k := range s.asked {
				importance, z := 1.0, k.faded.x+jointShare*(mean-k.faded.x)+k.offset.x
				if k.Answers == 0 {
					importance = firstImportance
				} else if q.Time-k.Time < hour {
					importance, z = sameSessionImportance, z+m.weights[warmUp]
				}
				sum -= importance / math.Sqrt(count) * math.Log(math.Abs(1-float64(numeric.Bit(log.Correct[a]))-model.Logistic(z)))
			}
			s.Observe(q, log.Correct[a])
		}
		return sum
	}
	const h = 1e-5
	for i, w := range m.weights {
		m.weights[i] = w + h
		above := loss()
		m.weights[i] = w - h
		want := (above - loss()) / (2 * h)
		if m.weights[i] = w; !(math.Abs(f.gradient[i+1]-want) < 1e-4) {
			t.Errorf("weight %d has a gradient of %v, want %v", i, f.gradient[i+1], want)
		}
	}
}

func TestAStudentWhoKeepsLittleIsNotOverratedOnReturn(t *testing.T) {
	const sessions, onReturn, inSession = 2000, 0.4, 0.7
	m := Unfitted([]float64{0.7, 0.7, 0.7}, nil)
	m.fades = true
	s, random, mean := m.NewStudent(), rand.New(rand.NewPCG(1, 0)), 0.0
	for session := range sessions {
		q, chance := model.Question{Item: datasets.None, Skills: []int32{int32(session % 3)}, Time: float64(session * day)}, onReturn
		var p [1]float64
		if s.Mastery(q.Skills, q.Time, p[:]); session >= sessions/2 {
			mean += p[0] / (sessions / 2)
		}
		for range 5 {
			s.Observe(q, random.Float64() < chance)
			chance = inSession
		}
	}
	if math.Abs(mean-onReturn) > 0.03 {
		t.Errorf("mastery on return is %v, for %v right", mean, onReturn)
	}
}

func TestAFitGoesThroughABoundedNumberOfAnswers(t *testing.T) {
	for answers, want := range map[int]float64{100: 800, 300_000: 125_000, 4_000_000: 1_000_000, 100_000_000: 2_000_000} {
		if got := budgetFor(answers, answers); got != want {
			t.Errorf("%v of %d answers, want %v", got, answers, want)
		}
	}
	if got := budgetFor(100, 300_000); got != 800 {
		t.Errorf("%v for 100 answers after a long context, want 800", got)
	}
}
