package cpu

import (
	"math"
	"testing"

	"github.com/knowtrace/knowtrace/graph/device"
)

func TestExp2(t *testing.T) {
	for x := float32(-120); x <= 0; x += 1. / 512 {
		if got, want := float64(exp2(x)), math.Exp2(float64(x)); math.Abs(got-want) > 3e-7*want {
			t.Fatalf("exp2(%v) is %v, want %v", x, got, want)
		}
	}
	if got := exp2(hidden); got != 0 {
		t.Errorf("a hidden key has the weight %v", got)
	}
}

func TestADamagedRingCountIsBroughtWithinBounds(t *testing.T) {
	const span, cols = 5, 3
	for _, count := range []float32{-3, 2.5, 1e6, 1e30} {
		d := Portable().Open(1)
		x, state := device.Rows{Table: randomMatrix(d, 2, cols, 1)}, randomMatrix(d, device.RingRows(span), cols, 1)
		d.Write(state, []float32{count})
		windows := equalWindows(d, 1, 2)
		windows.From, windows.To = d.NewInts(1), d.NewInts(1)
		forward, _ := d.Attention(device.Attention{
			Windows: windows, Heads: 1, Span: span, Out: randomMatrix(d, 2, cols, 1), Queries: x, Keys: x, Values: x, Bias: randomMatrix(d, 1, 2, 1), State: state,
		})
		forward()
		if after := d.view(state).data[0]; after < 2 || after >= 2*span {
			t.Errorf("a count of %v became %v", count, after)
		}
	}
}
