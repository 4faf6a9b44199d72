package neural

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/ops"
	"github.com/knowtrace/knowtrace/internal/hardware"
)

// trainer is one fit on one device. It keeps a card busy by queueing the next epoch while the last is reviewed.
type trainer struct {
	*Model
	data
	position
	job      model.Job
	settings model.Network
	schedule *schedule

	device    device.Device
	current   *ops.Weights
	optimizer ops.Optimizer
	average   *average
	best      ops.Values

	feeder    *feeder
	training  *ops.Training
	step      device.Kernel
	logits    *collector
	outcomes  []bool // of the collected logits
	learnt    []bool // likewise, whether each counts in the loss; nil without context
	answers   int    // in the current epoch
	validator *predictor
	reviewer  reviewer
	saver     saver
}

// position is all of a fit's state besides its matrices.
type position struct {
	Step      int // steps done in all
	Epochs    []model.Epoch
	BestEpoch int     // the one kept
	Factor    float64 `json:",omitempty"` // for its logits; see logitFactor
	Unproven  int     `json:",omitempty"` // a later epoch that validates better, but perhaps by luck
	Small     bool    `json:",omitempty"` // whether the fit began by the rule for small data
	Update    bool    `json:",omitempty"` // whether it has an epoch 0
}

// newTrainer may return a trainer to close with its error.
func (m *Model) newTrainer(job model.Job, d data) (*trainer, error) {
	dev, err := hardware.Open(job.Compute)
	if err != nil {
		return nil, err
	}
	s := *job.Settings.Network
	t := &trainer{Model: m, data: d, job: job, settings: s, device: dev, current: m.layers.On(dev), position: position{Small: d.small, Update: job.Start != nil}}
	t.schedule = newSchedule(d.inContext(), s.Window, s.Batch, d.parts, job.Settings.Seed)
	t.optimizer = ops.Optimizer{
		Rule: device.SGD, Rate: float32(s.Rate), Momentum: float32(s.Momentum), Clip: float32(s.Clip), Decay: float32(s.WeightDecay),
		Schedule: t.schedule.ofRate(s), Mean: m.layers.On(dev), Muon: s.Optimizer == model.Muon,
	}
	t.optimizer.Clip *= float32(math.Sqrt(float64(max(s.Ensemble, 1)))) // the norm is over all members
	if s.Optimizer != model.SGD {
		t.optimizer.Rule, t.optimizer.Square = device.Adam, m.layers.On(dev)
	}
	t.average = newAverage(m.layers, dev, t.current, averageSpan(s, t.schedule.steps))
	if err := t.compile(); err != nil {
		return t, err
	}
	first := m.firstWeights(job)
	if d.regression != nil {
		m.startAsRegression(first, d.regression)
	}
	if t.current.Write(first); t.Update {
		t.best = first
	}
	return t, t.restore()
}

func (t *trainer) compile() (err error) {
	config := ops.Config{Device: t.device, Weights: t.current, Mode: ops.Train, Seed: uint32(t.job.Settings.Seed), Overlap: t.job.Compute.Card != nil}
	inputs, outputs := graph.Build(t.network, config, t.schedule.capacity().For(t.train))
	t.trainColumns = inputs.Keep(t.trainColumns)
	// The same scale for every batch, so that an answer counts the same among long windows as among short ones.
	scale := float32(t.schedule.steps) / float32(t.schedule.answers)
	if t.settings.Optimizer == model.SGD {
		// The paper's loss is a sum along each sequence. On the mean, its rate would barely move the weights.
		scale = float32(t.schedule.steps) / float32(len(t.schedule.windows))
	}
	if t.training, err = inputs.CompileTraining(&t.layers.Parameters, scale, outputs.Trained()...); err != nil {
		return err
	}
	t.logits = newCollector(t.device, t.training.Outputs[0], t.train.Len())
	t.outcomes = make([]bool, 0, t.logits.values.Cols)
	update := t.training.Update(t.optimizer)
	t.step = t.device.Record(func() {
		t.training.Run()
		t.logits.collect()
		update()
	})
	t.feeder = newFeeder(t.inContext(), inputs, t.training, t.job.Compute.Workers())
	if t.valid.Log != nil {
		t.validator, err = t.newValidator(t.device, t.job.Compute, t.average.weights, source{t.valid.Log, t.validColumns, 0})
	}
	return cmp.Or(err, t.device.Err())
}

