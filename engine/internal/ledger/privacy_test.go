package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
)

// class returns a log of 20 students. change may put any answers in the place of each of theirs.
func class(timed bool, change func(datasets.Answer) []datasets.Answer) *datasets.Log {
	var b datasets.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for student := range 20 {
		for n, item := range random.Perm(12)[:1+student%12] {
			a := datasets.Answer{Student: fmt.Sprint(student), Item: fmt.Sprint(item), Skills: []string{fmt.Sprint(item % 3)}, Correct: random.IntN(2) == 0}
			if n%4 == 3 {
				a.Item = fmt.Sprint("own ", student, n)
			}
			if timed {
				a.Time = time.Unix(int64(1e9+n), 0)
			}
			for _, a := range change(a) {
				b.Add(a)
			}
		}
	}
	return b.Log()
}

func TestALedgerGivesNoOutcomeAway(t *testing.T) {
	changes := map[string]func(datasets.Answer) []datasets.Answer{
		"the outcomes": func(a datasets.Answer) []datasets.Answer {
			a.Correct = !a.Correct
			return []datasets.Answer{a}
		},
		"which questions were tried again": func(a datasets.Answer) []datasets.Answer {
			if a.Correct {
				return []datasets.Answer{a}
			}
			return []datasets.Answer{a, a}
		},
		"which items only that student answered": func(a datasets.Answer) []datasets.Answer {
			if len(a.Item) > 2 {
				a.Item += " again"
			}
			return []datasets.Answer{a}
		},
	}
	for _, timed := range []bool{false, true} {
		ledgers := func(log *datasets.Log) Ledger {
			var students []uint64
			for _, student := range log.Students {
				students = append(students, Hash(student))
			}
			slices.Sort(students)
			both := append(Ledger{}.With(datasets.Holdout{Log: log}, nil), OfStudents(students).Until(log)...)
			for i := range both {
				both[i].answers = 0 // which it does tell
			}
			return both
		}
		want := ledgers(class(timed, func(a datasets.Answer) []datasets.Answer { return []datasets.Answer{a} }))
		for what, change := range changes {
			log := class(timed, change)
			if !slices.Equal(ledgers(log), want) {
				t.Errorf("timed %v: the ledger depends on %s", timed, what)
			}
			if seen, _ := (Ledger{}).With(datasets.Holdout{Log: log}, nil).Seen(log, make([]bool, log.Len())); slices.Contains(seen, false) {
				t.Errorf("timed %v: with a change to %s, a trained answer is new", timed, what)
			}
		}
	}
}
