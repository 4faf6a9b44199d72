package experiment

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

// predicted is made-up predictions, with many ties, for students who differ in more than they show.
type predicted struct {
	probability []float64
	correct     []bool
	student     []int32
}

func drawPredicted(seed uint64, students, answers int) (p predicted) {
	random := rand.New(rand.NewPCG(seed, 0))
	for s := range int32(students) {
		known, hidden := random.NormFloat64(), random.NormFloat64()
		for range 1 + random.IntN(2*answers) {
			logit := math.Round(4*(known+random.NormFloat64()/2)) / 4
			p.probability, p.student = append(p.probability, model.Logistic(logit)), append(p.student, s)
			p.correct = append(p.correct, random.Float64() < model.Logistic(logit+hidden))
		}
	}
	return p
}

func (p predicted) sample() *sample {
	return newSample(p.probability, p.correct, p.student, slices.Repeat([]bool{true}, len(p.correct)))
}

func TestDrawsEqualTheMetricsOfRepeatedStudents(t *testing.T) {
	const students = 23
	p, b := drawPredicted(1, students, 10), bootstrap{students, 9, 1, 2}
	drawn := must(b.run(t.Context(), []*sample{p.sample()}))(t)[0]
	for draw, got := range drawn {
		w := make(weights, students)
		b.weigh(w, draw)
		var again predicted
		for a, s := range p.student {
			for range w[s][0] {
				again.probability, again.correct = append(again.probability, p.probability[a]), append(again.correct, p.correct[a])
			}
		}
		if draw == 0 && !slices.Equal(again.probability, p.probability) {
			t.Error("draw 0 is not the data itself")
		}
		s := metrics.Summarize(again.probability, again.correct, nil)
		for metric, want := range []metrics.Score{s.AUC, s.Accuracy, s.LogLoss, s.RMSE, s.CalibrationError} {
			if !(math.Abs(got[metric]-float64(want)) < 1e-12) {
				t.Errorf("draw %d, metric %d: %v, want %v", draw, metric, got[metric], want)
			}
		}
	}
	b.threads = 7
	if !reflect.DeepEqual(drawn, must(b.run(t.Context(), []*sample{p.sample()}))(t)[0]) {
		t.Error("the draws depend on the threads")
	}
}

// Resampling answers instead of students would cover the truth far less often.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const students, studies = 100, 200
	population, covered := drawPredicted(0, 20_000, 15), 0
	truth := metrics.AUC(population.probability, population.correct)
	for seed := range uint64(studies) {
		s := drawPredicted(seed+1, students, 15).sample()
		e := must(bootstrap{students, 200, seed, 1}.run(t.Context(), []*sample{s}))(t)[0].estimate(auc, s.widening(1))
		covered += count(e.Low <= truth && truth <= e.High)
	}
	if covered < 176 || covered > 198 {
		t.Errorf("%d of %d intervals cover the truth, want about 95%%", covered, studies)
	}
}

func BenchmarkBootstrap(b *testing.B) {
	const students = 20_000
	p := drawPredicted(1, students, 35)
	for b.Loop() {
		must(bootstrap{students, 1000, 1, 2}.run(b.Context(), []*sample{p.sample()}))(b)
	}
}
