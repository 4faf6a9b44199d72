package neural

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
)

// fitFeatures fits the model's features on the training answers, and computes the columns of d.
func (m *Model) fitFeatures(ctx context.Context, job model.Job, d *data) {
	set, workers := m.firstFeatures(ctx, job, d), job.Compute.Workers()
	set.LeakGroups = job.Leak.Group && set.Groups != nil
	train := m.shape.Side.Hide(d.train, job.Settings.Seed) // so that the network copes without a column
	d.parts = featureParts(set, train)
	if leaked := job.Leak.Difficulty; leaked == nil {
		fit := set.Folded
		if set.Practice && isSlightUpdate(job) {
			fit = set.Ahead
		}
		if set, d.trainSource = fit(datasets.Holdout{Log: train, Scored: d.trained}, workers); d.parts == 1 {
			d.trainColumns, d.trainSource = d.trainSource.All(workers), nil
		}
	} else {
		if set = set.WithScored(d.inContext(), workers).With(leaked); d.valid.Log != nil && d.valid.Scored == nil {
			set = set.With(d.valid.Log)
		}
		d.trainColumns = set.Compute(train, workers)
	}
	if m.features = set; d.valid.Log != nil {
		d.validColumns = set.Compute(d.valid.Log, workers)
	}
}

// firstFeatures returns the set that the training answers are added to.
func (m *Model) firstFeatures(ctx context.Context, job model.Job, d *data) (set features.Set) {
	items, skills := m.shape.Items, m.shape.Skills
	if job.Start != nil {
		// The centroids stay, since the weights know the groups by them.
		return job.Start.Model.(*Model).features.Grown(items, skills)
	}
	if m.traits.Reads.Group {
		set.Groups = sharedGroups(ctx, job, d.inContext().ScoredAnswers())
	}
	if m.traits.Reads.Level {
		set.Difficulty = &features.Difficulty{}
	}
	if m.traits.Reads.History {
		set.Easiness, set.Side = &features.Easiness{}, sideOf(m.shape)
		set.Frequent, set.Practice = m.features.Frequent, m.traits.Reads.Practice
	}
	return set.Grown(items, skills)
}

// The names in a model file.
const (
	centroidsTensor  = "features.centroids"
	difficultyPrefix = "features.difficulty."
	easinessPrefix   = "features.easiness."
)

func (m *Model) storeFeatures(t *model.Tensors) {
	if g := m.features.Groups; g != nil {
		model.Put(t, centroidsTensor, g.Centroids.Float32s(), g.Centroids.Shape()...)
	}
	if d := m.features.Difficulty; d != nil {
		putRows(t, difficultyPrefix+"items", d.Items, attemptFields)
		putRows(t, difficultyPrefix+"skills", d.Skills, attemptFields)
	}
	if e := m.features.Easiness; e != nil {
		putRows(t, easinessPrefix+"overall", []features.Effect{e.Overall}, effectFields)
		putRows(t, easinessPrefix+"items", e.Items, itemFields)
		putRows(t, easinessPrefix+"skills", e.Skills, effectFields)
	}
	if m.features.Practice {
		putRows(t, easinessPrefix+"slopes", m.features.Easiness.Items, slopeFields)
		m.storePaths(t)
	}
	m.storeFrequent(t)
}

func (m *Model) loadFeatures(t *model.Tensors) error {
	if m.traits.Reads.Group {
		centroids, err := model.Get[float32](t, centroidsTensor, m.shape.Skills, features.GroupCount-1)
		if err != nil {
			return err
		}
		m.features.Groups = features.NewGroups(centroids)
	}
	if m.traits.Reads.Level {
		items, err1 := getRows(t, difficultyPrefix+"items", m.shape.Items, attemptFields)
		skills, err2 := getRows(t, difficultyPrefix+"skills", m.shape.Skills, attemptFields)
		if err := cmp.Or(err1, err2); err != nil {
			return err
		}
		m.features.Difficulty = features.NewDifficulty(items, skills)
	}
	if m.traits.Reads.History {
		overall, err1 := getRows(t, easinessPrefix+"overall", 1, effectFields)
		items, err2 := getRows(t, easinessPrefix+"items", m.shape.Items, itemFields)
		skills, err3 := getRows(t, easinessPrefix+"skills", m.shape.Skills, effectFields)
		if err := cmp.Or(err1, err2, err3); err != nil {
			return err
		}
		if slices.ContainsFunc(items, func(e features.Item) bool { return e.Weight < 0 }) {
			return errors.New("an item's easiness has a negative weight")
		}
		m.features.Easiness = &features.Easiness{Overall: overall[0], Items: items, Skills: skills}
		m.features.Side = sideOf(m.shape)
	}
	if m.features.Practice = m.traits.Reads.Practice; m.features.Practice {
		withSlopes, err := getRows(t, easinessPrefix+"slopes", m.shape.Items, slopeFields)
		for i, item := range withSlopes {
			m.features.Easiness.Items[i].Slopes = item.Slopes
		}
		return cmp.Or(err, m.loadPaths(t))
	}
	return nil
}

// The columns of a tensor of structs. Each function appends them to a list.

func attemptFields(list []*int32, a *features.Attempts) []*int32 {
	return append(list, &a.Students, &a.Wrong)
}
func effectFields(list []*float32, e *features.Effect) []*float32 {
	return append(list, &e.Logit, &e.Weight)
}

func itemFields(list []*float32, item *features.Item) []*float32 {
	return appendEach(effectFields(list, &item.Effect), item.Profile[:])
}

func slopeFields(list []*float32, item *features.Item) []*float32 {
	return appendEach(list, item.Slopes[:])
}

func appendEach(list []*float32, values []float32) []*float32 {
	for i := range values {
		list = append(list, &values[i])
	}
	return list
}

func putRows[Row any, T model.Element](t *model.Tensors, name string, rows []Row, fields func([]*T, *Row) []*T) {
	list := fields(nil, new(Row))
	values := make([]T, 0, len(rows)*len(list))
	for r := range rows {
		for _, field := range fields(list[:0], &rows[r]) {
			values = append(values, *field)
		}
	}
	model.Put(t, name, values, len(rows), len(list))
}

func getRows[Row any, T model.Element](t *model.Tensors, name string, count int, fields func([]*T, *Row) []*T) ([]Row, error) {
	list := fields(nil, new(Row))
	values, err := model.Get[T](t, name, count, len(list))
	if err != nil {
		return nil, err
	}
	rows := make([]Row, count)
	for r := range rows {
		for _, field := range fields(list[:0], &rows[r]) {
			*field, values = values[0], values[1:]
		}
	}
	return rows, nil
}
