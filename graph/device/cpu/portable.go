package cpu

import (
	"math"

	"github.com/knowtrace/knowtrace/graph/device"
)

// portable returns the plain Go loops. Tests run them with the lanes of the vector
// sets too, which puts Go's bounds checks on all that the assembly is asked to do.
func portable(lanes int) *InstructionSet {
	s := &InstructionSet{
		Name: "portable", lanes: lanes, dotRows: dotRowsGo(lanes), transpose: transposeGo, compress: compressGo,
		setRows: setRowsGo, addRows: addRowsGo, multiplyRows: multiplyRowsGo, blendRows: blendRowsGo,
		widenRows: widenRowsGo, sumSquares: sumSquaresGo, dropout: dropoutGo, adam: adamGo,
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
	for v := range sparseVectors {
		s.sparseRows[v] = sparseRowsGo((v + 1) * lanes)
	}
	for slots := range scanSlots {
		group := slotGroup{slots + 1, lanes}
		s.scan[slots], s.scanGradient[slots] = group.scan, group.gradient
	}
	for v := range stripVectors {
		strip := stripLoops{(v + 1) * lanes, stripVectors * lanes}
		s.stripSoftmax[v], s.stripSoftmaxGradient[v] = strip.softmax, strip.softmaxGradient
		s.stripDecay[v], s.stripDecayGradient[v] = strip.decay, strip.decayGradient
	}
	s.foldLanes = slotGroup{lanes: lanes}.fold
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

// multiplyRowsGo sets row r of out to row aIndex[r] of a times row bIndex[r] of b. There is at least one row.
func multiplyRowsGo(out, a, b []float32, aIndex, bIndex []int32, aStride, bStride, width int) {
	for r, source := range aIndex {
		row, other := out[r*width:][:width], b[int(bIndex[r])*bStride:][:width]
		for c, x := range a[int(source)*aStride:][:width] {
			row[c] = x * other[c]
		}
	}
}

// blendRowsGo is multiplyRowsGo for a weighted sum.
func blendRowsGo(out, a, b []float32, aIndex, bIndex []int32, aStride, bStride, width int, aScale, bScale float32) {
	setRowsGo(out, a, aIndex, width, aStride, width, aScale)
	addRowsGo(out, b, bIndex[:len(aIndex)], width, bStride, width, bScale)
}

// widenRowsGo sets row r of out to units times the numbers of in from index[r]*inStride on. There is at least one row.
func widenRowsGo(out []float32, in []int16, index []int32, units []float32, inStride int) {
	for r, source := range index {
		row := out[r*len(units):][:len(units)]
		for c, x := range in[int(source)*inStride:][:len(row)] {
			row[c] = units[c] * float32(x)
		}
	}
}

func sumSquaresGo(x []float32) (sum float32) {
	for _, value := range x {
		sum += value * value
	}
	return sum
}

// normalizeGo gives each row mean 0 and variance 1, and puts the factor by which it scaled it into scales.
// ones is a row, with 0 in the padding, and share is 1 over the number of other columns.
func normalizeGo(out, in, ones, scales []float32, share float32) {
	for r := range scales {
		to, from, sum := out[r*len(ones):][:len(ones)], in[r*len(ones):][:len(ones)], float32(0)
		for _, x := range from {
			sum += x
		}
		for i := range to {
			to[i] = from[i] - sum*share*ones[i]
		}
		scales[r] = 1 / float32(math.Sqrt(float64(sumSquaresGo(to)*share+device.LayerNormEpsilon)))
		for i := range to {
			to[i] *= scales[r]
		}
	}
}

// normalizeGradientGo replaces y, which normalizeGo made with those scales, by the gradient of its input.
func normalizeGradientGo(y, gradient, ones, scales []float32, share float32) {
	for r, scale := range scales {
		row, from := y[r*len(ones):][:len(ones)], gradient[r*len(ones):][:len(ones)]
		var sum, along float32
		for i, g := range from {
			sum, along = sum+g, along+g*row[i]
		}
		for i, g := range from {
			row[i] = scale * (g - sum*share*ones[i] - along*share*row[i])
		}
	}
}

// dropoutGo takes rows that are width apart. The counter goes up by one along a row, and by cols from row to row.
func dropoutGo(out, in []float32, width int, counter, cols, threshold uint32, scale float32) {
	for at := 0; at < len(out); at, counter = at+width, counter+cols {
		row := out[at:][:width]
		for i, x := range in[at:][:width] {
			if row[i] = scale * x; device.Mix(counter+uint32(i))>>8 < threshold {
				row[i] = 0
			}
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
