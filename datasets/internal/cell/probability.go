package cell

import (
	"math"
	"math/bits"
)

// Probability reads "0." and up to 19 digits, as most probabilities are written. It rounds as
// strconv does, by one exact division, and is several times quicker on a full 17 digits.
func Probability(text string) (x float64, ok bool) {
	const mostDigits = 19 // that fit 64 bits
	if len(text) < 3 || len(text) > 2+mostDigits || text[:2] != "0." {
		return 0, false
	}
	top, bottom := uint64(0), uint64(1)
	for _, digit := range []byte(text[2:]) {
		if digit -= '0'; digit > 9 {
			return 0, false
		}
		top, bottom = 10*top+uint64(digit), 10*bottom
	}
	if top == 0 {
		return 0, true
	}
	up, down := bits.LeadingZeros64(top), bits.LeadingZeros64(bottom)
	quotient, rest := bits.Div64(top<<up>>2, top<<up<<62, bottom<<down) // of 62 or 63 bits
	if rest != 0 {
		quotient |= 1 // so that it is not rounded as a tie
	}
	return float64(int64(quotient)) * math.Float64frombits(uint64(1023-62+down-up)<<52), true
}
