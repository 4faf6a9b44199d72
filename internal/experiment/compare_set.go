package experiment

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/knowtrace/knowtrace/internal/parallel"
)

// newJudge begins with the outside models.
func (r *Runner) newJudge(ctx context.Context, c Contest, d *Data) (j *judge, err error) {
	j = &judge{}
	if j.held, err = newHeldAnswers(d); err != nil {
		return nil, err
	}
	if j.slicings, err = j.held.slicings(c.Slices); err != nil {
		return nil, err
	}
	r.progress(0, "preparing the scores")
	parallel.Do(r.threads(), 2, func(part int) {
		if part == 0 {
			j.models, err = j.held.readOutside(ctx, c.Outside, r.threads())
			return
		}
		j.warnings = d.warnings(j.held.repeats, "")
		j.scorer = newScorer(j.held.scoredAnswers, j.groupings(), len(j.held.place) <= exactAnswers, c.Seed)
	})
	if err != nil {
		return nil, err
	}
	for _, m := range j.models {
		if m.Outside.Spare > 0 {
			r.notef("note: %d rows of %s are passed over: the split does not score them, or reading merged them or left them out",
				m.Outside.Spare, strings.Join(m.Outside.Files, ", "))
		}
	}
	return j, nil
}

// addEntries puts the models that the jobs fitted before the outside ones.
func (j *judge) addEntries(f folder, c Contest, tuned tunings, jobs []job, outcomes []Outcome) (failed []FailedEntry, err error) {
	d := j.held.data
	var fitted []*judged
	for i, entry := range c.Entries {
		each := c.Seeds * d.splits()
		jobs, fits := jobs[i*each:][:each], outcomes[i*each:][:each]
		if err := firstFailure(jobs, fits); err != nil {
			failed = append(failed, FailedEntry{entry.Name, err.Error()})
			continue
		}
		m := &judged{Contender: Contender{Name: entry.Name, Settings: entry.Settings, Tuned: tuned[tuningOf{d, entry.Name}], Fits: fits}}
		for seed := range c.Seeds {
			columns, err := j.held.gather(f, c.seedName(entry, seed), jobs[seed*d.splits():][:d.splits()])
			if err != nil {
				return nil, err
			}
			m.columns = append(m.columns, columns...)
		}
		for _, fit := range fits {
			m.Seconds += fit.Seconds / float64(len(fits))
		}
		fitted = append(fitted, m)
	}
	if j.models = append(fitted, j.models...); len(j.models) == 0 {
		return nil, errors.New(failed[0].Error)
	}
	return failed, nil
}

// decide scores the judge's models, and fills in the result.
func (r *Runner) decide(ctx context.Context, c Contest, j *judge, result *Comparison) error {
	var mutex sync.Mutex
	done := 0
	r.progress(0, "resampling the students")
	err := j.scoreAll(ctx, bootstrap{draws: c.Draws, seed: c.Seed, threads: r.threads()}, func(name string) {
		mutex.Lock()
		defer mutex.Unlock()
		done++
		r.progress(float64(done)/float64(len(j.models)), "resampled the students for "+name)
	})
	if err != nil {
		return err
	}
	result.Models, result.Against = j.ranking(c.Against)
	result.AgainstChosen = result.Against == c.Against
	result.Best, result.Answers, result.Students, result.Protocol = result.Models[0].Name, j.size().answers, len(j.held.names), c.protocol(j)
	return nil
}
