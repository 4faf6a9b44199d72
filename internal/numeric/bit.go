package numeric

// Bit is 1 for true and 0 for false. It compiles without a branch, which outcomes would defeat.
func Bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
