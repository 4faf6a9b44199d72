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

// drawn returns the replicates and the size of all answers as one group.
func (p predicted) drawn(t testing.TB, b bootstrap, exact bool) (replicates, groupSize) {
	s := newScorer(scoredAnswers{p.correct, p.student, make([]int16, len(p.correct)), 1}, []grouping{{groups: 1, of: func(int) int { return 0 }}}, exact, b.seed)
	b.units = s.units
	return must(b.run(t.Context(), s.measure(p.probability, &metrics.Ranking{})))(t)[0][0], s.layouts[0].sizes[0]
}

func TestDrawsEqualTheMetricsOfRepeatedStudents(t *testing.T) {
	const students = 23
	p, b := drawPredicted(1, students, 10), bootstrap{students, 9, 1, 2}
	drawn, _ := p.drawn(t, b, true)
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
	if again, _ := p.drawn(t, b, true); !reflect.DeepEqual(drawn, again) {
		t.Error("the draws depend on the threads")
	}
}

// Resampling answers instead of students would cover the truth far less often.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const students, studies = 100, 200
	population, covered := drawPredicted(0, 20_000, 15), 0
	truth := metrics.AUC(population.probability, population.correct)
	for seed := range uint64(studies) {
		drawn, size := drawPredicted(seed+1, students, 15).drawn(t, bootstrap{students, 200, seed, 1}, true)
		e := drawn.estimate(auc, size.widening(1))
		covered += count(e.Low <= truth && truth <= e.High)
	}
	if covered < 176 || covered > 198 {
		t.Errorf("%d of %d intervals cover the truth, want about 95%%", covered, studies)
	}
}

// Large data is scored to first order, and with many students in random groups. Neither may move an estimate, or much of an interval.
func TestLargeDataGetsTheIntervalsOfExactResampling(t *testing.T) {
	for _, c := range []struct {
		students, answers int
		within            float64 // of the width; groups get other draws, so chance adds to it
	}{{100, 40, 0.03}, {3 * mostUnits, 3, 0.12}} {
		p, b := drawPredicted(3, c.students, c.answers), bootstrap{c.students, 1000, 1, 1}
		exact, _ := p.drawn(t, b, true)
		quick, _ := p.drawn(t, b, false)
		for metric := range overestimate {
			want, got := exact.estimate(metric, 1), quick.estimate(metric, 1)
			far := func(a, b metrics.Score) bool { return !(math.Abs(float64(a-b)) < c.within*float64(want.High-want.Low)) }
			if !(math.Abs(float64(got.Value-want.Value)) < 1e-12) || far(got.Low, want.Low) || far(got.High, want.High) {
				t.Errorf("%d students, %s: %v, want %v", c.students, metricNames[metric], got, want)
			}
		}
	}
}

func BenchmarkBootstrap(b *testing.B) {
	const students = 20_000
	p := drawPredicted(1, students, 35)
	for b.Loop() {
		p.drawn(b, bootstrap{students, 1000, 1, 2}, false)
	}
}
