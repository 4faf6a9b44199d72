package experiment

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
)

// study is a simulated comparison. Histories have about 20 answers; unevenness is the standard deviation of their logarithms.
type study struct {
	students, models, folds int
	unevenness              float64
	handicap                float64 // the noise in the predictions of all models but the first
}

// predictions draws equally good models that err by student and by answer. With folds, they
// are fitted instead: each takes the mean of the other folds on its own items, on coin flips.
func (s study) predictions(random *rand.Rand) (all [][]float64, correct []bool, student []int32) {
	all = make([][]float64, s.models)
	for who := range int32(s.students) {
		ability, errs := random.NormFloat64(), make([]float64, s.models)
		for m := range errs {
			errs[m] = random.NormFloat64() / 2
		}
		for range 1 + int(20*math.Exp(s.unevenness*(random.NormFloat64()-s.unevenness/2))) {
			logit := ability + random.NormFloat64()
			if s.folds > 1 {
				logit = 0
			}
			student, correct = append(student, who), append(correct, random.Float64() < model.Logistic(logit))
			for m := range all {
				all[m] = append(all[m], model.Logistic(logit+errs[m]+random.NormFloat64()*(0.5+s.handicap*float64(min(m, 1)))))
			}
		}
	}
	for m := 0; m < s.models && s.folds > 1; m++ {
		const items = 10
		item, right, seen := make([]int, len(correct)), make([][items]float64, s.folds), make([][items]float64, s.folds)
		for a := range item {
			item[a] = random.IntN(items)
			for fold := range s.folds {
				if fold != int(student[a])%s.folds {
					right[fold][item[a]] += float64(count(correct[a]))
					seen[fold][item[a]]++
				}
			}
		}
		for a, item := range item {
			fold := int(student[a]) % s.folds
			all[m][a] = (right[fold][item] + 1) / (seen[fold][item] + 2)
		}
	}
	return all, correct, student
}

// verdicts returns the shares of runs in which some model is clearly behind, and in which there is no verdict.
func (s study) verdicts(t *testing.T, runs int) (clearly, none float64) {
	for run := range uint64(runs) {
		all, correct, student := s.predictions(rand.New(rand.NewPCG(run, uint64(s.students))))
		j := &judge{held: &heldAnswers{scoredAnswers: scoredAnswers{folds: max(s.folds, 1)}}}
		for _, probability := range all {
			drawn, size := predicted{probability, correct, student}.drawn(t, bootstrap{s.students, 200, run, 1}, true)
			j.scorer = &scorer{layouts: []layout{{sizes: []groupSize{size}}}}
			j.models = append(j.models, &judged{Contender: Contender{Name: "a model", Estimates: drawn.estimates(1), Table: &Row{}}, pooled: drawn, overFolds: drawn})
		}
		ranking, _ := j.ranking("")
		clearly += float64(count(slices.ContainsFunc(ranking, func(m Contender) bool { return m.Behind == Clearly })))
		none += float64(count(ranking[1].Behind == NoVerdict))
	}
	return clearly / float64(runs), none / float64(runs)
}

func TestNoiseIsRarelyCalledClear(t *testing.T) {
	for _, s := range []study{
		{students: 5, models: 2}, {students: 8, models: 2, unevenness: 1.2}, {students: 30, models: 2}, {students: 30, models: 2, unevenness: 1.2},
		{students: 15, models: 5}, {students: 5, models: 2, folds: 5}, {students: 30, models: 2, folds: 5},
	} {
		if clearly, _ := s.verdicts(t, 300); clearly > 0.08 {
			t.Errorf("%+v: false alarms in %.1f%% of the runs", s, 100*clearly)
		}
	}
}

func TestRealGapsAreCalledClear(t *testing.T) {
	if clearly, _ := (study{students: 30, models: 2, handicap: 2}).verdicts(t, 50); clearly < 0.9 {
		t.Errorf("a much worse model is clearly behind in only %.0f%% of the runs", 100*clearly)
	}
}

func TestTooFewStudentsGiveNoVerdict(t *testing.T) {
	for students := 2; students < leastStudents; students++ {
		if _, none := (study{students: students, models: 2, handicap: 2}).verdicts(t, 10); none != 1 {
			t.Errorf("%d students gave a verdict", students)
		}
	}
}
