package neural

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// ErrDiverged is wrapped by the error of a fit whose numbers overflowed.
var ErrDiverged = errors.New("training diverged")

// review is the scores of an epoch, and the weights that it ended with.
type review struct {
	epoch   model.Epoch
	weights ops.Values
	factor  float64 // see logitFactor; 0 if there is none
	err     error
}

// reviewer scores one epoch at a time in the background. While it does, its other fields are that goroutine's.
type reviewer struct {
	result chan *review // nil while no review is in progress

	logits      []float32
	outcomes    []bool
	learnt      []bool
	predictions *model.Predictions
	deviceIdle  time.Time // when the device had done all of the last epoch's work
}

func (r *reviewer) ready() bool { return len(r.result) > 0 }

// take waits for the review in progress. It returns nil if there is none.
func (r *reviewer) take() *review {
	result := r.result
	if r.result = nil; result == nil {
		return nil
	}
	return <-result
}

// startReview queues the validation of the epoch that began at start, and the reading of all that its review needs.
func (t *trainer) startReview(ctx context.Context, number int, start time.Time) (err error) {
	r, undefined := &t.reviewer, metrics.Score(math.NaN())
	read := t.logits.drain(r.logits)
	waitForTraining := t.device.Fetch(read)
	r.logits, r.outcomes, t.outcomes = read.To, t.outcomes, r.outcomes[:0]
	r.learnt, t.learnt = t.learnt, r.learnt[:0]
	epoch := model.Epoch{Epoch: number, Answers: t.answers, ValidLoss: undefined, ValidAUC: undefined}
	t.answers = 0
	trained := make(chan error, 1)
	go func() { // the clock must stop now, however long it takes to queue the validation
		err := waitForTraining()
		epoch.Seconds = min(time.Since(start), time.Since(r.deviceIdle)).Seconds()
		trained <- err
	}()
	runtime.Gosched() // the threads of a CPU device leave it no idle core

	t.average.publish(t.Step)
	finishValidation := func() error { return nil }
	if t.validator != nil {
		if r.predictions == nil {
			r.predictions = model.NewPredictions(t.valid.Log.Len(), model.Traits{})
		}
		if finishValidation, err = t.validator.start(ctx, r.predictions); err != nil {
			return cmp.Or(<-trained, explainDivergence(err, number))
		}
	}
	weights, waitForWeights := t.average.weights.Fetch()

	result := make(chan *review, 1)
	r.result = result
	go func() {
		err := cmp.Or(<-trained, waitForWeights())
		r.deviceIdle = time.Now()
		done := &review{epoch: epoch, weights: weights}
		if err = cmp.Or(err, finishValidation()); err == nil {
			err = t.score(done)
		}
		done.err = explainDivergence(err, number)
		result <- done
	}()
	return nil
}

func (t *trainer) score(done *review) error {
	r, epoch := &t.reviewer, &done.epoch
	if !model.Finite(r.logits) || slices.ContainsFunc(done.weights, func(values []float32) bool { return !model.Finite(values) }) {
		return errNotANumber
	}
	logits, outcomes := metrics.Keep(r.logits, r.learnt), metrics.Keep(r.outcomes, r.learnt)
	epoch.TrainLoss, epoch.TrainAUC = metrics.LogitLoss(logits, outcomes), metrics.AUC(logits, outcomes)
	if t.validator != nil {
		probability, correct := metrics.Keep(r.predictions.Probability, t.valid.Scored), metrics.Keep(t.valid.Log.Correct, t.valid.Scored)
		epoch.ValidLoss, epoch.ValidAUC = metrics.LogLoss(probability, correct), metrics.AUC(probability, correct)
		if t.scalesLogits() {
			done.factor = logitFactor(probability, correct)
		}
	}
	return nil
}

func explainDivergence(err error, epoch int) error {
	if errors.Is(err, errNotANumber) {
		return model.Advise(fmt.Errorf("%w in epoch %d: the loss is NaN", ErrDiverged, epoch), "lower {rate}")
	}
	return err
}
