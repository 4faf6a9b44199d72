package devicetest

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

func updateChecks() (checks []check) {
	for _, rule := range []device.Rule{device.Adam, device.SGD} {
		for _, clip := range []float32{0, 2, 1e6} {
			checks = append(checks, checkf(func(r *rig) { r.update(rule, clip, device.Schedule{}, 1) }, "Update/rule%d/clip%v", rule, clip))
		}
		for _, c := range []struct {
			device.Schedule
			factor float64 // at step 7
		}{
			{device.Schedule{Warmup: 28, End: 40}, 0.25},
			{device.Schedule{Warmup: 3}, 1},
			{device.Schedule{Warmup: 5, End: 13, Floor: 0.2}, 0.8},
			{device.Schedule{End: 4, Floor: 0.1}, 0.1},
		} {
			checks = append(checks, checkf(func(r *rig) { r.update(rule, 0, c.Schedule, c.factor) }, "Update/rule%d/factor%v", rule, c.factor))
		}
	}
	return checks
}

type parameter struct {
	weights, gradient, mean, square *matrix
	rows                            []int32
	decay                           float64
}

func (r *rig) parameter(rows, cols int, touched []int32, decay float64) parameter {
	p := parameter{
		weights: r.variable(fixed(rows), cols, -1, 1), mean: r.variable(fixed(rows), cols, -0.1, 0.1),
		square: r.variable(fixed(rows), cols, 0.001, 0.01), rows: touched, decay: decay,
	}
	gradientRows := fixed(rows)
	if touched != nil {
		gradientRows = r.varying(len(touched))
	}
	p.gradient = r.input(gradientRows, cols, -1, 1)
	return p
}

func (r *rig) update(rule device.Rule, clip float32, schedule device.Schedule, factor float64) {
	const step, fullRate, momentum = 7, 0.1, 0.9
	rate := fullRate * factor
	parameters := []parameter{
		r.parameter(1, 1, nil, 0), r.parameter(130, 50, nil, 0.5), r.parameter(9, 33, []int32{8, 0, 3}, 0.25), r.parameter(4, 5, []int32{}, 1),
	}
	update := device.Update{Rule: rule, Rate: fullRate, Schedule: schedule, Momentum: momentum, Clip: clip, Step: r.ints(step)}
	var squares float64
	for _, p := range parameters {
		bound := device.Parameter{Weights: p.weights.Matrix, Gradient: p.gradient.Matrix, Mean: p.mean.Matrix, Decay: float32(p.decay)}
		if rule == device.Adam {
			bound.Square = p.square.Matrix
		}
		if p.rows != nil {
			bound.Rows = r.ints(append(slices.Clone(p.rows), 0, 0, 0)...)
		}
		update.Parameters = append(update.Parameters, bound)
		squares += sum(p.gradient.live*p.gradient.Cols, func(i int) float64 { return math.Pow(float64(p.gradient.written[i]), 2) })
	}
	r.Update(update)()

	clipping := 1.0
	if clip > 0 {
		clipping = min(1, float64(clip)/math.Sqrt(squares))
	}
	for _, p := range parameters {
		after := func(i, j int) [3]float64 {
			w, m, v, from := p.weights.at(i, j), p.mean.at(i, j), p.square.at(i, j), i
			if p.rows != nil {
				if from = slices.Index(p.rows, int32(i)); from < 0 {
					return [3]float64{w, m, v}
				}
			}
			g := clipping * p.gradient.at(from, j)
			if w *= 1 - rate*p.decay; rule == device.SGD {
				m = momentum*m + g
				return [3]float64{w - rate*m, m, v}
			}
			m, v = momentum*m+(1-momentum)*g, device.AdamBeta2*v+(1-device.AdamBeta2)*g*g
			root := math.Sqrt(v / (1 - math.Pow(device.AdamBeta2, step)))
			return [3]float64{w - rate*m/(1-math.Pow(momentum, step))/(root+device.AdamEpsilon), m, v}
		}
		r.expect("weights", p.weights, func(i, j int) float64 { return after(i, j)[0] }, 2e-6)
		r.expect("mean", p.mean, func(i, j int) float64 { return after(i, j)[1] }, 2e-6)
		r.expect("square", p.square, func(i, j int) float64 { return after(i, j)[2] }, 1e-8)
	}
}
