package cpu

import (
	"math"

	"github.com/knowtrace/knowtrace/graph/device"
)

// update cuts every gradient into pieces of a fixed size. The pieces are the parts
// of both passes, so the norm is summed the same way by any number of threads.
type update struct {
	*Device
	device.Update
	parameters []parameter
	pieces     []piece
	clipping   float32
	rate       float32 // of this step
}

type parameter struct {
	weights, gradient, mean, square *matrix
	rows                            []int32
	decay                           float32
	adam                            adamConstants
}

type piece struct {
	*parameter
	first, end int // rows of the gradient
	squares    float32
}

// Update implements device.Kernels.
func (d *Device) Update(args device.Update) device.Kernel {
	// Gradients and moments decay into denormals, over which some processors take a hundred
	// times longer. Changing the mode has its own cost, so only a device that trains does.
	d.pool.flush = d.flushDenormals
	if args.Rule == device.Muon {
		return d.muon(args)
	}
	u := &update{Device: d, Update: args}
	for _, p := range args.Parameters {
		u.parameters = append(u.parameters, parameter{
			weights: d.view(p.Weights), gradient: d.view(p.Gradient), mean: d.view(p.Mean), square: d.view(p.Square),
			rows: ints(p.Rows), decay: p.Decay,
		})
	}
	d.count(1)
	measure, apply := task(u.measure), task(u.apply)
	return d.kernel(func() {
		u.cut()
		if u.clipping = 1; u.Clip > 0 {
			d.pool.run(len(u.pieces), measure)
			var squares float64
			for _, piece := range u.pieces {
				squares += float64(piece.squares)
			}
			u.clipping = u.Clip / max(u.Clip, float32(math.Sqrt(squares)))
		}
		u.setConstants()
		d.pool.run(len(u.pieces), apply)
	})
}

func (u *update) cut() {
	const grain = 1 << 12
	u.pieces = u.pieces[:0]
	for i := range u.parameters {
		p := &u.parameters[i]
		block, rows := max(1, grain/p.gradient.stride), p.gradient.live()
		for first := 0; first < rows; first += block {
			u.pieces = append(u.pieces, piece{parameter: p, first: first, end: min(first+block, rows)})
		}
	}
}

func (u *update) measure(part int, _ *worker) {
	p := &u.pieces[part]
	p.squares = u.sumSquares(p.gradient.rows(p.first, p.end))
}

func (u *update) setConstants() {
	t := float64(ints(u.Step)[0])
	u.rate = u.Rate * u.Schedule.Factor(int(t))
	meanBias := float32(1 - math.Pow(float64(u.Momentum), t))
	rootBias := float32(math.Sqrt(1 - math.Pow(device.AdamBeta2, t)))
	for i := range u.parameters {
		p := &u.parameters[i]
		p.adam = adamConstants{
			keepMean: u.Momentum, toMean: (1 - u.Momentum) * u.clipping,
			keepSquare: device.AdamBeta2, toSquare: (1 - device.AdamBeta2) * u.clipping * u.clipping,
			keepWeight: 1 - u.rate*p.decay, rate: u.rate * rootBias / meanBias, epsilon: device.AdamEpsilon * rootBias,
		}
	}
}

func (u *update) apply(part int, _ *worker) {
	p := &u.pieces[part]
	if p.rows == nil {
		u.step(p.parameter, p.first, p.end, p.gradient.rows(p.first, p.end))
		return
	}
	for r := p.first; r < p.end; r++ {
		u.step(p.parameter, int(p.rows[r]), int(p.rows[r])+1, p.gradient.row(r))
	}
}

func (u *update) step(p *parameter, first, end int, gradient []float32) {
	weights, mean := p.weights.rows(first, end), p.mean.rows(first, end)
	if u.Rule == device.Adam {
		u.adam(weights, mean, p.square.rows(first, end), gradient, &p.adam)
		return
	}
	once, width := u.counting[:1], len(weights)
	u.setRows(mean, mean, once, 0, 0, width, u.Momentum)
	u.addRows(mean, gradient, once, 0, 0, width, u.clipping)
	u.setRows(weights, weights, once, 0, 0, width, p.adam.keepWeight)
	u.addRows(weights, mean, once, 0, 0, width, -u.rate)
}
