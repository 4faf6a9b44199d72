package cpu

import "math"

// stripVectors is the length of a strip's rows.
const stripVectors = 2

// hidden is the bias of a key that a query does not see. Its weight is exactly 0.
const hidden = -1e30

// stripLoops work on strips: a row for each key, oldest first, and a column for each query.
// All sums run down the columns, so no loop adds across a vector. Scores are in units of ln 2.
//
// The first slice is whole rows, of which the first width columns are used. Row r
// of a bias or of distances starts at first + r*step, and need not be aligned.
type stripLoops struct {
	width, stride int
}

// exp2 is 2^x for x <= 0, with a relative error under 3e-7. It is exactly 0 from -127 down.
func exp2(x float32) float32 {
	const rounder = 3<<22 + 127 // as in exp32
	x = max(x, -127)
	shifted := float32(x + rounder)
	r := x - (shifted - rounder)
	series := 1 + r*(0.69314698+r*(0.24022242+r*(0.055507337+r*(0.0096715129+r*0.0013264727))))
	return series * math.Float32frombits(math.Float32bits(shifted)<<23)
}

// softmax sets weights, which may be scores, to the softmax of scores + bias. If all keys are hidden, it gives zeros.
func (s stripLoops) softmax(weights, scores, bias []float32, first, step int) {
	for query := range s.width {
		largest, sum := float32(hidden/2), float32(0)
		for i, b := query, first+query; i < len(weights); i, b = i+s.stride, b+step {
			if weights[i] = scores[i] + bias[b]; weights[i] > largest {
				largest = weights[i]
			}
		}
		for i := query; i < len(weights); i += s.stride {
			weights[i] = exp2(weights[i] - largest)
			sum += weights[i]
		}
		share := 1 / max(sum, 1)
		for i := query; i < len(weights); i += s.stride {
			weights[i] *= share
		}
	}
}

// softmaxGradient turns the gradient of the weights into that of the scores, and adds it to the strip total.
func (s stripLoops) softmaxGradient(gradient, weights, total []float32) {
	for query := range s.width {
		var mean float32
		for i := query; i < len(gradient); i += s.stride {
			mean += weights[i] * gradient[i]
		}
		for i := query; i < len(gradient); i += s.stride {
			gradient[i] = weights[i] * (gradient[i] - mean)
			total[i] += gradient[i]
		}
	}
}

// decay multiplies each score by 2^(rate reach), where reach is the root of its distance times the weight of the
// later keys. factors brings the weights and receives those powers. slopes receives the new scores times their reach.
func (s stripLoops) decay(scores, factors, slopes, distances []float32, first, step int, rate float32) {
	for query := range s.width {
		var between float32
		for row := len(scores)/s.stride - 1; row >= 0; row-- {
			i, reach := row*s.stride+query, float32(math.Sqrt(float64(between*distances[first+row*step+query])))
			between += factors[i]
			factors[i] = exp2(rate * reach)
			scores[i] *= factors[i]
			slopes[i] = scores[i] * reach
		}
	}
}

// decayGradient adds the gradient times the slopes to the one row total, then multiplies it by the factors.
func (s stripLoops) decayGradient(gradient, factors, slopes, total []float32) {
	for query := range s.width {
		for i := query; i < len(gradient); i += s.stride {
			total[query] += gradient[i] * slopes[i]
			gradient[i] *= factors[i]
		}
	}
}
