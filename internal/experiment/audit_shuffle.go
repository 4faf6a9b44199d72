package experiment

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
)

// shuffled is the mean score of models that were fitted and tested on labels that mean nothing.
type shuffled struct {
	auc    metrics.Score
	margin float64 // around 0.5 that chance explains
}

const (
	widestUsefulMargin = 0.1
	mostShuffles       = 16
)

// shuffleLabels shuffles small data several times, as one shuffle of it would hide a leak in the noise.
func (a Audit) shuffleLabels(ctx context.Context) (shuffled, error) {
	random, result := rand.New(rand.NewPCG(a.Settings.Seed, 1)), shuffled{metrics.Score(math.NaN()), math.Inf(1)}
	var shuffles, sum, variance float64
	for try := 0; try < mostShuffles && result.margin > widestUsefulMargin; try++ {
		probability, correct, err := a.predictShuffled(ctx, random)
		if err != nil {
			return result, err
		}
		if auc := metrics.AUC(probability, correct); auc.Defined() {
			n, right := float64(len(correct)), float64(count(correct...))
			shuffles, sum, variance = shuffles+1, sum+float64(auc), variance+(n+1)/(12*right*(n-right))
			// Four standard errors of the Mann-Whitney statistic: a false alarm in about 16,000 audits.
			result = shuffled{metrics.Score(sum / shuffles), 4 * math.Sqrt(variance) / shuffles}
		}
	}
	return result, nil
}

func (a Audit) predictShuffled(ctx context.Context, random *rand.Rand) (probability []float64, correct []bool, err error) {
	data := *a.Data
	for _, log := range []**datasets.Log{&data.train, &data.valid, &data.test} {
		if *log != nil {
			correct := slices.Clone((*log).Correct)
			random.Shuffle(len(correct), func(i, j int) { correct[i], correct[j] = correct[j], correct[i] })
			*log = (*log).WithCorrect(correct)
		}
	}
	split, err := data.split(data.inputs.FoldIndex())
	if err != nil {
		return nil, nil, err
	}
	m, err := a.fit(ctx, split, a.stage(0.6, "fitting on shuffled labels"))
	if err != nil {
		return nil, nil, err
	}
	p, err := m.Predict(ctx, split.Test.Log, a.Compute)
	if err != nil {
		return nil, nil, err
	}
	return metrics.Keep(p.Probability, split.Test.Scored), metrics.Keep(split.Test.Log.Correct, split.Test.Scored), nil
}

func (s shuffled) check() Check {
	check := Check{"shuffled labels", Pass, fmt.Sprintf("AUC %.4f; chance is 0.5 ± %.4f", float64(s.auc), s.margin)}
	switch {
	case !s.auc.Defined():
		check.Status, check.Detail = Warn, "the held-out answers are all right or all wrong, so there is no AUC"
	case math.Abs(float64(s.auc)-0.5) > s.margin:
		check.Status, check.Detail = Fail, check.Detail+": held-out labels reach the predictions"
	case s.margin > widestUsefulMargin:
		check.Status, check.Detail = Warn, check.Detail+": too few answers to show much"
	}
	return check
}
