package device

import "math"

// The constants of Muon (Jordan et al. 2024). Its step is the running mean of the gradients, with the singular values
// brought near to one value by Newton-Schulz iterations. So a weak pattern in the inputs is learnt as fast as a strong one.
//
//	m = Momentum m + g MuonUnit / max(MuonUnit, |g|)
//	x = (1 - Momentum) m / MuonUnit
//	x = (MuonA + MuonB x xᵀ + MuonC (x xᵀ)²) x, MuonIterations times
//
// The step is x, scaled by MuonScale. It costs about 15 products of the matrix's size.
const (
	MuonA, MuonB, MuonC = 3.4445, -4.7750, 2.0315
	MuonIterations      = 5
	MuonUnit            = 1.0 / (1 << 30)
)

// MuonScale gives the step of a matrix a root mean square of about 0.2, as an Adam step has.
func MuonScale(m Matrix) float32 { return 0.2 * float32(math.Sqrt(float64(max(m.Rows.Max, m.Cols)))) }

// MuonByProducts binds an Update with the rule Muon from a device's other kernels.
func MuonByProducts(d Device, u Update) Kernel {
	var kernels []Kernel
	descend := Update{Rule: SGD, Rate: u.Rate, Schedule: u.Schedule, Step: u.Step}
	for _, p := range u.Parameters {
		x := d.NewMatrix(p.Mean.Rows, p.Mean.Cols)
		// The first two lines are a step of SGD that clips every gradient, on weights x that decay wholly.
		rate := -(1 - u.Momentum) / MuonUnit
		kernels = append(kernels, d.Update(Update{
			Rule: SGD, Rate: rate, Momentum: u.Momentum, Clip: MuonUnit, Step: u.Step,
			Parameters: []Parameter{{Weights: x, Gradient: p.Gradient, Mean: p.Mean, Decay: 1 / rate}},
		}))
		step, iterate := newtonSchulz(d, x)
		p.Gradient, p.Mean = step, d.NewMatrix(x.Rows, x.Cols)
		kernels, descend.Parameters = append(kernels, iterate), append(descend.Parameters, p)
	}
	return Sequence(append(kernels, d.Update(descend))...)
}

// newtonSchulz binds Muon's iterations, which overwrite x.
func newtonSchulz(d Device, x Matrix) (step Matrix, iterate Kernel) {
	side := min(x.Rows.Max, x.Cols)
	next, gram, factor, identity := d.NewMatrix(x.Rows, x.Cols), d.NewMatrix(Fixed(side), side), d.NewMatrix(Fixed(side), side), d.NewMatrix(Fixed(side), side)
	diagonal := make([]float32, side*side)
	for i := range side {
		diagonal[i*side+i] = 1
	}
	d.Write(identity, diagonal)

	var kernels []Kernel
	for i := range MuonIterations {
		scale := float32(1)
		if i == MuonIterations-1 {
			scale = MuonScale(x)
		}
		term := func(m Matrix, times float32) Term { return Term{Rows: Rows{Table: m}, Scale: times * scale} }
		square, apply := MatMul{Out: gram, A: x, B: x, Form: TransposeB}, MatMul{Out: next, A: factor, B: x}
		if x.Rows.Max > x.Cols { // the same from the other side, where the square is smaller
			square.Form, apply.A, apply.B = TransposeA, x, factor
		}
		kernels = append(kernels, d.MatMul(square), d.MatMul(MatMul{Out: factor, A: gram, B: gram}),
			d.Combine(Combine{Out: factor, Terms: []Term{term(factor, MuonC), term(gram, MuonB), term(identity, MuonA)}}), d.MatMul(apply))
		x, next = next, x
	}
	return x, Sequence(kernels...)
}
