package numeric

// CeilDiv is n / by, rounded up. n must not be negative.
func CeilDiv(n, by int) int { return (n + by - 1) / by }
