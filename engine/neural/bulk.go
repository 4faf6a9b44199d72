package neural

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
	"github.com/knowtrace/knowtrace/internal/hardware"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// bulk is one call of Predict. Histories are independent, so several runners, each with a device of its own, take blocks of
// students all the way from features to probabilities. No core waits for another, and a card has one runner's work while the next makes more.
type bulk struct {
	*Model
	log         *datasets.Log
	on          model.Compute // of one runner
	largest     load          // of any block
	blocks      chan source
	cpuWeights  func() (*ops.Weights, error) // which all runners on the CPU read
	predictions *model.Predictions
}

// Predict implements model.Model.
func (m *Model) Predict(ctx context.Context, log *datasets.Log, on model.Compute) (*model.Predictions, error) {
	b := &bulk{Model: m, log: log, on: on, predictions: model.NewPredictions(log.Len(), m.Traits())}
	if log.Len() == 0 {
		return b.predictions, nil
	}
	b.cpuWeights = sync.OnceValues(func() (*ops.Weights, error) { return m.weightsOn(cpu.New(1)) })
	runners := b.divide()
	running, ctx := errgroup.WithContext(ctx)
	for range runners {
		running.Go(func() error { return b.run(ctx) })
	}
	err := running.Wait()
	if on.Card != nil && errors.Is(err, device.ErrOutOfMemory) {
		err = model.Advise(err, "use {device} cpu")
	}
	if err != nil {
		return nil, err
	}
	return b.predictions, nil
}

// divide cuts the log into blocks, shares the threads out, and returns the number of runners.
func (b *bulk) divide() (runners int) {
	// Answers in a block: enough to be worth a runner's set-up, and on the CPU so few that their features stay in cache.
	least, most, workers := 1<<13, 1<<15, b.on.Workers()
	if runners = workers; b.on.Card != nil {
		const streams = 4
		least, most, runners = 1<<15, 1<<18, min(workers, streams)
	}
	runners = min(runners, max(b.log.Len()/least, 1))
	count := runners * numeric.CeilDiv(b.log.Len(), runners*most)
	b.blocks = make(chan source, count+1) // students without answers may come last
	for first, block := range b.log.Blocks(numeric.CeilDiv(b.log.Len(), count)) {
		if block.Len() > 0 {
			b.blocks <- source{log: block, offset: first}
			b.largest = load{max(b.largest.answers, block.Len()), max(b.largest.students, len(block.Students))}
		}
	}
	close(b.blocks)
	runners = min(runners, len(b.blocks))
	b.on.Threads = workers / runners
	return runners
}

func (m *Model) weightsOn(d device.Device) (*ops.Weights, error) {
	weights := m.layers.On(d)
	weights.Write(m.weights)
	return weights, d.Err()
}

// run is one runner.
func (b *bulk) run(ctx context.Context) error {
	d, err := hardware.Open(b.on)
	if err != nil {
		return err
	}
	defer func() { _ = d.Close() }() // every result has been read by then
	weightsOf := b.cpuWeights
	if b.on.Card != nil {
		weightsOf = func() (*ops.Weights, error) { return b.weightsOn(d) }
	}
	weights, err := weightsOf()
	if err != nil {
		return err
	}
	p, err := b.newPredictor(d, b.on, weights, source{log: b.log}, b.largest)
	if err != nil {
		return err
	}
	var spare features.Columns
	for p.source = range b.blocks {
		p.columns = b.columnsOf(ctx, p.log, spare)
		if spare = p.columns; b.predictions.Group != nil {
			copy(b.predictions.Group[p.offset:], p.columns.Asked().Groups(0, p.log.Len()))
		}
		finish, err := p.start(ctx, b.predictions)
		if err == nil {
			err = finish()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
