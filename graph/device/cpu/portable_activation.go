package cpu

import (
	"math"

	"github.com/knowtrace/knowtrace/graph/device"
)

// exp32 writes x as n ln 2 + r and returns 2^n times the Taylor series of e^r to
// the sixth power: a relative error under 3e-7. NaN stays NaN.
func exp32(x float32) float32 {
	const (
		rounder = 3<<22 + 127 // adding it leaves n + 127 in the low bits
		ln2High = 0.693359375 // few bits, so n times it is exact
	)
	x = min(max(x, -device.ExpLimit), device.ExpLimit)
	shifted := float32(x*math.Log2E + rounder)
	n := shifted - rounder
	r := x - n*ln2High - n*(math.Ln2-ln2High)
	series := 1 + r*(1+r*(1./2+r*(1./6+r*(1./24+r*(1./120+r*(1./720))))))
	return series * math.Float32frombits(math.Float32bits(shifted)<<23)
}

func sigmoid32(x float32) float32 { return 1 / (1 + exp32(-x)) }
func tanh32(x float32) float32    { return 1 - 2/(1+exp32(x+x)) }

func sigmoidGo(out, in []float32) {
	for i := range out {
		out[i] = sigmoid32(in[i])
	}
}

func tanhGo(out, in []float32) {
	for i := range out {
		out[i] = tanh32(in[i])
	}
}

func reluGo(out, in []float32) {
	for i := range out {
		out[i] = max(in[i], 0)
	}
}

func expGo(out, in []float32) {
	for i := range out {
		out[i] = exp32(in[i])
	}
}

func sigmoidGradientGo(out, y, gradient []float32) {
	for i := range out {
		out[i] = gradient[i] * (y[i] - y[i]*y[i])
	}
}

func tanhGradientGo(out, y, gradient []float32) {
	for i := range out {
		out[i] = gradient[i] * (1 - y[i]*y[i])
	}
}

func reluGradientGo(out, y, gradient []float32) {
	for i := range out {
		if out[i] = gradient[i]; y[i] <= 0 {
			out[i] = 0
		}
	}
}

// lstmSaved is how many vectors an LSTM step keeps for its gradient: i, f, g, o, the old c and tanh of the new.
const lstmSaved = 6

// lstmGo advances one window by one answer. The gates lie hidden apart in z, and
// len(h) apart in saved. The padding of h and cell gets finite values of no meaning.
func lstmGo(h, cell, saved, z []float32, hidden int) {
	width := len(h)
	for j := range h {
		i, f := sigmoid32(z[j]), sigmoid32(z[hidden+j])
		g, o := tanh32(z[2*hidden+j]), sigmoid32(z[3*hidden+j])
		old := cell[j]
		cell[j] = f*old + i*g
		squashed := tanh32(cell[j])
		h[j] = o * squashed
		for k, value := range [lstmSaved]float32{i, f, g, o, old, squashed} {
			saved[k*width+j] = value
		}
	}
}

// lstmGradientGo takes one step back. It goes from the last column to the first,
// so that the zeros from one gate's padding are overwritten by the next gate.
func lstmGradientGo(dh, dCell, dz, saved []float32, hidden int) {
	width := len(dh)
	for j := width - 1; j >= 0; j-- {
		i, f, g, o := saved[j], saved[width+j], saved[2*width+j], saved[3*width+j]
		old, squashed := saved[4*width+j], saved[5*width+j]
		dc := dCell[j] + dh[j]*o*(1-squashed*squashed)
		dz[j] = dc * g * (i - i*i)
		dz[hidden+j] = dc * old * (f - f*f)
		dz[2*hidden+j] = dc * i * (1 - g*g)
		dz[3*hidden+j] = dh[j] * squashed * (o - o*o)
		dCell[j] = dc * f
	}
}

// gruSaved is how many vectors a GRU step keeps for its gradient: r, u, n, the part of y for n, and the old h.
const gruSaved = 5

// gruGo is lstmGo for device.GRUCell, which names x and y.
func gruGo(h, saved, x, y []float32, hidden int) {
	width := len(h)
	for j, old := range h {
		r, u := sigmoid32(x[j]+y[j]), sigmoid32(x[hidden+j]+y[hidden+j])
		n := tanh32(x[2*hidden+j] + r*y[2*hidden+j])
		h[j] = n + u*(old-n)
		for k, value := range [gruSaved]float32{r, u, n, y[2*hidden+j], old} {
			saved[k*width+j] = value
		}
	}
}

// gruGradientGo is lstmGradientGo for a GRU. It leaves in dh the part that reaches the old h directly, not through y.
func gruGradientGo(dh, dx, dy, saved []float32, hidden int) {
	width := len(dh)
	for j := width - 1; j >= 0; j-- {
		r, u, n, yn, old := saved[j], saved[width+j], saved[2*width+j], saved[3*width+j], saved[4*width+j]
		dn := dh[j] * (1 - u) * (1 - n*n)
		dr, du := dn*yn*(r-r*r), dh[j]*(old-n)*(u-u*u)
		dx[j], dx[hidden+j], dx[2*hidden+j] = dr, du, dn
		dy[j], dy[hidden+j], dy[2*hidden+j] = dr, du, dn*r
		dh[j] *= u
	}
}
