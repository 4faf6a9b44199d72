package neural

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Every random choice follows from the seed and the step's number, so the
// position and these matrices are all that a fit needs to go on bit for bit.
const positionTensor, bestPrefix = "position", "best."

// matrices yields what the device holds of a fit, by its prefix in a checkpoint.
func (t *trainer) matrices(yield func(string, *ops.Weights) bool) {
	prefixes := []string{weightsPrefix, "mean.", "square.", "average."}
	for i, weights := range []*ops.Weights{t.current, t.optimizer.Mean, t.optimizer.Square, t.average.sum} {
		if weights != nil && !yield(prefixes[i], weights) {
			return
		}
	}
}

// checkpoint ends the review in progress, copies the state from the device, and saves it while training goes on.
func (t *trainer) checkpoint() error {
	if err := t.settle(); err != nil || t.job.Checkpoints == nil {
		return err
	}
	var state model.Tensors
	for prefix, weights := range t.matrices {
		values, err := weights.Read()
		if err != nil {
			return err
		}
		t.putValues(&state, prefix, values)
	}
	if t.best != nil {
		t.putValues(&state, bestPrefix, t.best)
	}
	text, err := json.Marshal(t.position)
	model.Put(&state, positionTensor, text)
	return cmp.Or(err, t.saver.start(func() error { return t.job.Checkpoints.Save(&state) }))
}

func (t *trainer) checkpointWanted() bool {
	if paced, is := t.job.Checkpoints.(model.Paced); is {
		return paced.Due()
	}
	return t.job.Checkpoints != nil
}

func (t *trainer) restore() error {
	if last, found := lastPosition(t.job); !found || last.Update != t.Update {
		return nil // an update without an epoch 0 counted its answers otherwise, so it starts again
	}
	if err := t.restoreFrom(t.job.Checkpoints.Last()); err != nil {
		return fmt.Errorf("the checkpoint is damaged: %w", err)
	}
	return nil
}

func readPosition(state *model.Tensors) (p position, err error) {
	text, err := model.Get[byte](state, positionTensor, model.AnyLength)
	err = cmp.Or(err, json.Unmarshal(text, &p))
	return p, err
}

// resumesUsualFit reports whether the job has a checkpoint that did not follow the rule for small data. A fit ends as it began.
func resumesUsualFit(job model.Job) bool {
	last, found := lastPosition(job)
	return found && !last.Small && job.Start == nil
}

func lastPosition(job model.Job) (last position, found bool) {
	if job.Checkpoints == nil || job.Checkpoints.Last() == nil {
		return last, false
	}
	last, err := readPosition(job.Checkpoints.Last())
	last.Update = last.Update || err != nil && job.Start != nil // so that restore goes on to report the damage
	return last, true
}

func (t *trainer) restoreFrom(state *model.Tensors) error {
	var err error
	if t.position, err = readPosition(state); err != nil {
		return err
	}
	epochs, steps := len(t.Epochs), t.schedule.steps
	if t.Step < epochs*steps || t.Step > (epochs+1)*steps || t.BestEpoch < 0 || t.BestEpoch == 0 && epochs > 0 && !t.Update || t.BestEpoch > epochs ||
		t.Unproven < 0 || t.Unproven > epochs {
		return errors.New("its position does not fit the data")
	}
	for prefix, weights := range t.matrices {
		values, err := t.getValues(state, prefix)
		if err != nil {
			return err
		}
		weights.Write(values)
	}
	if t.BestEpoch > 0 {
		t.best, err = t.getValues(state, bestPrefix)
	}
	return err
}

// saver runs one save at a time in the background.
type saver struct {
	done chan error
	last time.Time
}

// due reports whether the end of an epoch on a card is worth a checkpoint. There an epoch may take less time than a save.
func (s *saver) due() bool { return time.Since(s.last) > 2*time.Second }

// overdue reports whether an epoch that began at start has gone on for long without a checkpoint.
func (s *saver) overdue(start time.Time) bool {
	const interval = 3 * time.Minute
	return time.Since(start) > interval && time.Since(s.last) > interval
}

// start returns the error of the save before.
func (s *saver) start(save func() error) error {
	if err := s.wait(); err != nil {
		return err
	}
	done := make(chan error, 1)
	s.done, s.last = done, time.Now()
	go func() { done <- save() }()
	return nil
}

func (s *saver) wait() error {
	done := s.done
	if s.done = nil; done == nil {
		return nil
	}
	return <-done
}
