package experiment

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
)

// judge scores one entry of a Contest after another.
type judge struct {
	Contest
	folder    folder
	held      *heldAnswers
	bootstrap bootstrap

	columns []column
	judged  []judged
	counted *sample // of any entry: it says how many answers each student has
}

type judged struct {
	Contender
	overall replicates
}

func (j *judge) score(ctx context.Context, entry Entry, jobs []job, fits []Outcome) error {
	h := j.held
	contender := Contender{Name: entry.Name, Settings: entry.Settings, Fits: fits}
	var kinds []answerKind
	var samples []*sample
	var means []replicates
	for seed, jobs := range slices.Collect(slices.Chunk(jobs, j.Data.splits())) {
		probability, err := h.gather(j.folder, jobs)
		if err != nil {
			return err
		}
		j.columns = append(j.columns, column{j.columnName(entry, seed), probability})
		if seed == 0 {
			kinds = h.kinds()
			samples, means = make([]*sample, len(kinds)), make([]replicates, len(kinds))
			contender.Calibration = metrics.Calibration(metrics.Keep(probability, h.counted), metrics.Keep(h.correct, h.counted))
		}
		var sorting sync.WaitGroup
		for i, kind := range kinds {
			sorting.Go(func() { samples[i] = newSample(probability, h.correct, h.student, kind.marks) })
		}
		sorting.Wait()
		drawn, err := j.bootstrap.run(ctx, samples)
		if err != nil {
			return err
		}
		for i := range means {
			means[i] = means[i].plus(1/float64(j.Seeds), drawn[i])
		}
	}
	for i, kind := range kinds {
		switch estimates := means[i].estimates(samples[i].widening(1)); {
		case i == 0:
			contender.Estimates = estimates
		case kind.slice != "":
			contender.Slices = append(contender.Slices, Slice{kind.slice, count(kind.marks...), estimates})
		case h.repeats.AsIs:
			contender.Repeats = engine.NewRepeats(h.repeats, estimates, contender.Estimates)
		default:
			contender.Repeats = engine.NewRepeats(h.repeats, contender.Estimates, estimates)
		}
	}
	for _, fit := range fits {
		contender.Seconds += fit.Seconds / float64(len(fits))
	}
	j.judged, j.counted = append(j.judged, judged{contender, means[0]}), samples[0]
	return nil
}

// ranking sorts the models by AUC, or where that is equal or undefined by log loss.
func (j *judge) ranking() (ranking []Contender) {
	slices.SortStableFunc(j.judged, func(a, b judged) int {
		return cmp.Or(cmp.Compare(b.AUC.Value, a.AUC.Value), cmp.Compare(a.LogLoss.Value, b.LogLoss.Value))
	})
	for rank, m := range j.judged {
		m.FromBest = m.overall.plus(-1, j.judged[0].overall).differences(j.counted.gapWidening(len(j.judged), j.Data.splits()))
		if rank > 0 {
			m.Behind = verdictOf(m.FromBest.AUC)
		}
		ranking = append(ranking, m.Contender)
	}
	return ranking
}
