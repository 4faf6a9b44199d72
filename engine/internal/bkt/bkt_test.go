package bkt

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func modelOf(units ...[]float64) *Model {
	m := &Model{skills: slices.Concat(units...), flags: make([]uint8, len(units))}
	m.setSpread(0, false)
	return m
}

func TestTracerByHand(t *testing.T) {
	tracer := modelOf([]float64{0.4, 0.2, 0.1, 0.25, 0.1}, []float64{0.5, 0.5, 0, 0.2, 0.2}, []float64{0.1, 0.1, 0, 0.1, 0.1}).NewTracer()
	first, both := model.Question{Skills: []int32{0}}, model.Question{Skills: []int32{0, 1}}
	fittest.Near(t, "the first chance", fittest.Ask(tracer, first).Probability, 0.4*0.9+0.6*0.25, 1e-12)
	fittest.Near(t, "the chance with two skills", fittest.Ask(tracer, both).Probability, (0.51+0.5)/2, 1e-12)
	fittest.Near(t, "the chance with none", fittest.Ask(tracer, model.Question{}).Probability, 0.1*0.9+0.9*0.1, 1e-12)

	tracer.Observe(both, model.Outcome{Correct: true}) // the posteriors are 36/51 and 4/5
	fittest.Near(t, "the first mastery", fittest.Mastery(tracer, 0), 36.0/51*0.9+15.0/51*0.2, 1e-12)
	fittest.Near(t, "the second mastery", fittest.Mastery(tracer, 1), 0.8+0.2*0.5, 1e-12)
}

// enumerated is one step of EM by summing over every path of hidden states.
func enumerated(x []float64, sequences []string) (logLikelihood float64, next []float64) {
	var hits, chances [width]float64
	for _, sequence := range sequences {
		var pathHits, pathChances [width]float64
		var total float64
		for path := range 1 << len(sequence) {
			weight, hit, chance := 1.0, [width]float64{}, [width]float64{}
			event := func(parameter int, happens bool) {
				chance[parameter]++
				hit[parameter] += float64(int32(numeric.Bit(happens)))
				weight *= []float64{1 - x[parameter], x[parameter]}[int32(numeric.Bit(happens))]
			}
			event(prior, path&1 == 1)
			for step, outcome := range sequence {
				state := path >> step & 1
				event(guess+state, (outcome == '+') == (state == 0))
				if step+1 < len(sequence) {
					event(learn+state, path>>(step+1)&1 != state)
				}
			}
			total += weight
			for i := range width {
				pathHits[i], pathChances[i] = pathHits[i]+weight*hit[i], pathChances[i]+weight*chance[i]
			}
		}
		logLikelihood += math.Log(total)
		for i := range width {
			hits[i], chances[i] = hits[i]+pathHits[i]/total, chances[i]+pathChances[i]/total
		}
	}
	for i := range width {
		next = append(next, hits[i]/chances[i])
	}
	return logLikelihood, next
}

func TestStepMatchesEnumeration(t *testing.T) {
	sequences := slices.Concat([]string{"-", "-+", "--+++", "-+-", "+-++-+"}, slices.Repeat([]string{"-++", "++"}, 20))
	var entries []entry
	for student, sequence := range sequences {
		for _, outcome := range sequence {
			entries = append(entries, entry{int32(student), int32(numeric.Bit(outcome == '+'))})
		}
	}
	f, x, next := skillFit{limits: limitsOf(&model.BKT{}, true)}, []float64{0.3, 0.2, 0.1, 0.25, 0.15}, make([]float64, width)
	f.load(entries)
	logLikelihood, want := enumerated(x, sequences)
	fittest.Near(t, "the log-likelihood", f.Step(x, next), logLikelihood, 1e-10)
	fittest.AllNear(t, "parameter", next, want, 1e-12)
}

func TestRecoversPlantedParameters(t *testing.T) {
	for _, forgetting := range []bool{false, true} {
		planted := simulate.BKT{Students: 6000, Skills: 4, Answers: 40, Practice: 10, Forgetting: forgetting, Seed: 1}.Simulate()
		f := fittest.Fit(t, map[bool]fittest.Fitter{false: Fit, true: FitForgetting}[forgetting], planted.Log, Defaults)
		for i, skill := range planted.Parameters.IDs {
			fittest.AllNear(t, "skill "+skill+", parameter", f.Row(model.PerSkill, skill), planted.Parameters.Rows[i], 0.035)
		}
		fittest.Near(t, "the log-likelihood", f.LogLikelihood, f.PredictedLikelihood(t), 1e-5)
		if f.Notes != nil {
			t.Errorf("notes: %q", f.Notes)
		}
	}
}

func TestBoundsAndFixedValues(t *testing.T) {
	planted := simulate.BKT{Students: 500, Skills: 1, Answers: 10, Practice: 10, Seed: 2}.Simulate()
	f := fittest.Fit(t, Fit, planted.Log, Defaults, func(s *model.Settings) { s.BKT.Bounds, s.BKT.Fixed = "guess=0:0.02", "slip=0.3,prior=0" })
	x := f.Row(model.PerSkill, "1")
	if flags := f.Model.(*Model).flagsOf(0); x[guess] != 0.02 || x[slip] != 0.3 || x[prior] != 0 || flags != "bound" || f.Parameters != 2 {
		t.Errorf("got %v, flagged %q, with %d parameters", x, flags, f.Parameters)
	}
}

