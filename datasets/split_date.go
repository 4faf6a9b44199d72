package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
)

// undated is the period of an answer without a time. It may lie on either side of a cut, so it is neither trained on nor scored.
const undated = -1

// periods returns for each answer the number of cuts that are not later than it, or than any answer before it in its history.
func (p Plan) periods(log *Log) []int16 {
	if log.Time == nil {
		return slices.Repeat([]int16{undated}, log.Len())
	}
	periods := make([]int16, log.Len())
	for s := range log.Students {
		period := 0
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			if time := log.Time[a]; !math.IsNaN(time) {
				period = max(period, sort.Search(len(p.Cuts), func(i int) bool { return p.Cuts[i] > time }))
			}
			periods[a] = int16(period)
		}
	}
	log.keepBundlesWhole(periods)
	for a, time := range log.Time {
		if math.IsNaN(time) {
			periods[a] = undated
		}
	}
	return periods
}

func (p Plan) assignByDate(log *Log) []int16 {
	folds := p.periods(log)
	for a, period := range folds {
		folds[a] = max(period-1, Never)
	}
	return folds
}

func (p Plan) whyNoDates(log *Log, k int) error {
	times := slices.DeleteFunc(slices.Clone(log.Time), math.IsNaN)
	if len(times) == 0 {
		return errors.New("the date split needs clock times, and the data has none: --time and --time-unit name them")
	}
	where := "before the cut at " + FormatTime(p.Cuts[k])
	if slices.ContainsFunc(p.periods(log), func(period int16) bool { return period != undated && int(period) <= k }) {
		if where = "after the cut at " + FormatTime(p.Cuts[k]); k+1 < len(p.Cuts) {
			where += " and before the next"
		}
	}
	return fmt.Errorf("no answer lies %s: the data runs from %s to %s", where, FormatTime(slices.Min(times)), FormatTime(slices.Max(times)))
}
