package optim

// Solve replaces b by the solution of a x = b, and reports whether the symmetric
// matrix a is positive definite. It reads and spoils only a's lower triangle.
//
// It is for the handful of unknowns of one item or skill, solved millions of
// times, where a call into LAPACK costs several times the arithmetic.
func Solve(a, b []float64) bool {
	n := len(b)
	for j := range n {
		pivot := a[j*n+j]
		if !(pivot > 0) {
			return false
		}
		for i := j + 1; i < n; i++ {
			factor := a[i*n+j] / pivot
			for k := j + 1; k <= i; k++ {
				a[i*n+k] -= factor * a[k*n+j]
			}
			b[i] -= factor * b[j]
		}
	}
	for j := n - 1; j >= 0; j-- {
		for i := j + 1; i < n; i++ {
			b[j] -= a[i*n+j] * b[i]
		}
		b[j] /= a[j*n+j]
	}
	return true
}
