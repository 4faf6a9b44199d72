package tutor_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// course is students who learn a little from each answer. Item i has skill i mod skills, and every seventh the next skill too.
type course struct{ students, answers, items, skills int }

func (c course) draw(seed uint64) (answers []datasets.Answer) {
	random := rand.New(rand.NewPCG(seed, 0))
	for s := range c.students {
		ability := random.NormFloat64()
		for step := range c.answers/2 + random.IntN(c.answers) {
			item := (s*c.answers + step*random.IntN(2) + random.IntN(c.answers)) % c.items
			a := datasets.Answer{Student: fmt.Sprint("student ", s), Item: fmt.Sprint("item ", item), Skills: []string{fmt.Sprint("skill ", item%c.skills)}}
			if item%7 == 0 {
				a.Skills = append(a.Skills, fmt.Sprint("skill ", (item+1)%c.skills))
			}
			a.Correct = random.Float64() < model.Logistic(ability+float64(step)/float64(c.answers)-float64(item%5-2)/2)
			answers = append(answers, a)
		}
	}
	return answers
}

func logOf(answers []datasets.Answer) *datasets.Log {
	var b datasets.Builder
	for _, a := range answers {
		b.Add(a)
	}
	return b.Log()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fit trains a model at its default sizes; a network for so many epochs, or by default if that is 0.
func fit(t testing.TB, name string, log *datasets.Log, epochs int) *engine.Model {
	t.Helper()
	settings, err := engine.Defaults(name)
	check(t, err)
	if settings.Network != nil && epochs > 0 {
		settings.Network.Epochs = epochs
	}
	m, _, err := engine.Fit(t.Context(), log, settings, engine.Options{})
	check(t, err)
	return m
}

var (
	class  = course{students: 45, answers: 30, items: 30, skills: 6}.draw(1)
	fitted sync.Map
)

// classModel returns a model fitted to class.
func classModel(t *testing.T, name string) *engine.Model {
	m, known := fitted.Load(name)
	if !known {
		m = fit(t, name, logOf(class), 2)
		fitted.Store(name, m)
	}
	return m.(*engine.Model)
}

func everyModel(t *testing.T, test func(*testing.T, *engine.Model)) {
	for _, kind := range engine.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			test(t, classModel(t, kind.Name))
		})
	}
}

// follow returns a new tracer that has seen the answers.
func follow(m *engine.Model, answers []datasets.Answer) *engine.Tracer {
	tracer := m.NewTracer()
	for _, a := range answers {
		tracer.Observe(engine.Question{Item: a.Item, Skills: a.Skills, Time: a.Time}, a.Correct)
	}
	return tracer
}
