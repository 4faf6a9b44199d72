package experiment

import (
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
)

const beforeCheck = "known before"

// checkBefore looks for columns that are said to be known before, but tell more of the outcome than such a column could.
// No flip of labels shows that, since the column stays as it is.
func checkBefore(log *datasets.Log) (found []Check) {
	checked := 0
	for i := range log.Side {
		if c := &log.Side[i]; c.Known == datasets.Before {
			checked++
			if sign := givesAway(log, binsOf(c)); sign != "" {
				found = append(found, Check{beforeCheck, Warn, fmt.Sprintf(
					"the column %q seems to give the outcome away: %s. If it is recorded with the answer, it is known after", c.Name, sign)})
			}
		}
	}
	if checked > 0 && found == nil {
		return []Check{{beforeCheck, Pass, "no column that is known before gives the outcome away"}}
	}
	return found
}

// binsOf returns for each answer its category, or which of some quantiles its number lies between. Blanks have a bin too.
func binsOf(c *datasets.SideColumn) []int32 {
	if c.Categories != nil {
		return c.Codes
	}
	const quantiles = 32
	isBlank := func(x float32) bool { return math.IsNaN(float64(x)) }
	sorted := slices.DeleteFunc(slices.Clone(c.Numbers), isBlank)
	slices.Sort(sorted)
	var edges []float32
	for q := 0; q < quantiles && len(sorted) > 0; q++ {
		edges = append(edges, sorted[q*len(sorted)/quantiles])
	}
	bins := make([]int32, len(c.Numbers))
	for a, x := range c.Numbers {
		place, onEdge := slices.BinarySearch(edges, x) // a frequent value is an edge, and gets a bin of its own
		if bins[a] = int32(2*place + count(onEdge)); isBlank(x) {
			bins[a] = datasets.None
		}
	}
	return bins
}

// share counts answers.
type share struct{ right, all float64 }

func (s *share) add(correct bool) { s.right, s.all = s.right+float64(count(correct)), s.all+1 }

// settles reports whether one outcome is all but certain: the other is rare, and ten times rarer than usual.
func (s share) settles(correct bool, usual share) bool {
	misses, usualMisses := s.right/s.all, usual.right/usual.all
	if correct {
		misses, usualMisses = 1-misses, 1-usualMisses
	}
	return s.all >= 20 && misses < min(0.02, usualMisses/10)
}

// givesAway learns each bin's share right from half of the students, and tries it on the others. It returns what is suspect, or "".
func givesAway(log *datasets.Log, bins []int32) string {
	const suspectAUC, suspectShare = 0.9, 0.03
	var usual share
	byBin := make([]share, max(slices.Max(bins), 0)+2)
	for s := 0; s < len(log.Students); s += 2 {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			byBin[bins[a]+1].add(log.Correct[a])
			usual.add(log.Correct[a])
		}
	}
	var chances []float64
	var correct []bool
	var settled [2]share // the answers in bins that seemed always wrong, and always right
	for s := 1; s < len(log.Students); s += 2 {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			bin := byBin[bins[a]+1]
			chances, correct = append(chances, (bin.right+usual.right/usual.all)/(bin.all+1)), append(correct, log.Correct[a])
			for outcome := range settled {
				if bin.settles(outcome == 1, usual) {
					settled[outcome].add(log.Correct[a])
				}
			}
		}
	}
	if auc := metrics.AUC(chances, correct); auc >= suspectAUC && len(correct) >= 20 {
		return fmt.Sprintf("alone, it predicts with an AUC of %.3f", float64(auc))
	}
	for outcome, s := range settled {
		if part := s.all / float64(len(correct)); part >= suspectShare && s.settles(outcome == 1, usual) {
			return fmt.Sprintf("at some of its values, which %.0f%% of the answers have, nearly all are %s", 100*part, []string{"wrong", "right"}[outcome])
		}
	}
	return ""
}
