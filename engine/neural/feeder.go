package neural

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// feeder makes the inputs of each training step. That is work for one thread, so on the CPU one
// does it while the others run the step before. A card runs beside the host anyway.
type feeder struct {
	train    datasets.Holdout
	inputs   *graph.Inputs
	training *ops.Training
	batch    graph.Batch
	labels   []int32

	sharer  device.Sharer // nil if the inputs are made only when they are taken
	staging *ops.Staging
}

func newFeeder(train datasets.Holdout, inputs *graph.Inputs, training *ops.Training, threads int) *feeder {
	f := &feeder{train: train, inputs: inputs, training: training, batch: inputs.NewBatch()}
	if sharer, shares := inputs.Device.(device.Sharer); shares && threads > 1 {
		f.sharer, f.staging = sharer, inputs.Stage()
	}
	return f
}

// order asks for the inputs of a step. take gives them to the device, and must be called before the next order.
func (f *feeder) order(step int, windows []ownWindow, features partFeatures) (take func()) {
	set := func() { f.set(step, windows, features) }
	if f.sharer == nil {
		return set
	}
	wait := f.sharer.Meanwhile(set)
	return func() {
		wait()
		f.staging.Commit()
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
