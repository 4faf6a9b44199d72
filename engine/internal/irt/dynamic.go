package irt

import (
	"cmp"
	"context"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// FitDynamic fits Rasch's model with an ability that takes a normal step after each answer.
func FitDynamic(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
	d, log := Rasch.design(job), online.WithItems(job.Train)
	counts := tallies(log, d.count())
	first, err := d.link(counts)
	if err != nil {
		return nil, model.Report{}, err
	}
	at := &filtered{d.start(counts, job), population{drift: cmp.Or(d.known.drift, usualDrift), group: first}}
	result, err := fitFilter(ctx, job, d, log, counts, at)
	if err != nil {
		return nil, model.Report{}, err
	}
	b, report := d.finish(job, log, counts, *at, result, numeric.Bit(d.known.drift == 0))
	return &filterModel{b, at.population, true}, report, nil
}

// LoadDynamic reads a model of FitDynamic.
func LoadDynamic(_ model.Settings, shape model.Shape, t *model.Tensors) (model.Model, error) {
	loader := &online.Loader{Tensors: t}
	drift, g := loader.Floats("irt.drift", drifts, 1), loadGroup(loader, 1)
	b, err := loadBank(loader, newLayout(shape.Items, 1, nil), shape.Skills)
	if err != nil {
		return nil, err
	}
	return &filterModel{b, population{drift: drift[0], group: g}, true}, nil
}
