package neural

import (
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// ValidationOf returns the answers that a fit scores its epochs on and does not train on. It has no Log if there are none.
// On small data and in an update, a last fit may take in those that the fit set aside itself.
func ValidationOf(job model.Job) datasets.Holdout { return splitForValidation(job).valid }

func splitForValidation(job model.Job) data {
	all := job.InContext()
	d := data{train: all.Log, trained: all.Scored, small: isSmall(job)}
	if job.Valid != nil && job.Valid.Len() > 0 {
		d.valid = datasets.Holdout{Log: job.Valid, Scored: job.ValidScored}
		return d
	}
	if train, valid, err := split(job, validationPlan(job), 0); err == nil { // else there are too few answers
		d.train, d.trained, d.valid, d.ownValid = train.Log, train.Scored, valid, true
	}
	return d
}

// validationPlan sets a tenth of the students aside, or with few students the last tenth of each history. An update takes a fifth.
// Small data is split by student wherever it can be, since the ends of its histories may be all that it has of some items.
func validationPlan(job model.Job) datasets.Plan {
	const parts, partsInUpdate, fewestStudents = 10, 5, 30
	plan := datasets.Plan{Kind: datasets.ByStudent, Folds: parts, Seed: job.Settings.Seed}
	if job.Start != nil {
		plan.Folds, plan.Seed = partsInUpdate, plan.Seed+uint64(job.Start.Answers) // other students each night
	}
	if students := len(job.Train.Students); students < plan.Folds || students < fewestStudents && !isSmall(job) {
		plan.Kind = datasets.ByTime
	}
	return plan
}

// split holds out one fold of the training answers. Both parts keep their context, and training sees nothing after a held answer.
func split(job model.Job, plan datasets.Plan, fold int) (train, valid datasets.Holdout, err error) {
	plain, err := plan.Split(job.Train, fold)
	if err != nil || job.Context.Log == nil {
		return datasets.Holdout{Log: plain.Train}, plain.Test, err
	}
	all, folds := job.Context, plan.Assign(job.Train)
	held, trains := make([]bool, all.Log.Len()), make([]bool, all.Log.Len())
	for s := range all.Log.Students {
		first, end := all.Log.History(s)
		for a := first; a < end; a++ {
			if !all.Scored[a] {
				continue
			}
			if held[a], folds = int(folds[0]) == fold, folds[1:]; held[a] {
				continue
			}
			for ; first <= a; first++ {
				trains[first] = true
			}
		}
	}
	valid = datasets.Holdout{Log: all.Log, Scored: held}
	return all.Select(func(_, a int) bool { return trains[a] }), valid.OfStudents(func(s int) bool {
		return slices.Contains(held[all.Log.Starts[s]:all.Log.Starts[s+1]], true)
	}), nil
}
