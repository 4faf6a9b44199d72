package cell

import (
	"strconv"
	"strings"
)

// ID returns the one spelling of an id that a program may have written as a fraction: 12.0 and 1.2e1 are 12,
// and 1.1000000000000001 is 1.1. Spellings that people use to tell ids apart stay: 007, 1.10, 3e2, and 1.000 for a thousand.
func ID(text string) string {
	if text == "" || text[len(text)-1]-'0' > 9 {
		return text
	}
	unsigned := strings.TrimPrefix(text, "-")
	whole, rest := cutDigits(unsigned)
	if whole == "" || rest == "" || whole[0] == '0' && len(whole) > 1 {
		return text
	}
	fraction := ""
	if rest[0] == '.' || rest == ",0" {
		if fraction, rest = cutDigits(rest[1:]); fraction == "" {
			return text
		}
	}
	switch {
	case rest != "":
		if len(whole) == 1 && isExponent(rest, fraction != "") {
			return Decimal(text)
		}
	case strings.Trim(fraction, "0") == "":
		if mayBeThousands := len(fraction) == 3 && len(whole) <= 3 && whole != "0"; !mayBeThousands {
			return text[:len(text)-len(fraction)-1]
		}
	case len(whole) <= 6 && len(strings.TrimLeft(whole+fraction, "0")) > floatDigits && len(fraction) <= 20:
		if rounded := Rounded(text); len(rounded) <= 12 { // else the digits are meant
			return rounded
		}
	}
	return text
}

// isExponent tells the exponents that programs write, as in 1e+05, 1e-04 and 1.0E7, from the end of an id like 3e2.
func isExponent(text string, afterFraction bool) bool {
	if text[0] != 'e' && text[0] != 'E' {
		return false
	}
	return afterFraction || strings.HasPrefix(text[1:], "+") || strings.HasPrefix(text[1:], "-0")
}

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	return text[:end], text[end:]
}

func allDigits(text string) bool {
	digits, rest := cutDigits(text)
	return digits != "" && rest == ""
}

// Decimal writes a number exactly, without an exponent and without zeros at the end of its fraction. Other text stays as it is.
func Decimal(text string) string {
	const longest = 80 // of exponents: more than a Parquet decimal has digits
	unsigned := strings.TrimPrefix(text, "-")
	mantissa, power, hasPower := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, err := strconv.Atoi(power)
	digits := whole + fraction
	if !allDigits(digits) || hasPower && err != nil || exponent > longest || exponent < -longest {
		return text
	}
	point := len(whole) + exponent
	digits = strings.Repeat("0", max(-point, 0)) + digits + strings.Repeat("0", max(point-len(digits), 0))
	point = max(point, 0)
	if whole = strings.TrimLeft(digits[:point], "0"); whole == "" {
		whole = "0"
	}
	return text[:len(text)-len(unsigned)] + strings.TrimSuffix(whole+"."+strings.TrimRight(digits[point:], "0"), ".")
}

// floatDigits is how many digits a float64 always keeps, and a spreadsheet shows.
const floatDigits = 15

// Rounded writes a stored float as a spreadsheet shows it, but keeps every digit of a whole number.
func Rounded(text string) string {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !strings.ContainsAny(text, ".eE") {
		return text
	}
	if x >= 1e14 || x <= -1e14 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return Decimal(strconv.FormatFloat(x, 'e', floatDigits-1, 64))
}
