//go:build gpu

package cuda_test

import (
	"sync"
	"testing"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/internal/testnetwork"
)

var registerGated = sync.OnceValue(func() error {
	return engine.Register(neural.Kind("gated", "a test", func(s graph.Sizes, _ model.Network) graph.Network { return testnetwork.NewGated(s) },
		model.Network{Hidden: 21, Optimizer: model.SGD, Rate: 0.5, Momentum: 0.9, Clip: 0.1, Epochs: 2, Batch: 4, Window: 20}))
})

// Here the kernels that no stock network uses share launches, and follow one another in strands.
func TestLayerNormConcatAndGRUInANetwork(t *testing.T) {
	if err := registerGated(); err != nil {
		t.Fatal(err)
	}
	const longest = 20
	card, settings := workingCards(t)[0], defaults(t, "gated")
	expectSameOnPlainPaths(t, card, settings, longest, expectAsOnCPU(t, card, settings, longest))
}
