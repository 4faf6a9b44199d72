package logistic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func TestFeaturesByHand(t *testing.T) {
	job, _ := fittest.Job(t, fittest.Log("a/x+ b/x,y- a/x+ c/y+ b/x,y+"), Defaults)
	two, three, four := math.Log(2), math.Log(3), math.Log(4)
	// Before the last answer x has 2 right and 1 wrong, y 1 and 1, and item b 1 wrong.
	for name, c := range map[string]struct {
		terms Features
		want  []float64
	}{
		"afm":     {AFM, []float64{1, 0, 5, 1, 1, 3, 2}},
		"pfa":     {PFA, []float64{1, 0, 3, 2, 1, 1, 2, 1, 1, 1}},
		"best-lr": {BestLR, []float64{1, 0, three + two, 2 * two, 0, 0, two, four, two, 1, 1, three, two, two, two, 0, 1, 0}},
	} {
		s := (&Model{layout: newLayout(c.terms, job.Shape)}).newStudent()
		for a := range 4 {
			s.Observe(model.QuestionAt(job.Train, a), model.Outcome{Correct: job.Train.Correct[a]})
		}
		got := make([]float64, s.size())
		for _, f := range s.features(nil, model.QuestionAt(job.Train, 4)) {
			got[f.weight] += float64(f.value)
		}
		if fittest.AllNear(t, name+" feature", got, c.want, 1e-6); len(got) != len(c.want) {
			t.Errorf("%s has %d weights", name, len(got))
		}
	}
}

func TestFirstAnswersGiveTheirShare(t *testing.T) {
	log := fittest.Log(slices.Repeat([]string{"/x+", "/x+", "/x+", "/x-", "/y+", "/y-"}, 10)...)
	f := fittest.Fit(t, AFM.Fit, log, Defaults, func(s *model.Settings) { s.Logistic.Ridge, s.Stop.Tolerance = 1e-9, 1e-10 })
	tracer := f.NewTracer()
	fittest.AllNear(t, "mastery", []float64{fittest.Mastery(tracer, 0), fittest.Mastery(tracer, 1)}, []float64{0.75, 0.5}, 1e-5)
	fittest.Near(t, "the log-likelihood", f.LogLikelihood, 30*math.Log(0.75)+10*math.Log(0.25)+20*math.Log(0.5), 1e-6)
}

func TestRecoversPlantedWeights(t *testing.T) {
	for name, terms := range map[string]Features{"afm": AFM, "pfa": PFA, "best-lr": BestLR} {
		job, _ := fittest.Job(t, simulate.IRT{Students: 4000, Items: 9, Answers: 15, Parameters: 1, Dims: 3, Seed: 1}.Simulate().Log, Defaults)
		random, l := rand.New(rand.NewPCG(1, 1)), newLayout(terms, job.Shape)
		planted := &Model{layout: l, weights: make([]float64, l.size())}
		for i := range planted.weights {
			planted.weights[i] = 0.2 * random.NormFloat64()
		}
		log, s := job.Train, planted.newStudent()
		for student := range log.Students {
			s.Reset()
			for a := log.Starts[student]; a < log.Starts[student+1]; a++ {
				log.Correct[a] = random.Float64() < s.Predict(model.QuestionAt(log, a)).Probability
				s.Observe(model.QuestionAt(log, a), model.Outcome{Correct: log.Correct[a]})
			}
		}
		f := fittest.Fit(t, terms.Fit, log, Defaults)
		for skill, id := range log.Skills.Names() { // easiness is shared with the bias and the items, so only slopes are compared
			fittest.AllNear(t, name+" slope", f.Row(model.PerSkill, id)[1:], planted.Parameters()[0].Row(skill, nil)[1:], 0.08)
		}
		first := model.QuestionAt(log, 0)
		fittest.Near(t, name+" first chance", fittest.Ask(f.NewTracer(), first).Probability, fittest.Ask(planted.NewTracer(), first).Probability, 0.02)
		fittest.Near(t, name+" log-likelihood", f.LogLikelihood, f.PredictedLikelihood(t), 1e-6)
	}
}

func TestTrainingSeesWhatPredictionSeesOfABundle(t *testing.T) {
	log := fittest.Log(slices.Repeat([]string{"a/x+ b/x+ c/x- d/x-", "a/x- b/x- c/x+ d/x+", "a/x+ b/x+ c/x+ d/x+"}, 5)...)
	log.Bundled = slices.Repeat([]bool{false, true}, log.Len()/2)
	f := fittest.Fit(t, BestLR.Fit, log, Defaults)
	fittest.Near(t, "the log-likelihood", f.LogLikelihood, f.PredictedLikelihood(t), 1e-6)
}
