package experiment

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/knowtrace/knowtrace/engine/metrics"
)

// Fewer students than this give no interval: resampling them says too little about others.
const (
	leastStudents          = 5
	leastEffectiveStudents = 2.5
)

// widening returns the factor by which a percentile interval must grow, so that all of so many intervals hold in 95%
// of studies. It is NaN if the students are too few. With G students, resamplings vary less than new students
// would, by (G-1)/G in variance, and that variance is itself uncertain, as Student's t allows for.
// G is Kish's effective number: a few long histories among short ones count as a few students.
func (s groupSize) widening(intervals int) float64 {
	effective := float64(s.answers) * float64(s.answers) / s.squares
	if s.students < leastStudents || effective < leastEffectiveStudents {
		return math.NaN()
	}
	t := distuv.StudentsT{Sigma: 1, Nu: effective - 1}.Quantile(1 - 0.025/float64(intervals))
	return t / distuv.UnitNormal.Quantile(0.975) * math.Sqrt(effective/(effective-1))
}

// estimates is for scores, which have bounds.
func (r replicates) estimates(widening float64) Estimates {
	within := func(metric int, most metrics.Score) Estimate {
		e := r.estimate(metric, widening)
		return Estimate{e.Value, max(e.Low, 0), min(e.High, most)}
	}
	return Estimates{within(auc, 1), within(accuracy, 1), within(logLoss, math.MaxFloat64), within(rmse, 1), within(calibrationError, 1)}
}

// differences is for the scores of one model minus those of another.
func (r replicates) differences(widening float64) Estimates {
	of := func(metric int) Estimate { return r.estimate(metric, widening) }
	return Estimates{of(auc), of(accuracy), of(logLoss), of(rmse), of(calibrationError)}
}

// estimate widens the percentile interval, over the draws in which the metric is defined, by the same amount on each side.
func (r replicates) estimate(metric int, widening float64) Estimate {
	var values []float64
	for _, draw := range r[1:] {
		if !math.IsNaN(draw[metric]) {
			values = append(values, draw[metric])
		}
	}
	slices.Sort(values)
	low, high := math.NaN(), math.NaN()
	if len(values) > 0 {
		low, high = stat.Quantile(0.025, stat.Empirical, values, nil), stat.Quantile(0.975, stat.Empirical, values, nil)
	}
	more := (widening - 1) * (high - low) / 2
	return Estimate{metrics.Score(r[0][metric]), metrics.Score(low - more), metrics.Score(high + more)}
}

// Verdict says whether a model is behind the best one in AUC.
type Verdict string

// The verdicts. The best model has none.
const (
	Clearly     Verdict = "clearly"
	WithinNoise Verdict = "within noise"
	NoVerdict   Verdict = "no verdict" // the students are too few, or there is no AUC
	// Beside another model than the best, a clear difference is one of these.
	Better Verdict = "better"
	Worse  Verdict = "worse"
)

func verdictOf(gap Estimate) Verdict {
	switch {
	case !gap.High.Defined():
		return NoVerdict
	case gap.High < 0:
		return Clearly
	}
	return WithinNoise
}

// sideOf is verdictOf for a difference that may go either way.
func sideOf(gap Estimate) Verdict {
	if verdict := verdictOf(gap); verdict == Clearly {
		return Worse
	} else if !(gap.Low > 0) {
		return verdict
	}
	return Better
}

// allPairs is how many intervals must hold at once, if any of so many models or groups may come out first.
func allPairs(n int) int { return n * (n - 1) / 2 }

// gapWidening is widening for the differences within so many pairs of models, scored in so many splits.
//
// The intervals of all pairs must hold at once, by Bonferroni's correction. And each of k folds is trained on
// the answers that the others score, so their errors go together, which no resampling of predictions shows: on
// coin flips that alone calls one gap in five clear. The corrected resampled t-test allows for it with a
// variance that is 1 + k/(k-1) times as large.
func (s groupSize) gapWidening(pairs, splits int) float64 {
	widening := s.widening(max(1, pairs))
	if k := float64(splits); k > 1 {
		widening *= math.Sqrt(1 + k/(k-1))
	}
	return widening
}
