package devicetest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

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
	return append(checks, checkf((*rig).muon, "Update/muon"))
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

// muon compares with the same polynomial on each singular value. The shapes lie on both sides of what a card takes in one block.
func (r *rig) muon() {
	const step, fullRate, rate, momentum, decay = 7, 0.4, 0.1, 0.5, 0.5
	update := device.Update{Rule: device.Muon, Rate: fullRate, Schedule: device.Schedule{Warmup: 28}, Momentum: momentum, Step: r.ints(step)}
	var parameters []parameter
	for _, shape := range [][2]int{{1, 1}, {17, 50}, {131, 32}, {44, 45}, {47, 91}, {64, 200}, {67, 65}} {
		p := r.parameter(shape[0], shape[1], nil, decay)
		bound := device.MuonUnit / float32(math.Sqrt(float64(shape[0]*shape[1]))) / 2
		p.mean = r.variable(fixed(shape[0]), shape[1], -bound, bound)
		parameters = append(parameters, p)
		update.Parameters = append(update.Parameters, device.Parameter{Weights: p.weights.Matrix, Gradient: p.gradient.Matrix, Mean: p.mean.Matrix, Decay: decay})
	}
	r.Update(update)()

	for _, p := range parameters {
		rows, cols := p.weights.live, p.weights.Cols
		norm := math.Sqrt(sum(rows*cols, func(i int) float64 { return math.Pow(float64(p.gradient.written[i]), 2) }))
		mean := mat.NewDense(rows, cols, nil)
		mean.Apply(func(i, j int, _ float64) float64 {
			return momentum*p.mean.at(i, j)/device.MuonUnit + p.gradient.at(i, j)/norm
		}, mean)
		var svd mat.SVD
		var u, v, direction mat.Dense
		svd.Factorize(mean, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		values := svd.Values(nil)
		for i := range values {
			x := (1 - momentum) * values[i]
			for range device.MuonIterations {
				x *= device.MuonA + device.MuonB*x*x + device.MuonC*x*x*x*x
			}
			values[i] = x * float64(device.MuonScale(p.weights.Matrix))
		}
		direction.Product(&u, mat.NewDiagDense(len(values), values), v.T())
		r.expect("weights", p.weights, func(i, j int) float64 { return (1-rate*decay)*p.weights.at(i, j) - rate*direction.At(i, j) }, 1e-5)
		r.expect("mean", p.mean, func(i, j int) float64 { return device.MuonUnit * mean.At(i, j) }, 1e-6*device.MuonUnit)
	}
}
