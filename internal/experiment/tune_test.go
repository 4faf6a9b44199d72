package experiment

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
)

func TestTuningMendsABadRateOnAnyShards(t *testing.T) {
	start := quick(t, "dkt")
	start.Network.Rate, start.Network.Epochs = 3e-4, 6
	search := Search{
		Data: folded(classroom(1, 45, 12), datasets.ByStudent), Folds: 1, Start: start,
		Knobs: KnobsOf(start)[:1], Trials: 25, Objective: ByLogLoss,
	}
	r := &Runner{Dir: t.TempDir()}
	want, files, err := r.Tune(t.Context(), search)
	if err := r.Publish(t.Context(), must(files, err)(t)...); err != nil {
		t.Fatal(err)
	}
	first := want.Trials[slices.IndexFunc(want.Trials, func(t Trial) bool { return t.Number == 1 })]
	if want.Settings.Network.Rate < 10*start.Network.Rate || !(want.Best.LogLoss < first.LogLoss-0.02) || len(want.Trials) != 25 {
		t.Errorf("the best of %d trials is %v, the first %v", len(want.Trials), want.Best, first)
	}
	if read := must(ReadSettings(r.Dir, ""))(t); !reflect.DeepEqual(read, want.Settings) {
		t.Errorf("the settings file holds %v, want %v", read.Network, want.Settings.Network)
	}

	// One shard after the other: the first must not wait for the second.
	dir := t.TempDir()
	_, _, err = (&Runner{Dir: dir, Shard: Shard{1, 2}}).Tune(t.Context(), search)
	if _, pending := errors.AsType[*PendingError](err); !pending {
		t.Fatalf("the first shard gave %v", err)
	}
	got, _, err := (&Runner{Dir: dir, Shard: Shard{0, 2}}).Tune(t.Context(), search)
	if !slices.EqualFunc(must(got, err)(t).Trials, want.Trials, func(a, b Trial) bool { return a.LogLoss == b.LogLoss && a.Number == b.Number }) {
		t.Errorf("shards tried %v, one runner %v", got.Trials, want.Trials)
	}
}

func TestEveryModelHasKnobsThatStayValid(t *testing.T) {
	for _, kind := range engine.Kinds() {
		start := must(engine.Defaults(kind.Name))(t)
		knobs := KnobsOf(start)
		if len(knobs) == 0 {
			t.Errorf("%s has nothing to tune", kind.Name)
		}
		for _, knob := range knobs {
			low, high := start.Clone(), start.Clone()
			knob.turn(&low, 0)
			knob.turn(&high, 1)
			if err := errors.Join(kind.Check(low), kind.Check(high)); err != nil || reflect.DeepEqual(low, high) {
				t.Errorf("%s, %s: from %s to %s, error %v", kind.Name, knob.Name, knob.text(&low), knob.text(&high), err)
			}
		}
	}
}
