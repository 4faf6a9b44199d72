package tutor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

// A simulated classroom. Its rules know nothing of mastery, of a target chance or of any policy:
//   - a skill has a strength from 0 to 1, and the logit of a right answer is talent + 4·strength − 1.5 − difficulty;
//   - an answer closes 15% of the gap to 1, or 9% if it is wrong, times the readiness 0.15 + 0.85·(strength of the skill two before);
//   - strength decays with a time constant of 15 days for each day on which the skill was practised.
const (
	roomSkills, roomItems = 12, 480 // item i has skill i mod roomSkills
	dailyAnswers          = 8
)

var firstDay = time.Date(2024, 9, 2, 9, 0, 0, 0, time.UTC)

var roomDifficulty = func() (difficulty [roomItems]float64) {
	random := rand.New(rand.NewPCG(7, 0))
	for item := range difficulty {
		difficulty[item] = 0.8 * random.NormFloat64()
	}
	return difficulty
}()

type pupil struct {
	name           string
	random         *rand.Rand
	talent         float64
	strength, days [roomSkills]float64
	today          [roomSkills]bool
	now            time.Time
	answers        []datasets.Answer
}

func newPupil(seed uint64) *pupil {
	random := rand.New(rand.NewPCG(seed, 1))
	return &pupil{name: fmt.Sprint("pupil ", seed), random: random, talent: 0.5 * random.NormFloat64(), now: firstDay}
}

func (p *pupil) chance(item int) float64 {
	return model.Logistic(p.talent + 4*p.strength[item%roomSkills] - 1.5 - roomDifficulty[item])
}

func (p *pupil) answer(item int) {
	skill, correct, rate := item%roomSkills, p.random.Float64() < p.chance(item), 0.09
	if correct {
		rate = 0.15
	}
	if skill >= 2 {
		rate *= 0.15 + 0.85*p.strength[skill-2]
	}
	p.strength[skill] += rate * (1 - p.strength[skill])
	p.answers = append(p.answers, datasets.Answer{
		Student: p.name, Item: strconv.Itoa(item), Skills: []string{fmt.Sprint("skill ", skill)}, Correct: correct, Time: p.now,
	})
	p.today[skill], p.now = true, p.now.Add(time.Minute)
}

func (p *pupil) sleep() {
	for skill := range roomSkills {
		if p.today[skill] {
			p.days[skill]++
		}
		p.strength[skill] *= math.Exp(-1 / (15 * max(1, p.days[skill])))
	}
	p.today, p.now = [roomSkills]bool{}, p.now.Truncate(24*time.Hour).Add(33*time.Hour)
}

// attend follows the teacher's course: two days for each skill, with three answers in ten on an earlier one.
func (p *pupil) attend(days int) *pupil {
	for day := range days {
		for range dailyAnswers {
			skill := day / 2
			if p.random.Float64() < 0.3 {
				skill = p.random.IntN(skill + 1)
			}
			p.answer(skill + roomSkills*p.random.IntN(roomItems/roomSkills))
		}
		p.sleep()
	}
	return p
}

// exam returns the expected share right on all items, after a week away.
func (p *pupil) exam() (share float64) {
	for range 7 {
		p.sleep()
	}
	for item := range roomItems {
		share += p.chance(item) / roomItems
	}
	return share
}

func classroomModel(t *testing.T, name string) *engine.Model {
	var answers []datasets.Answer
	for seed := range uint64(100) {
		answers = append(answers, newPupil(seed).attend(2*roomSkills).answers...)
	}
	return fit(t, name, logOf(answers), 4)
}

// teach returns the exam scores of new pupils after 6 days of the course and 24 of a policy's items, or of random ones if it is empty.
func teach(t *testing.T, m *engine.Model, policy tutor.Policy) (scores []float64) {
	rules := tutor.DefaultRules()
	if rules.Count = dailyAnswers; policy != "" {
		rules.Policy = policy
	}
	adviser, err := tutor.NewAdviser(m, rules)
	check(t, err)
	for seed := range uint64(30) {
		p, student := newPupil(1000+seed).attend(6), m.NewTracer()
		var answered []string
		for range 24 {
			for _, a := range p.answers[len(answered):] {
				student.Observe(engine.Question{Item: a.Item, Skills: a.Skills, Time: a.Time}, a.Correct)
				answered = append(answered, a.Item)
			}
			best, err := adviser.NextAt(student, answered, p.now)
			check(t, err)
			for _, r := range best {
				item, _ := strconv.Atoi(r.Item)
				if policy == "" {
					item = p.random.IntN(roomItems)
				}
				p.answer(item)
			}
			p.sleep()
		}
		scores = append(scores, p.exam())
	}
	return scores
}

func TestTheDefaultTeachesMoreThanRandomItemsAndThanTarget(t *testing.T) {
	for _, name := range []string{"lcirt-plus", "best-lr", "bkt-forget"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := classroomModel(t, name)
			own := teach(t, m, tutor.DefaultRules().Policy)
			for label, policy := range map[string]tutor.Policy{"random items": "", "target": tutor.Target} {
				other := teach(t, m, policy)
				leads := make([]float64, len(own))
				floats.SubTo(leads, own, other)
				lead, spread := stat.MeanStdDev(leads, nil)
				standardError := stat.StdErr(spread, float64(len(leads)))
				t.Logf("default %.3f, %s %.3f: a lead of %.3f ± %.3f", stat.Mean(own, nil), label, stat.Mean(other, nil), lead, standardError)
				if !(lead > 2*standardError) {
					t.Errorf("the default teaches no more than %s", label)
				}
			}
		})
	}
}
