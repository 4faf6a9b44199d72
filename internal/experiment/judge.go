package experiment

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// judge scores the models of a comparison on one data set.
type judge struct {
	held     *heldAnswers
	slicings []slicing
	scorer   *scorer
	models   []*judged
	warnings []string // about leaks in the data
}

// judged is a model with its predictions, and once they are scored with the draws that differences need.
type judged struct {
	Contender
	columns           []column
	pooled, overFolds replicates
}

// The groupings of a judge. Those of its slicings follow.
const (
	pooled = iota
	byFold
	otherRepeats // the other way to treat them
	firstSlicing
)

func (j *judge) groupings() []grouping {
	h := j.held
	counted := func(groups int, of func(int) int, withinFolds bool) grouping {
		return grouping{groups, func(a int) int {
			if !h.counts(a) {
				return noGroup
			}
			return of(a)
		}, withinFolds}
	}
	none := grouping{of: func(int) int { return noGroup }}
	all := []grouping{pooled: counted(1, func(int) int { return 0 }, false), byFold: none, otherRepeats: none}
	if h.folds > 1 {
		all[byFold] = counted(h.folds, func(a int) int { return int(h.fold[a]) }, false)
	}
	if h.repeats.Rows > 0 {
		all[otherRepeats] = grouping{groups: 1, of: func(a int) int { return count(h.leavesRepeatsOut() || h.others[a]) - 1 }}
	}
	for _, s := range j.slicings {
		all = append(all, counted(len(s.names), s.of, true))
	}
	return all
}

func (j *judge) size() groupSize { return j.scorer.layouts[pooled].sizes[0] }

// sideBySide returns how many models to read or score at once. Each takes some 20 bytes an answer meanwhile.
func (h *heldAnswers) sideBySide(models, threads int) int {
	const mostAnswers = 24 << 20
	return max(1, min(models, threads, mostAnswers/len(h.place)))
}

// scoreAll scores the models, and tells done of each.
func (j *judge) scoreAll(ctx context.Context, b bootstrap, done func(name string)) error {
	workers := j.held.sideBySide(len(j.models), b.threads)
	b.units, b.threads = j.scorer.units, b.threads/workers
	return parallel.NewPool[metrics.Ranking](workers).Run(ctx, len(j.models), func(i int, ranking *metrics.Ranking) {
		if j.score(ctx, j.models[i], b, ranking) == nil { // it fails only when the context ends, which Run reports
			done(j.models[i].Name)
		}
	})
}

func (j *judge) score(ctx context.Context, m *judged, b bootstrap, ranking *metrics.Ranking) error {
	h, layouts := j.held, j.scorer.layouts
	means, ofColumns := make([][]replicates, len(layouts)), make([]replicates, len(m.columns))
	for c, column := range m.columns {
		drawn, err := b.run(ctx, j.scorer.measure(column.probability, ranking))
		if err != nil {
			return err
		}
		for i := range means {
			if c == 0 {
				means[i] = make([]replicates, len(drawn[i]))
			}
			for group := range means[i] {
				means[i][group] = means[i][group].plus(1/float64(len(m.columns)), drawn[i][group])
			}
		}
		m.Columns, ofColumns[c] = append(m.Columns, column.name), drawn[pooled][0][:1]
	}
	m.pooled, m.overFolds = means[pooled][0], means[pooled][0]
	m.Estimates = m.pooled.estimates(j.size().widening(1))
	m.Calibration = metrics.Calibration(metrics.Keep(m.columns[0].probability, h.counted), metrics.Keep(h.correct, h.counted))
	switch {
	case h.folds > 1:
		m.overFolds, m.Table = meanOf(means[byFold]), newRow("folds", means[byFold])
	case m.columns[0].fold != allFolds:
		ofFolds := make([]replicates, h.data.splits())
		for c, column := range m.columns {
			ofFolds[column.fold] = ofFolds[column.fold].plus(float64(len(ofFolds))/float64(len(m.columns)), ofColumns[c])
		}
		m.Table = newRow("folds", ofFolds)
	default:
		m.Table = newRow("seeds", ofColumns)
	}
	if h.repeats.Rows > 0 {
		without, with := m.Estimates, means[otherRepeats][0].estimates(layouts[otherRepeats].sizes[0].widening(1))
		if h.repeats.AsIs {
			without, with = with, without
		}
		m.Repeats = engine.NewRepeats(h.repeats, without, with)
	}
	for i, s := range j.slicings {
		sizes, drawn := layouts[firstSlicing+i].sizes, means[firstSlicing+i]
		m.Slices, m.Gaps = append(m.Slices, s.slices(sizes, drawn)...), append(m.Gaps, s.gaps(sizes, drawn)...)
	}
	return nil
}

// newRow sums up the folds or seeds in which each metric is defined.
func newRow(over string, parts []replicates) *Row {
	of := func(metric int) Spread {
		var values []float64
		for _, part := range parts {
			if value := part[0][metric]; !math.IsNaN(value) {
				values = append(values, value)
			}
		}
		mean, deviation := stat.MeanStdDev(values, nil)
		if len(values) < 2 {
			deviation = math.NaN()
		}
		return Spread{metrics.Score(mean), metrics.Score(deviation), len(values)}
	}
	if len(parts) == 1 {
		over = ""
	}
	return &Row{Over: over, AUC: of(auc), Accuracy: of(accuracy), LogLoss: of(logLoss), RMSE: of(rmse), CalibrationError: of(calibrationError)}
}

// ranking sorts the models by AUC, or where that is equal or undefined by log loss, and pairs them
// with the best. In the table it pairs them with the named model, or if there is none with the table's best.
func (j *judge) ranking(against string) (ranking []Contender, paired string) {
	models := slices.SortedStableFunc(slices.Values(j.models), func(a, b *judged) int {
		return cmp.Or(cmp.Compare(b.AUC.Value, a.AUC.Value), cmp.Compare(a.LogLoss.Value, b.LogLoss.Value))
	})
	base, pairs := slices.MaxFunc(models, func(a, b *judged) int { return cmp.Compare(a.Table.AUC.Mean, b.Table.AUC.Mean) }), allPairs(len(models))
	if i := slices.IndexFunc(models, func(m *judged) bool { return m.Name == against }); i >= 0 {
		base, pairs = models[i], len(models)-1
	}
	for rank, m := range models {
		m.FromBest = m.pooled.plus(-1, models[0].pooled).differences(j.size().gapWidening(allPairs(len(models)), j.held.folds))
		if rank > 0 {
			m.Behind = verdictOf(m.FromBest.AUC)
		}
		m.Table.Difference = m.overFolds.plus(-1, base.overFolds).differences(j.size().gapWidening(pairs, j.held.folds))
		if m != base {
			m.Table.Verdict = sideOf(m.Table.Difference.AUC)
		}
		ranking = append(ranking, m.Contender)
	}
	return ranking, base.Name
}
