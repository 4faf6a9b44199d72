package cpu

import (
	"math"

	"github.com/knowtrace/knowtrace/graph/device"
)

// portable returns the plain Go loops. Tests run them with the lanes of the vector
// sets too, which puts Go's bounds checks on all that the assembly is asked to do.
func portable(lanes int) *InstructionSet {
	s := &InstructionSet{
		Name: "portable", lanes: lanes, transpose: transposeGo,
		setRows: setRowsGo, addRows: addRowsGo, multiply: multiplyGo, sumSquares: sumSquaresGo, dropout: dropoutGo, adam: adamGo,
		sigmoid: sigmoidGo, tanh: tanhGo, relu: reluGo, exp: expGo,
		sigmoidGradient: sigmoidGradientGo, tanhGradient: tanhGradientGo, reluGradient: reluGradientGo,
		prefetchRows: func([]float32, []int32, int, int) {},
		lstm:         lstmGo, lstmGradient: lstmGradientGo, gru: gruGo, gruGradient: gruGradientGo,
		normalize: normalizeGo, normalizeGradient: normalizeGradientGo,
	}
	for vectors := range s.tiles {
		for rows := 1; rows <= 4; rows++ {
			s.tiles[vectors] = append(s.tiles[vectors], tileGo(rows, (vectors+1)*lanes))
		}
	}
	for v := range scanVectors {
		block := scanBlock{v + 1, lanes}
		s.scan[v], s.replay[v], s.scanGradient[v] = block.scan, block.replay, block.gradient
	}
	for v := range stripVectors {
		strip := stripLoops{(v + 1) * lanes, stripVectors * lanes}
		s.stripSoftmax[v], s.stripSoftmaxGradient[v] = strip.softmax, strip.softmaxGradient
		s.stripDecay[v], s.stripDecayGradient[v] = strip.decay, strip.decayGradient
	}
	s.foldLanes = scanBlock{lanes: lanes}.fold
	return s
}

// setRowsGo sets row r of to, for each r of index, to scale times row index[r] of from. A stride may be 0.
func setRowsGo(to, from []float32, index []int32, toStride, fromStride, width int, scale float32) {
	for r, source := range index {
		row := to[r*toStride:][:width]
		for c, x := range from[int(source)*fromStride:][:width] {
			row[c] = scale * x
		}
	}
}

// addRowsGo is setRowsGo that adds.
func addRowsGo(to, from []float32, index []int32, toStride, fromStride, width int, scale float32) {
	for r, source := range index {
		row := to[r*toStride:][:width]
		for c, x := range from[int(source)*fromStride:][:width] {
			row[c] += scale * x
		}
	}
}

func multiplyGo(out, a, b []float32) {
	for i := range out {
		out[i] = a[i] * b[i]
	}
}

func sumSquaresGo(x []float32) (sum float32) {
	for _, value := range x {
		sum += value * value
	}
	return sum
}

// normalizeGo gives a row mean 0 and variance 1, and returns the factor by which it scaled it.
// ones is 0 in the padding, and share is 1 over the number of other columns.
func normalizeGo(out, in, ones []float32, share float32) float32 {
	var sum float32
	for _, x := range in[:len(out)] {
		sum += x
	}
	for i := range out {
		out[i] = in[i] - sum*share*ones[i]
	}
	scale := 1 / float32(math.Sqrt(float64(sumSquaresGo(out)*share+device.LayerNormEpsilon)))
	for i := range out {
		out[i] *= scale
	}
	return scale
}

// normalizeGradientGo replaces y, which normalizeGo made with that scale, by the gradient of its input.
func normalizeGradientGo(y, gradient, ones []float32, share, scale float32) {
	var sum, along float32
	for i, g := range gradient[:len(y)] {
		sum, along = sum+g, along+g*y[i]
	}
	for i, g := range gradient[:len(y)] {
		y[i] = scale * (g - sum*share*ones[i] - along*share*y[i])
	}
}

func dropoutGo(out, in []float32, counter, threshold uint32, scale float32) {
	for i := range out {
		if out[i] = scale * in[i]; device.Mix(counter+uint32(i))>>8 < threshold {
			out[i] = 0
		}
	}
}

// adamConstants holds one step's factors, with clipping and bias corrections folded in.
type adamConstants struct {
	keepMean, toMean, keepSquare, toSquare, keepWeight, rate, epsilon float32
}

func adamGo(weights, mean, square, gradient []float32, c *adamConstants) {
	for i, g := range gradient[:len(weights)] {
		mean[i] = c.keepMean*mean[i] + c.toMean*g
		square[i] = c.keepSquare*square[i] + c.toSquare*g*g
		weights[i] = c.keepWeight*weights[i] - c.rate*mean[i]/(float32(math.Sqrt(float64(square[i])))+c.epsilon)
	}
}
