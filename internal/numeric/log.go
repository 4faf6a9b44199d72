package numeric

import "math"

var logCounts = func() (logs [2048]float64) {
	for n := range logs {
		logs[n] = math.Log1p(float64(n))
	}
	return logs
}()

// LogCount is log(1 + n), and 0 for a negative n.
func LogCount(n int) float64 {
	if n < len(logCounts) {
		return logCounts[max(n, 0)]
	}
	return math.Log1p(float64(n))
}

const logBits = 7

// logTable has the inverse and the logarithm of the middle of each small piece of 1 to 2.
var logTable = func() (table [1 << logBits]struct{ inverse, log float64 }) {
	for i := range table {
		table[i].inverse = 1 / (1 + (float64(i)+0.5)/(1<<logBits))
		table[i].log = -math.Log(table[i].inverse)
	}
	return table
}()

// Log is a quicker math.Log for sums of logarithms: near 1 its error is an absolute 1e-15, not a relative one.
func Log(x float64) float64 {
	const fractionBits, bias = 52, 1023
	if !(x >= 0x1p-1022 && x <= math.MaxFloat64) {
		return math.Log(x)
	}
	bits := math.Float64bits(x)
	piece := &logTable[bits>>(fractionBits-logBits)%(1<<logBits)]
	r := math.Float64frombits(bits&(1<<fractionBits-1)|bias<<fractionBits)*piece.inverse - 1
	r2 := r * r
	return float64(int(bits>>fractionBits)-bias)*math.Ln2 + piece.log + (r + r2*(r*(1.0/3)-0.5+r2*(r*0.2-0.25)))
}
