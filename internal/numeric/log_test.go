package numeric

import (
	"math"
	"testing"
)

func TestLogIsTheLogarithm(t *testing.T) {
	values := []float64{1, 2, math.Nextafter(1, 0), math.MaxFloat64, 0x1p-1022, 0x1p-1060, 0, math.Inf(1)}
	for power := -700.0; power < 700; power += 0.0137 {
		values = append(values, math.Exp(power), math.Exp(power/700))
	}
	for _, x := range values {
		if got, want := Log(x), math.Log(x); got != want && !(math.Abs(got-want) <= 1e-15*(1+math.Abs(want))) {
			t.Fatalf("Log(%v) is %v, not %v", x, got, want)
		}
	}
}

func TestLogCountGoesOnBeyondItsTable(t *testing.T) {
	for n := -2; n < 2*len(logCounts); n++ {
		if got, want := LogCount(n), math.Log(1+float64(max(n, 0))); math.Abs(got-want) > 1e-14 {
			t.Fatalf("LogCount(%d) is %v, not %v", n, got, want)
		}
	}
}
