package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/knowtrace/knowtrace/engine/metrics"
)

// number writes a count with its thousands apart.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// count writes "1 answer" or "2,000 answers".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func score(s metrics.Score) string {
	if !s.Defined() {
		return "–"
	}
	return fmt.Sprintf("%.4f", float64(s))
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// level writes an ability or a difficulty, never as -0.00.
func level(x float64) string { return fmt.Sprintf("%.2f", math.Round(100*x)/100+0) }

// points writes a difference of shares.
func points(gap float64) string { return fmt.Sprintf("%.1f points", 100*math.Abs(gap)) }

// quoted sets an id apart from the sentence around it.
func quoted(id string) string { return "“" + shortened(id) + "”" }

// shortened cuts a very long id.
func shortened(id string) string {
	const longest = 60
	if letters := []rune(id); len(letters) > longest {
		id = string(letters[:longest]) + "…"
	}
	return strings.ToValidUTF8(id, "\ufffd")
}

// direction names the change from one value to another, which counts as none below least.
func direction(from, to, least float64) string {
	switch {
	case math.Abs(to-from) < least:
		return "goes"
	case to > from:
		return "rises"
	}
	return "falls"
}