func TestRightAnswersNeverCountAgainstMastery(t *testing.T) {
	worsening := fittest.Log(slices.Repeat([]string{"/s+ /s+ /s- /s- /s- /s-", "/s+ /s- /s+ /s- /s- /s-"}, 20)...)
	if x := fittest.Fit(t, Fit, worsening, Defaults).Row(model.PerSkill, "s"); x[guess]+x[slip] >= 1 {
		t.Errorf("got %v", x)
	}
	inverted := func(s *model.Settings) { s.BKT.AllowInverted = true }
	if x := fittest.Fit(t, Fit, worsening, Defaults, inverted).Row(model.PerSkill, "s"); x[guess]+x[slip] < 1.5 {
		t.Errorf("with inversion allowed, got %v", x)
	}
}

func TestFlagsThinAndUnconvergedSkills(t *testing.T) {
	log := fittest.Log(append(slices.Repeat([]string{"/s- /s+ /s+", "/s+ /s- /s+", "/s- /s- /s-"}, 10), "/rare- /rare-")...)
	f := fittest.Fit(t, Fit, log, Defaults, func(s *model.Settings) { s.Stop.Iterations = 1 })
	fittest.AllNear(t, "the thin skill's parameter", f.Row(model.PerSkill, "rare"), f.Row(model.PerModel, "")[:width], 0)
	if m := f.Model.(*Model); m.flagsOf(1) != "thin" || !strings.Contains(m.flagsOf(0), "unconverged") || f.Converged {
		t.Errorf("flags are %q and %q", m.flagsOf(0), m.flagsOf(1))
	}
}

func TestLongHistoryDoesNotUnderflow(t *testing.T) {
	tracer, q := modelOf([]float64{0.4, 0.2, 0, 0.25, 0.1}).NewTracer(), model.Question{}
	for step := range 20_000 {
		tracer.Observe(q, model.Outcome{Correct: step < 10_000})
	}
	if mastery := fittest.Mastery(tracer, 0); !(mastery < 0.3) {
		t.Errorf("after 10,000 wrong answers mastery is %v", mastery)
	}
}

// draw simulates students with a chain for each of so many units, which they answer in turn.
func draw(students, units, answers int, student func(*rand.Rand) func(unit int) (chain, emission, datasets.Answer)) *datasets.Log {
	var b datasets.Builder
	random := rand.New(rand.NewPCG(3, 3))
	for s := range students {
		next := student(random)
		for unit := range units {
			mastered := false
			for step := range answers {
				c, e, answer := next(unit)
				chance := c.prior
				if step > 0 {
					chance = []float64{c.learn, 1 - c.forget}[int32(numeric.Bit(mastered))]
				}
				mastered = random.Float64() < chance
				answer.Student, answer.Correct = strconv.Itoa(s), random.Float64() < []float64{e[1].no, e[1].yes}[int32(numeric.Bit(mastered))]
				b.Add(answer)
			}
		}
	}
	return b.Log()
}

func TestRecoversItemErrorsAndStudentRates(t *testing.T) {
	errors := [][]float64{{0.1, 0.05}, {0.4, 0.05}, {0.1, 0.25}}
	log := draw(1500, 8, 8, func(random *rand.Rand) func(int) (chain, emission, datasets.Answer) {
		learning := boosted(0.2, math.Exp(random.NormFloat64()))
		return func(skill int) (chain, emission, datasets.Answer) {
			item := random.IntN(len(errors))
			return chain{0.2, learning, 0}, emissionOf(errors[item][0], errors[item][1]), datasets.Answer{Item: strconv.Itoa(item), Skills: []string{strconv.Itoa(skill)}}
		}
	})
	f := fittest.Fit(t, Fit, log, Defaults, func(s *model.Settings) { s.BKT.ItemGuessSlip, s.BKT.StudentLearning = true, true })
	for item, want := range errors {
		fittest.AllNear(t, "an item's error", f.Row(model.PerItem, strconv.Itoa(item)), want, 0.02)
	}
	fittest.AllNear(t, "a skill's parameter", f.Row(model.PerSkill, "3"), []float64{0.2, 0.2}, 0.04)
	fittest.Near(t, "the spread", f.Row(model.PerModel, "")[width], 1, 0.12)
	fittest.Near(t, "the log-likelihood", f.LogLikelihood, f.PredictedLikelihood(t), 1e-5)

	var file model.Tensors
	f.Store(&file)
	var err error
	f.Model, err = Load(f.Job.Settings, f.Job.Shape, &file)
	fittest.Check(t, err)
	fittest.Near(t, "the log-likelihood after loading", f.LogLikelihood, f.PredictedLikelihood(t), 1e-5)
}
