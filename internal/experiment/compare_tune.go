package experiment

import (
	"context"
	"fmt"

	"github.com/knowtrace/knowtrace/engine/model"
)

// Tuned is what the trials of one model chose inside one fold.
type Tuned struct {
	Fold     int            `json:"fold"` // from 1
	Searched []string       `json:"searched"`
	Settings model.Settings `json:"settings"` // of the best trial
	Trials   []Trial        `json:"trials"`   // from the best to the worst
}

// tunings has a Tuned for each fold.
type tunings map[tuningOf][]Tuned

type tuningOf struct {
	data  *Data
	entry string
}

// tuneInFolds searches with each entry's first seed. Where no trial has a score, the starting settings stay.
func (r *Runner) tuneInFolds(ctx context.Context, c Contest) (tunings, error) {
	var searches []*searcher
	var owners []tuningOf
	for _, d := range c.Sets {
		for _, entry := range c.Entries {
			for fold := 0; fold < d.splits() && c.Trials > 0 && len(entry.Knobs) > 0; fold++ {
				search := Search{Folds: 1, Start: entry.Settings, Knobs: entry.Knobs, Trials: c.Trials, Objective: ByAUC}
				owners, searches = append(owners, tuningOf{d, entry.Name}), append(searches, &searcher{Search: search, jobsOf: func(t Trial) []job {
					j := newJob(fmt.Sprintf("%s, trial %d", c.label(d, entry.Name, fold), t.Number), d, fold, t.settings)
					j.Trial = true
					return []job{j}
				}})
			}
		}
	}
	if err := r.search(ctx, searches, allJobs); err != nil {
		return nil, err
	}
	tuned := tunings{}
	for i, s := range searches {
		fold := Tuned{Fold: len(tuned[owners[i]]) + 1, Trials: s.ranking()}
		for _, knob := range s.Knobs {
			fold.Searched = append(fold.Searched, knob.Name)
		}
		if fold.Settings = fold.Trials[0].settings; !fold.Trials[0].hasScore(s.Objective) {
			r.notef("note: no trial of %s has a score, so it keeps its starting settings", c.label(owners[i].data, owners[i].entry, fold.Fold-1))
		}
		tuned[owners[i]] = append(tuned[owners[i]], fold)
	}
	return tuned, nil
}
