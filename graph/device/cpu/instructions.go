package cpu

import (
	"os"
	"sync"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// InstructionSet is one implementation of the inner loops. All that is not an inner
// loop (blocking, packing, threads) is written once, on top of it. The plain Go
// loops in portable*.go are the specification.
//
// Unless a loop says otherwise, the length of its first slice is the amount of work
// and is a whole number of vectors, not zero. Strides count floats.
type InstructionSet struct {
	Name  string
	lanes int

	tiles     [panelVectors][]tileLoop // by vectors-1, then rows-1
	dotRows   func(out, a, b []float32)
	transpose func(to, from []float32, toStride, fromStride, blocks int)

	sparseRows [sparseVectors]sparseLoop // by vectors-1
	compress   func(values []float32, index, starts []int32, a []float32, stride, width int)

	setRows, addRows func(to, from []float32, index []int32, toStride, fromStride, width int, scale float32)
	prefetchRows     func(from []float32, index []int32, stride, width int) // a hint, for rows that setRows will read or write
	multiplyRows     func(out, a, b []float32, aIndex, bIndex []int32, aStride, bStride, width int)
	blendRows        func(out, a, b []float32, aIndex, bIndex []int32, aStride, bStride, width int, aScale, bScale float32)
	widenRows        func(out []float32, in []int16, index []int32, units []float32, inStride int)
	sumSquares       func(x []float32) float32
	dropout          func(out, in []float32, width int, counter, cols, threshold uint32, scale float32)
	adam             func(weights, mean, square, gradient []float32, c *adamConstants)

	sigmoid, tanh, relu, exp                    func(out, in []float32)
	sigmoidGradient, tanhGradient, reluGradient func(out, y, gradient []float32)

	lstm         func(h, cell, saved, z []float32, hidden int)
	lstmGradient func(dh, dCell, dz, saved []float32, hidden int)
	gru          func(h, saved, x, y []float32, hidden int)
	gruGradient  func(dh, dx, dy, saved []float32, hidden int)

	normalize         func(out, in, ones, scales []float32, share float32)
	normalizeGradient func(y, gradient, ones, scales []float32, share float32)

	scan, scanGradient [scanSlots]scanLoop // by slots-1
	foldLanes          func(sums, vectors []float32)

	// By vectors-1. These work on strips; see stripLoops.
	stripSoftmax         [stripVectors]stripSoftmaxLoop
	stripSoftmaxGradient [stripVectors]stripSoftmaxGradientLoop
	stripDecay           [stripVectors]stripDecayLoop
	stripDecayGradient   [stripVectors]stripDecayGradientLoop

	// flushDenormals makes the calling thread treat tiny values as zero, or stop. It is nil in plain Go.
	flushDenormals func(on bool)
}

type (
	tileLoop   = func(c, a, b []float32, cStride, aRow, aStep, bStride, depth, tiles int, add bool, ahead *lookahead)
	sparseLoop = func(c, b, values []float32, index, starts []int32, cStride, bStride int, add bool, ahead *lookahead)
	scanLoop   = func(c *scanChunk, slot int)

	stripSoftmaxLoop         = func(weights, scores, bias []float32, first, step int)
	stripSoftmaxGradientLoop = func(gradient, weights, total []float32)
	stripDecayLoop           = func(scores, factors, slopes, distances []float32, first, step int, rate float32)
	stripDecayGradientLoop   = func(gradient, factors, slopes, total []float32)
)

func (s *InstructionSet) pad(cols int) int { return roundUp(cols, s.lanes) }

func roundUp(n, unit int) int { return numeric.CeilDiv(n, unit) * unit }

// Supported lists the instruction sets that this processor runs, best first.
func Supported() []*InstructionSet { return append(vectorSets(), Portable()) }

// Portable is the instruction set in plain Go.
func Portable() *InstructionSet { return portable(4) }

// ChoiceVariable is the environment variable that names an instruction set to use instead of the best.
const ChoiceVariable = "KNOWTRACE_CPU"

// Best returns the set that ChoiceVariable names, if it is supported, or else the best.
func Best() *InstructionSet { return best() }

var best = sync.OnceValue(func() *InstructionSet {
	sets := Supported()
	for _, set := range sets {
		if set.Name == os.Getenv(ChoiceVariable) {
			return set
		}
	}
	return sets[0]
})
