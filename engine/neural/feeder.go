package neural

import (
	"sync/atomic"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// feeder makes the inputs of each training step. That is work for one thread, so given others it is done ahead: on the
// CPU beside the step before, and for a card some steps ahead of the thread that calls the driver.
type feeder struct {
	train    datasets.Holdout
	inputs   *graph.Inputs
	training *ops.Training
	batch    graph.Batch
	labels   []int32
	threads  int
	stagings [8]ops.Staging
}

func newFeeder(train datasets.Holdout, inputs *graph.Inputs, training *ops.Training, threads int) *feeder {
	return &feeder{train: train, inputs: inputs, training: training, batch: inputs.NewBatch(), threads: threads}
}

// feed starts on the inputs of the steps from first on. Each call of take gives the device those of the next one. Call stop at the end.
func (f *feeder) feed(first int, batches part, features partFeatures) (take, stop func()) {
	set := func(i int) { f.set(first+i, batches[i], features) }
	sharer, shares := f.inputs.Device.(device.Sharer)
	switch {
	case shares && f.threads > 1:
		return f.beside(sharer, len(batches), set)
	case !shares && f.threads > 2: // the second has the reviews to do
		return f.ahead(len(batches), set)
	}
	next := 0
	return func() { set(next); next++ }, func() {}
}

func (f *feeder) beside(sharer device.Sharer, steps int, set func(int)) (take, stop func()) {
	staging, next := &f.stagings[0], 0
	f.inputs.Stage(staging)
	setNext := func() { set(next); next++ }
	wait := sharer.Meanwhile(setNext)
	return func() {
		wait()
		if staging.Commit(); next < steps {
			wait = sharer.Meanwhile(setNext)
		}
	}, func() { wait() }
}

func (f *feeder) ahead(steps int, set func(int)) (take, stop func()) {
	ready := make(chan *ops.Staging, len(f.stagings)-2) // one more is being filled, and one committed
	var stopped atomic.Bool
	go func() {
		defer close(ready)
		for i := 0; i < steps && !stopped.Load(); i++ {
			staging := &f.stagings[i%len(f.stagings)]
			f.inputs.Stage(staging)
			set(i)
			ready <- staging
		}
	}()
	return func() { (<-ready).Commit() }, func() {
		stopped.Store(true)
		for range ready { // until the goroutine has ended
		}
	}
}

func (f *feeder) set(step int, windows []ownWindow, features partFeatures) {
	f.batch.Reset(f.train.Log.Sets)
	for _, w := range windows {
		f.batch.Add(f.train.Log, features.of(w.student), w.first, w.first+w.length, device.NoSlot, device.NoSlot)
	}
	f.inputs.SetStep(step)
	f.inputs.Set(&f.batch)
	f.training.SetLabels(f.maskedLabels())
}

// maskedLabels masks the answers that are only context.
func (f *feeder) maskedLabels() []int32 {
	if f.train.Scored == nil {
		return f.batch.Correct
	}
	f.labels = append(f.labels[:0], f.batch.Correct...)
	for row, a := range f.batch.Place {
		if !f.train.Scored[a] {
			f.labels[row] = device.Masked
		}
	}
	return f.labels
}
