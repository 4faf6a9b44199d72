package neural

import (
	"context"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/internal/memo"
)

// The steps of a fit that do not depend on the weights. Networks on the same fold take each from whichever comes first.

func withoutTimes(ctx context.Context, log *datasets.Log) *datasets.Log {
	type timed struct{ log *datasets.Log }
	return memo.Do(ctx, timed{log}, func() *datasets.Log {
		untimed := *log
		untimed.Time = nil
		return &untimed
	})
}

func sharedSplit(ctx context.Context, job model.Job) data {
	type origin struct {
		train, valid *datasets.Log
		seed         uint64
		small        bool
		context      *datasets.Log
		start        *model.Start
	}
	return memo.Do(ctx, origin{job.Train, job.Valid, job.Settings.Seed, isSmall(job), job.Context.Log, job.Start}, func() data { return splitForValidation(job) })
}

func sharedGroups(ctx context.Context, job model.Job, train *datasets.Log) *features.Groups {
	type origin struct {
		train *datasets.Log
		seed  uint64
	}
	return memo.Do(ctx, origin{train, job.Settings.Seed}, func() *features.Groups {
		return features.FitGroups(train, job.Shape.Skills, job.Settings.Seed, job.Compute.Workers())
	})
}

// shareFeatures is fitFeatures, once for all networks that read the same ones.
func (m *Model) shareFeatures(ctx context.Context, job model.Job, d *data) {
	type origin struct {
		train, valid                    *datasets.Log
		seed                            uint64
		leak                            model.Leak
		start                           *model.Start
		group, level, history, practice bool
		frequent                        int // items, which follow from their count
	}
	type fitted struct {
		set          features.Set
		train, valid features.Columns
		source       *features.OutOfFold
		parts        int
	}
	reads := m.traits.Reads
	f := memo.Do(ctx, origin{d.train, d.valid.Log, job.Settings.Seed, job.Leak, job.Start, reads.Group, reads.Level, reads.History, reads.Practice, m.features.Frequent.Len()}, func() fitted {
		m.fitFeatures(ctx, job, d)
		return fitted{m.features, d.trainColumns, d.validColumns, d.trainSource, d.parts}
	})
	m.features, d.trainColumns, d.validColumns, d.trainSource, d.parts = f.set, f.train, f.valid, f.source, f.parts
}

// columnsOf returns the features of a block. Those of a log with several blocks are not kept, and take the memory of spare.
func (b *bulk) columnsOf(ctx context.Context, block *datasets.Log, spare features.Columns) features.Columns {
	type origin struct {
		set features.Set
		log *datasets.Log
	}
	compute := func() features.Columns { return b.features.ComputeIn(spare, block, b.on.Workers()) }
	if block.Len() < b.log.Len() {
		return compute()
	}
	return memo.Do(ctx, origin{b.features, b.log}, compute)
}