func (t *trainer) close() { _ = t.device.Close() } // every result has been read by then

func (t *trainer) run(ctx context.Context) (err error) {
	for epoch := len(t.Epochs) + 1; err == nil && !t.finishedAfter(epoch-1); epoch++ {
		start := time.Now()
		if err = t.trainEpoch(ctx, epoch, start); err == nil {
			err = t.endEpoch(ctx, epoch, start)
		}
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return cmp.Or(t.checkpoint(), t.saver.wait(), err)
	}
	return cmp.Or(t.settle(), err, t.saver.wait())
}

// trainEpoch queues what is left of an epoch.
func (t *trainer) trainEpoch(ctx context.Context, epoch int, start time.Time) error {
	parts, done := t.schedule.epoch(epoch), t.Step-(epoch-1)*t.schedule.steps
	for ; len(parts) > 0 && done >= len(parts[0]); parts = parts[1:] {
		done -= len(parts[0])
	}
	if len(parts) == 0 {
		return nil
	}
	parts[0] = parts[0][done:]
	next := t.startFeatures(parts[0])
	for i, batches := range parts {
		features := next()
		if i+1 < len(parts) {
			next = t.startFeatures(parts[i+1])
		}
		if err := t.trainPart(ctx, batches, features, epoch, start); err != nil {
			return err
		}
	}
	return nil
}

func (t *trainer) trainPart(ctx context.Context, batches part, features partFeatures, epoch int, start time.Time) error {
	take, stop := t.feeder.feed(t.Step+1, batches, features)
	defer stop()
	for _, batch := range batches {
		if t.reviewer.ready() {
			if err := t.settle(); err != nil {
				return err
			}
		}
		if err := cmp.Or(ctx.Err(), t.training.Err()); err != nil {
			return err
		}
		t.job.Progress(model.Progress{Round: epoch, Rounds: t.settings.Epochs, Share: float64(t.Step%t.schedule.steps) / float64(t.schedule.steps)})
		take()
		t.trainBatch(batch)
		if t.saver.overdue(start) {
			if err := t.checkpoint(); err != nil {
				return err
			}
		}
	}
	return t.training.Err()
}

// endEpoch starts the review of an epoch. It waits for the outcome only if something depends on it.
func (t *trainer) endEpoch(ctx context.Context, epoch int, start time.Time) error {
	if err := t.settle(); err != nil {
		return err
	}
	if err := t.startReview(ctx, epoch, start); err != nil {
		return err
	}
	onCPU := t.job.Compute.Card == nil // where the review would only take a core from the training
	switch {
	case (onCPU || t.saver.due()) && t.checkpointWanted():
		return t.checkpoint()
	case onCPU || t.finishedAfter(epoch):
		return t.settle()
	}
	return nil
}

// settle waits for the review in progress, if there is one, and judges its epoch.
func (t *trainer) settle() error {
	r := t.reviewer.take()
	if r == nil {
		return nil
	}
	if r.err != nil {
		return r.err
	}
	t.judge(r)
	t.Epochs = append(t.Epochs, r.epoch)
	t.job.Progress(model.Progress{Round: r.epoch.Epoch, Rounds: t.settings.Epochs, Share: 1, Epoch: &r.epoch})
	return nil
}

// trainBatch runs a step, whose inputs the device has.
func (t *trainer) trainBatch(windows []ownWindow) {
	// In a very long epoch the training metrics cover only the last steps.
	if t.logits.full() {
		t.logits.forget()
		t.outcomes, t.learnt = t.outcomes[:0], t.learnt[:0]
	}
	for _, w := range windows {
		if t.outcomes = append(t.outcomes, t.train.Correct[w.first:w.first+w.length]...); t.trained != nil {
			t.learnt = append(t.learnt, t.trained[w.first:w.first+w.length]...)
		}
	}
	t.Step++
	t.logits.reserve(rowsOf(windows))
	t.step()
	t.average.after(t.Step)
	t.answers += rowsOf(windows)
}
