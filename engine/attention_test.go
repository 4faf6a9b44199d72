package engine_test

import (
	"math"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
)

func TestAnAttentionStateGrowsWithTheAnswersUpToTheWindow(t *testing.T) {
	settings := quickSettings(t, "sakt")
	settings.Network.Hidden, settings.Network.Epochs = 16, 1
	tracer, window := fit(t, settings, classroom(1, 10, 20), 1).Fitted().NewTracer(), settings.Network.Window
	empty := len(must(tracer.AppendBinary(nil))(t))
	for answers := 1; answers < 3*window; answers++ {
		tracer.Observe(model.Question{Skills: []int32{0}, Time: math.NaN()}, model.Outcome{})
		if got, want := len(must(tracer.AppendBinary(nil))(t))-empty, min(answers, window)*2*16*4; got != want || empty > 100 {
			t.Fatalf("%d answers add %d bytes to %d, want %d", answers, got, empty, want)
		}
	}
}
