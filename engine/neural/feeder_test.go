package neural_test

import (
	"context"
	"errors"
	"testing"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

func TestStepsMadeAheadOfACardGiveTheSameModel(t *testing.T) {
	settings := plusSettings(t)
	settings.Network.Epochs, settings.Network.Batch = 2, 4
	fit := func(ctx context.Context, threads int, progress func(model.Progress)) (*engine.Model, model.Report, error) {
		return engine.Fit(ctx, pairs(1, 150), settings, engine.Options{Compute: model.Compute{Threads: threads, Card: cardOnCPU{}}, Progress: progress, SkipMastery: true})
	}
	inTurn, _, err1 := fit(t.Context(), 1, nil)
	ahead, _, err2 := fit(t.Context(), 3, nil)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	if ahead.Checksum() != inTurn.Checksum() {
		t.Error("the models differ")
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := fit(ctx, 3, func(p model.Progress) {
		if p.Share > 0.1 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a fit that was stopped within an epoch ended with %v", err)
	}
}
