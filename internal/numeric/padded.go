package numeric

// Padded returns a copy, with zeros up to length n if it is shorter.
func Padded[T any](values []T, n int) []T {
	longer := make([]T, max(n, len(values)))
	copy(longer, values)
	return longer
}
