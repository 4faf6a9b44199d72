package ops

import (
	"math"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Optimizer describes the step after each run; see device.Update.
type Optimizer struct {
	Rule                        device.Rule
	Rate, Momentum, Clip, Decay float32
	Schedule                    device.Schedule
	Mean, Square                *Weights // the moments; SGD has no Square
	// Muon takes the projections of at least 16 rows and columns from the Rule; see Training.muon.
	Muon bool
}

// Update binds the optimiser's step.
func (t *Training) Update(o Optimizer) device.Kernel {
	const narrowest = 16
	d, step := t.graph.Device, t.graph.step.extent.Live
	byRule := device.Update{Rule: o.Rule, Rate: o.Rate, Momentum: o.Momentum, Clip: o.Clip, Schedule: o.Schedule, Step: step}
	byMuon := device.Update{Rule: device.SGD, Rate: o.Rate, Schedule: o.Schedule, Step: step}
	var kernels []device.Kernel
	for i, p := range t.Gradients {
		described := t.described[i]
		p.Mean, p.Decay = o.Mean.Matrices[described.place], p.Decay*o.Decay
		if o.Muon && described.Projects && !p.Rows.Present() && min(described.Rows, described.Cols) >= narrowest {
			direction, find := t.muon(p.Gradient, p.Mean, o.Momentum)
			p.Gradient, p.Mean = direction, d.NewMatrix(direction.Rows, direction.Cols)
			kernels, byMuon.Parameters = append(kernels, find...), append(byMuon.Parameters, p)
			continue
		}
		if o.Rule == device.Adam {
			p.Square = o.Square.Matrices[described.place]
		}
		byRule.Parameters = append(byRule.Parameters, p)
	}
	for _, update := range []device.Update{byRule, byMuon} {
		if update.Parameters != nil {
			kernels = append(kernels, d.Update(update))
		}
	}
	return sequence(kernels)
}

// muon binds the direction of a step of Muon (Jordan et al. 2024): the running mean of the gradients, with its singular values
// brought near to one value by Newton-Schulz iterations. So a weak pattern in the inputs is learnt as fast as a strong one.
//
//	mean = momentum mean + gradient / |gradient|
//	x    = (1 - momentum) mean
//	x    = (a + b x xᵀ + c (x xᵀ)²) x, five times
//
// The direction is x, scaled to a root mean square of about 0.2, as an Adam step has. It costs about 15 products of the matrix's size.
func (t *Training) muon(gradient, mean device.Matrix, momentum float32) (direction device.Matrix, kernels []device.Kernel) {
	const iterations, a, b, c, rootMeanSquare = 5, 3.4445, -4.7750, 2.0315, 0.2
	d, rows, cols := t.graph.Device, mean.Rows.Max, mean.Cols
	side := min(rows, cols)
	matrix := func(rows, cols int) device.Matrix { return d.NewMatrix(device.Fixed(rows), cols) }
	x, next, gram, factor, identity := matrix(rows, cols), matrix(rows, cols), matrix(side, side), matrix(side, side), matrix(side, side)
	diagonal := make([]float32, side*side)
	for i := range side {
		diagonal[i*side+i] = 1
	}
	d.Write(identity, diagonal)

	// The first two lines are a step of SGD that clips every gradient to the length unit, on weights x that decay wholly.
	const unit = 1.0 / (1 << 30)
	rate := -(1 - momentum) / unit
	kernels = append(kernels, d.Update(device.Update{
		Rule: device.SGD, Rate: rate, Momentum: momentum, Clip: unit, Step: t.graph.step.extent.Live,
		Parameters: []device.Parameter{{Weights: x, Gradient: gradient, Mean: mean, Decay: 1 / rate}},
	}))
	for i := range iterations {
		scale := float32(1)
		if i == iterations-1 {
			scale = rootMeanSquare * float32(math.Sqrt(float64(max(rows, cols))))
		}
		term := func(m device.Matrix, times float32) device.Term {
			return device.Term{Rows: device.Rows{Table: m}, Scale: times * scale}
		}
		square, apply := device.MatMul{Out: gram, A: x, B: x, Form: device.TransposeB}, device.MatMul{Out: next, A: factor, B: x}
		if rows > cols { // the same from the other side, where the square is smaller
			square.Form, apply.A, apply.B = device.TransposeA, x, factor
		}
		kernels = append(kernels, d.MatMul(square), d.MatMul(device.MatMul{Out: factor, A: gram, B: gram}),
			d.Combine(device.Combine{Out: factor, Terms: []device.Term{term(factor, c), term(gram, b), term(identity, a)}}), d.MatMul(apply))
		x, next = next, x
	}
	return x, kernels
}
