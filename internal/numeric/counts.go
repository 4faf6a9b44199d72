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
