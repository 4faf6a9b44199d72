package bench

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// fit trains for exactly that many epochs.
func (t *trial) fit(ctx context.Context, epochs int, seed uint64, options engine.Options) (*engine.Model, model.Report, error) {
	settings := t.Settings.Clone()
	settings.Seed, settings.Network.Epochs = seed, epochs
	options.SkipMastery = true
	return engine.Fit(ctx, t.Train, settings, options)
}

// tokenValid stands in for the validation data where its time would be counted.
func (t *trial) tokenValid() *datasets.Log {
	return t.Valid.Select(func(student, _ int) bool { return student == 0 })
}

func (t *trial) timeOn(ctx context.Context, on model.Compute) (timing Timing, err error) {
	peak := watchProcessMemory
	if on.Card != nil {
		peak = t.watchCardMemory
	}
	var report model.Report
	var fitSeconds float64
	peakBytes := peak(func() {
		start := time.Now()
		t.model, report, err = t.fit(ctx, 1+t.Repeats, t.Settings.Seed, engine.Options{Valid: t.Valid, Compute: on})
		fitSeconds = time.Since(start).Seconds()
	})
	if err != nil {
		return timing, err
	}
	var epochs []Epoch
	var predictions []float64
	for _, epoch := range report.Epochs {
		start := time.Now()
		if _, err := t.model.Predict(ctx, t.Train, on); err != nil {
			return timing, err
		}
		epochs, predictions = append(epochs, Epoch{epoch.Seconds, epoch.ValidAUC}), append(predictions, time.Since(start).Seconds())
	}
	if timing = newTiming(t.Train.Len(), epochs, predictions, fitSeconds, peakBytes); t.Ops {
		timing.Ops, err = t.timeOps(ctx, on)
	}
	return timing, err
}

func (t *trial) watchCardMemory(during func()) int64 {
	t.Card.PeakMemory()
	during()
	return t.Card.PeakMemory()
}

// timeTogether trains five seeds side by side on the card, as an experiment does its folds. The clock
// runs from when all have warmed up until all are done, so it also counts their work between epochs.
func (t *trial) timeTogether(ctx context.Context) (Timing, error) {
	const jobs = 5
	var warming, running sync.WaitGroup
	var failures [jobs]error
	var seconds float64
	warming.Add(jobs)
	valid := t.tokenValid()
	peakBytes := t.watchCardMemory(func() {
		for job := range jobs {
			running.Go(func() {
				warm := sync.OnceFunc(func() { warming.Done(); warming.Wait() })
				defer warm() // if it fails first
				options := engine.Options{Valid: valid, Compute: t.onCard(), Progress: func(p model.Progress) {
					if p.Epoch != nil {
						warm()
					}
				}}
				_, _, failures[job] = t.fit(ctx, 1+t.Repeats, t.Settings.Seed+uint64(job), options)
			})
		}
		warming.Wait()
		start := time.Now()
		running.Wait()
		seconds = time.Since(start).Seconds()
	})
	return Timing{Train: rateOf(jobs*t.Repeats*t.Train.Len(), []float64{seconds}), PeakBytes: peakBytes}, cmp.Or(failures[:]...)
}

func (t *trial) largestDifference(ctx context.Context) (*float64, error) {
	want, err1 := t.model.Predict(ctx, t.Valid, t.onCPU())
	got, err2 := t.model.Predict(ctx, t.Valid, t.onCard())
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	largest := 0.0
	for i, p := range want.Probability {
		largest = max(largest, math.Abs(got.Probability[i]-p))
	}
	return &largest, nil
}
