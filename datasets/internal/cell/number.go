// Package cell reads the text of a cell as a number, an outcome, a time or a list.
package cell

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Number reads a finite number. A lone comma is the decimal mark.
func Number(text string) (float64, bool) {
	if n, isWhole := digits(text); isWhole {
		return float64(n), true
	}
	if text == "" || text[0] > '9' || strings.ContainsAny(text, "xX_:/") {
		return 0, false
	}
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return x, err == nil && !math.IsInf(x, 0)
}

// digits reads up to 18 digits, much faster than strconv.
func digits(text string) (n int64, ok bool) {
	if text == "" || len(text) > 18 {
		return 0, false
	}
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, true
}

// Numbers reads a column of numbers that may be written in groups of thousands.
type Numbers struct {
	DecimalComma bool // 1,234 is a little over one, and 1.234 over a thousand
}

var grouped = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[1-9]\d{0,2}([,.' \x{a0}\x{202f}])\d{3}(?:[,.' \x{a0}\x{202f}]\d{3})*(?:[.,]\d+)?$`)
})

// Parse reads one number.
func (n Numbers) Parse(text string) (float64, bool) {
	x, ok := Number(text)
	thousands := byte(',')
	if n.DecimalComma {
		thousands = '.'
	}
	if ok && strings.IndexByte(text, thousands) < 0 {
		return x, true
	}
	if match := grouped().FindStringSubmatch(text); match != nil {
		return Number(strings.ReplaceAll(text, match[1], ""))
	}
	return x, ok
}

// HasDecimalPoint reports a number whose point cannot be a mark of thousands.
func HasDecimalPoint(text string) bool {
	_, ok := Number(text)
	return ok && strings.Contains(text, ".") && !grouped().MatchString(text)
}

// MaxExact is where float64 stops telling whole numbers apart.
const MaxExact = 1 << 53

// Ranks reads an order column. Ids past MaxExact are counted from the first, which keeps neighbours apart.
type Ranks struct {
	Numbers
	started bool
	base    int64
}

// Parse returns a number that sorts as the text's does.
func (r *Ranks) Parse(text string) (float64, bool) {
	x, ok := r.Numbers.Parse(text)
	if !ok {
		return 0, false
	}
	if !r.started && x >= MaxExact {
		r.base, _ = strconv.ParseInt(text, 10, 64) // any base keeps the order
	}
	if r.started = true; r.base == 0 {
		return x, true
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 0 {
		return float64(n - r.base), true
	}
	return x - float64(r.base), true
}

// Quote quotes text for a message, cut to a length that fits one.
func Quote(text string) string {
	const longest = 60
	if len(text) > longest {
		return strconv.Quote(strings.ToValidUTF8(text[:longest], "")) + "..."
	}
	return strconv.Quote(text)
}
