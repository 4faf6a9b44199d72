package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
)

const dataCheck = "data"

// repeats finds them among the answers that the first so many splits score.
func (d *Data) repeats(splits int) datasets.Repeats {
	log, folds := d.heldOut()
	scored := make([]bool, len(folds))
	for a, fold := range folds {
		scored[a] = fold != datasets.Never && int(fold) < splits
	}
	return datasets.Holdout{Log: log, Scored: scored, Whole: cmp.Or(d.test, d.train), AsIs: d.asIs()}.Repeats()
}

// twinAnswers bounds the search for twins that goes with every experiment. On more, it would take longer than scoring ten models.
const twinAnswers = 1 << 20

// sharedStudents says which held-out students are known, by their ids or under others: Fail where that is a leak, else Warn.
// It looks for twins among up to so many answers.
func (d *Data) sharedStudents(mostAnswers int) (found []Check) {
	scored, plan := cmp.Or(d.test, d.train), d.inputs.Split
	switch {
	case d.test != nil:
		found = overlap(dataCheck, d.train, scored, "the training data", mostAnswers)
	case plan.HoldsOutStudents(): // the other splits hold out the same answers of two twins
		sample, where := scored, "another fold"
		if scored.Len() > mostAnswers {
			sample, where = datasets.SampleForTwins(mostAnswers, scored)[0], where+inSample
		}
		folds, numbers := plan.Assign(scored), sample.StudentsIn(scored)
		found = twinCheck(dataCheck, datasets.Twins(sample, sample, func(a, b int) bool {
			return folds[scored.Starts[numbers[a]]] != folds[scored.Starts[numbers[b]]]
		}), where)
	case plan.Kind == datasets.ByDate || plan.Kind == datasets.ByItem: // which withhold from validation what they hold out
		return nil
	}
	if d.valid != nil && d.valid != scored { // a search scores on its validation data
		found = append(found, overlap(dataCheck, d.valid, scored, "the validation data", mostAnswers)...)
	}
	return found
}

const inSample = " (in a sample; audit looks at all)"

func overlap(check string, known, scored *datasets.Log, where string, mostAnswers int) (found []Check) {
	if shared := datasets.SharedStudents(known, scored); shared != nil {
		found = []Check{{check, Fail, fmt.Sprintf("%d held-out students are in %s, such as %q", len(shared), where, shared[0])}}
		if scoredLater(known, scored) {
			found[0].Status, found[0].Detail = Warn, found[0].Detail+", though only with earlier answers"
		}
	}
	if known.Len()+scored.Len() > mostAnswers {
		samples := datasets.SampleForTwins(mostAnswers, known, scored)
		known, scored, where = samples[0], samples[1], where+inSample
	}
	return append(found, twinCheck(check, datasets.Twins(known, scored, nil), where)...)
}

func twinCheck(check string, twins []datasets.Twin, where string) []Check {
	if twins == nil {
		return nil
	}
	return []Check{{check, Fail, fmt.Sprintf("%d held-out students have a twin in %s: the same answers under another id, as %q has under %q",
		len(twins), where, twins[0].Scored, twins[0].Known)}}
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

// warnings says, as lines of a protocol, how the data gives held-out answers away.
func (d *Data) warnings(repeats datasets.Repeats, prefix string) (lines []string) {
	if repeats.Rows > 0 {
		treatment := "Scores leave them out, except those marked as with repeats."
		if repeats.AsIs {
			treatment = "They inflate every score that is not marked as without repeats."
		}
		lines = append(lines, "WARNING: "+prefix+repeats.Cause+". "+treatment)
	}
	for _, leak := range d.sharedStudents(twinAnswers) {
		lines = append(lines, "WARNING: "+prefix+leak.Detail+".")
	}
	return lines
}
