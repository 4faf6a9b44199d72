package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
)

const dataCheck = "data"

// leaks says how the data itself gives held-out answers away: Fail where that is certain, else Warn.
func (d *Data) leaks() (found []Check) {
	scored, status := cmp.Or(d.test, d.train), Warn
	if (datasets.Holdout{Log: scored}).Repeats().Mergeable > 0 {
		status = Fail
	}
	for _, warning := range datasets.Warnings(scored) {
		found = append(found, Check{dataCheck, status, warning})
	}
	if d.test != nil {
		found = append(found, overlap(d.train, scored, "training")...)
	}
	if d.valid != nil && d.valid != scored { // a search scores on its validation data
		found = append(found, overlap(d.valid, scored, "validation")...)
	}
	return found
}

func overlap(known, scored *datasets.Log, role string) []Check {
	shared := datasets.SharedStudents(known, scored)
	if len(shared) == 0 {
		return nil
	}
	detail := fmt.Sprintf("%d held-out students are in the %s data, such as %q", len(shared), role, shared[0])
	if scoredLater(known, scored) {
		return []Check{{dataCheck, Warn, detail + ", though only with earlier answers"}}
	}
	return []Check{{dataCheck, Fail, detail}}
}

// scoredLater reports whether the clock shows each student's scored answers to follow the known ones.
func scoredLater(known, scored *datasets.Log) bool {
	if known.Time == nil || scored.Time == nil {
		return false
	}
	latest := map[string]float64{}
	for s, student := range known.Students {
		latest[student] = slices.Max(known.Time[known.Starts[s]:known.Starts[s+1]])
	}
	for s, student := range scored.Students {
		if last, shared := latest[student]; shared && !(slices.Min(scored.Time[scored.Starts[s]:scored.Starts[s+1]]) > last) {
			return false
		}
	}
	return true
}

// warnings is leaks as lines of a protocol.
func (d *Data) warnings() (lines []string) {
	for _, leak := range d.leaks() {
		lines = append(lines, "WARNING: "+leak.Detail+".")
	}
	return lines
}
