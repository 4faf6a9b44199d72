package tutor_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

func readings(t *testing.T, trace tutor.Trace) (all []tutor.Reading) {
	t.Helper()
	check(t, trace.Each(t.Context(), logOf(class), func(r tutor.Reading) error {
		all = append(all, r)
		return nil
	}))
	return all
}

func TestTraceAgreesWithALiveTracer(t *testing.T) {
	log := logOf(class)
	everyModel(t, func(t *testing.T, m *engine.Model) {
		all := readings(t, tutor.Trace{Model: m, EveryStep: true, AllSkills: true, Compute: model.Compute{Threads: 3}})
		if want := 6 * len(class); len(all) != want {
			t.Fatalf("got %d readings, want %d", len(all), want)
		}
		for i := 0; i < len(all); i += 97 {
			got, skill := all[i], m.Vocabulary().Skills.Name(all[i].Skill)
			if log.Starts[got.Student]+got.Step-1 != i/6 {
				t.Fatalf("reading %d is out of order: %+v", i, got)
			}
			history, answers := class[log.Starts[got.Student]:][:got.Step], 0
			for _, a := range history {
				if slices.Contains(a.Skills, skill) {
					answers++
				}
			}
			live := follow(m, history)
			mastery, _ := live.Mastery(skill)
			p := live.Predict(engine.Question{Skills: []string{skill}, Time: live.LastTime(), Untimed: live.LastTime().IsZero()})
			gap := math.Abs(got.Chance-p.Probability) + math.Abs(got.Mastery-mastery) + math.Abs(float64(got.Ability)-p.Ability) + math.Abs(float64(got.Difficulty)-p.Difficulty)
			if !(gap < 1e-5) || got.Answers != answers || got.Group != p.Group {
				t.Fatalf("got %+v, want mastery %v after %d answers, and %+v", got, mastery, answers, p)
			}
		}
	})
}

func TestNarrowerTracesArePartsOfTheFullOne(t *testing.T) {
	m, log := classModel(t, "bkt"), logOf(class)
	full := readings(t, tutor.Trace{Model: m, EveryStep: true, AllSkills: true})
	last := func(r tutor.Reading) bool { return log.Starts[r.Student]+r.Step == log.Starts[r.Student+1] }
	for trace, keep := range map[*tutor.Trace]func(tutor.Reading) bool{
		{Model: m}:                        func(r tutor.Reading) bool { return last(r) && r.Answers > 0 },
		{Model: m, AllSkills: true}:       last,
		{Model: m, Skills: []int32{4, 1}}: func(r tutor.Reading) bool { return last(r) && (r.Skill == 1 || r.Skill == 4) },
		{Model: m, EveryStep: true}: func(r tutor.Reading) bool {
			return slices.Contains(class[log.Starts[r.Student]+r.Step-1].Skills, m.Vocabulary().Skills.Name(r.Skill))
		},
	} {
		want := slices.DeleteFunc(slices.Clone(full), func(r tutor.Reading) bool { return !keep(r) })
		for i := 0; i < len(want) && !trace.EveryStep; i++ {
			want[i].Before = 0
		}
		if got := readings(t, *trace); !slices.Equal(got, want) {
			t.Errorf("%+v gives %d readings that are not the %d expected", trace, len(got), len(want))
		}
	}
}

func TestTraceStops(t *testing.T) {
	trace, log := tutor.Trace{Model: classModel(t, "bkt"), EveryStep: true, AllSkills: true}, logOf(course{600, 30, 30, 6}.draw(2))
	full := errors.New("the disk is full")
	if err := trace.Each(t.Context(), log, func(tutor.Reading) error { return full }); !errors.Is(err, full) {
		t.Errorf("after a failed write: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := trace.Each(ctx, log, func(tutor.Reading) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interrupt: %v", err)
	}
}

// The last reading comes from replaying a history in bulk, which a long one does in pieces.
func TestLastReadingAgreesWithALiveTracer(t *testing.T) {
	long := course{students: 2, answers: 700, items: 30, skills: 6}.draw(3)
	log := logOf(long)
	everyModel(t, func(t *testing.T, m *engine.Model) {
		live, rows := []*engine.Tracer{follow(m, long[:log.Starts[1]]), follow(m, long[log.Starts[1]:])}, 0
		check(t, tutor.Trace{Model: m}.Each(t.Context(), log, func(r tutor.Reading) error {
			rows++
			if want, _ := live[r.Student].Mastery(m.Vocabulary().Skills.Name(r.Skill)); !(math.Abs(r.Mastery-want) < 1e-5) {
				t.Errorf("got %+v, want a mastery of %v", r, want)
			}
			return nil
		}))
		if rows != 12 {
			t.Errorf("got %d readings", rows)
		}
	})
}

func TestChanceIsThePredictionWhereDataLacksItemsOrSkills(t *testing.T) {
	for id, question := range map[string]engine.Question{"skill 2": {Skills: []string{"skill 2"}}, "item 2": {Item: "item 2"}} {
		answers := slices.Clone(class)
		for i := range answers {
			if question.Item == "" {
				answers[i].Item = ""
			} else {
				answers[i].Skills = nil
			}
		}
		for _, name := range []string{"dkt-lcirt", "best-lr"} {
			m := fit(t, name, logOf(answers), 2)
			want, got := follow(m, answers[:9]).Predict(question).Probability, math.NaN()
			trace := tutor.Trace{Model: m, Skills: []int32{m.Vocabulary().Skills.Find(id)}}
			check(t, trace.Each(t.Context(), logOf(answers[:9]), func(r tutor.Reading) error { got = r.Chance; return nil }))
			if !(math.Abs(got-want) < 1e-6) {
				t.Errorf("%s has a chance of %v in %s, but predicts %v", name, got, id, want)
			}
		}
	}
}

func TestChanceIsWhatPredictGivesAtThatTime(t *testing.T) {
	answers, start := slices.Clone(class), time.Unix(1_700_000_000, 0)
	for i := range answers {
		answers[i].Time = start.Add(time.Duration(i) * 7 * time.Hour)
	}
	m, history := fit(t, "lcirt-plus", logOf(answers), 2), answers[:9]
	for _, at := range []time.Time{{}, history[8].Time.AddDate(0, 1, 0)} {
		rows := 0
		check(t, tutor.Trace{Model: m, At: at, AllSkills: true}.Each(t.Context(), logOf(history), func(r tutor.Reading) error {
			probe := datasets.Answer{Student: history[0].Student, Skills: []string{m.Vocabulary().Skills.Name(r.Skill)}, Time: cmp.Or(at, history[8].Time)}
			bulk, err := m.Predict(t.Context(), logOf(append(slices.Clone(history), probe)), model.Compute{})
			mastery, _ := follow(m, history).MasteryAt(probe.Skills[0], at)
			if rows++; err == nil && !(math.Abs(r.Chance-bulk.Probability[9]) < 1e-5 && r.Mastery == mastery) {
				t.Errorf("got %+v, want a chance of %v and a mastery of %v", r, bulk.Probability[9], mastery)
			}
			return err
		}))
		if rows != 6 {
			t.Errorf("got %d readings", rows)
		}
	}
}
