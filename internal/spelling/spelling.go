// Package spelling guesses which name was meant by a mistyped one.
package spelling

import (
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// Hint returns ` (did you mean "name"?)` for the name most like typed, or nothing if none is close.
func Hint(typed string, names []string) string {
	const boostFrom, prefix = 0.7, 4 // Winkler's own constants
	hint, best := "", 0.8
	for _, name := range names {
		if likeness := smetrics.JaroWinkler(bare(typed), bare(name), boostFrom, prefix); likeness > best {
			hint, best = fmt.Sprintf(" (did you mean %q?)", name), likeness
		}
	}
	return hint
}

func bare(name string) string { return strings.ToLower(strings.TrimLeft(name, "-")) }
