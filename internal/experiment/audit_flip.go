package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
)

// Flips counts the predictions that must not change when the labels of their own bundle and later ones are flipped.
type Flips struct {
	Checked int     `json:"checked"`
	Changed int     `json:"changed"`
	Largest float64 `json:"largest_change"`
	Example string  `json:"example,omitempty"` // where the largest change is
}

// flipLabels flips each student's answers from a random bundle on, several times over, and changes their values that are known after.
func flipLabels(log *datasets.Log, seed uint64, predict func(*datasets.Log) ([]float64, error)) (flips Flips, err error) {
	const rounds = 8
	before, err := predict(log)
	if err != nil {
		return flips, err
	}
	random, cuts := rand.New(rand.NewPCG(seed, 2)), make([]int, len(log.Students))
	for range rounds {
		for s := range cuts {
			first, end := log.History(s)
			cuts[s] = log.BundleStart(first + random.IntN(end-first))
		}
		after, err := predict(flipped(log, cuts, random))
		if err != nil {
			return flips, err
		}
		flips.compare(log, cuts, before, after)
	}
	return flips, nil
}

// flipped gives each answer from a student's cut on the other outcome, and values known after that are drawn from the whole log.
func flipped(log *datasets.Log, cuts []int, random *rand.Rand) *datasets.Log {
	changed := log.WithCorrect(slices.Clone(log.Correct))
	changed.Side = slices.Clone(log.Side)
	var after []*datasets.SideColumn
	for i := range changed.Side {
		if c := &changed.Side[i]; c.Known == datasets.After {
			c.Numbers, c.Codes, after = slices.Clone(c.Numbers), slices.Clone(c.Codes), append(after, c)
		}
	}
	for s, cut := range cuts {
		for a := cut; a < log.Starts[s+1]; a++ {
			changed.Correct[a] = !log.Correct[a]
			for _, c := range after {
				if other := random.IntN(log.Len()); c.Categories != nil {
					c.Codes[a] = c.Codes[other]
				} else {
					c.Numbers[a] = c.Numbers[other]
				}
			}
		}
	}
	return changed
}

func (f *Flips) compare(log *datasets.Log, cuts []int, before, after []float64) {
	const rounding = 1e-6
	for s, cut := range cuts {
		first, end := log.History(s)
		for a := first; a <= cut || a < end && log.Bundled != nil && log.Bundled[a]; a++ {
			f.Checked++
			change := math.Abs(after[a] - before[a])
			if change <= rounding {
				continue
			}
			if f.Changed++; change > f.Largest {
				f.Largest = change
				f.Example = fmt.Sprintf("student %q, step %d, after flipping from step %d", log.Students[s], a-first+1, cut-first+1)
			}
		}
	}
}

func (f Flips) check() Check {
	const name = "label flip"
	if f.Changed > 0 {
		return Check{name, Fail, fmt.Sprintf("%d of %d predictions depend on their own or a later answer, by up to %.3g (%s)", f.Changed, f.Checked, f.Largest, f.Example)}
	}
	return Check{name, Pass, fmt.Sprintf("none of %d predictions depends on its own or a later answer", f.Checked)}
}
