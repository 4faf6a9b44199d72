package neural

import (
	"math"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/ops"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// average is an exponential running mean of the weights. It evens out the noise of
// the last steps, as a falling learning rate would, without knowing when training ends.
type average struct {
	weights *ops.Weights // to validate and keep, after publish
	sum     *ops.Weights // starts at zero; nil if there is no averaging
	every   int          // steps between samples
	keep    float64
	sample  device.Kernel
}

// averageSpan returns the steps that the mean spans. Muon moves weights so fast that those of distant steps have no useful mean.
func averageSpan(s model.Network, stepsInEpoch int) float64 {
	const mostWithMuon = 500
	span := s.Average * float64(stepsInEpoch)
	if s.Optimizer == model.Muon {
		return min(span, mostWithMuon)
	}
	return span
}

// newAverage spans that many steps. It samples them sparsely, because a sample touches every row of every table.
func newAverage(layers *graph.Layers, d device.Device, current *ops.Weights, span float64) *average {
	const samplesInSpan = 24
	if span <= 1 {
		return &average{weights: current}
	}
	a := &average{weights: layers.On(d), sum: layers.On(d), every: max(1, int(span/samplesInSpan))}
	a.keep = 1 - float64(a.every)/span
	a.sample = d.Record(a.sum.Blend(float32(a.keep), float32(1-a.keep), current))
	return a
}

func (a *average) after(step int) {
	if a.sum != nil && (step-1)%a.every == 0 {
		a.sample()
	}
}

// publish makes up for the zeros that the sum started from.
func (a *average) publish(step int) {
	if a.sum != nil {
		a.weights.Blend(0, float32(1/(1-math.Pow(a.keep, float64(numeric.CeilDiv(step, a.every))))), a.sum)()
	}
}
