package ledger

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// history reads answers that each student of a class gives: a letter is an item, and a digit sets the day.
func history(text string) *datasets.Log {
	var b datasets.Builder
	var day time.Time
	for _, r := range text {
		if r <= '9' {
			day = time.Date(2025, 1, int(r-'0'), 0, 0, 0, 0, time.UTC)
		} else {
			for student := range fewAnswers {
				b.Add(datasets.Answer{Student: fmt.Sprint(student), Item: string(r), Time: day})
			}
		}
	}
	return b.Log()
}

func TestSeenAnswersAreKnownInAnyLaterFile(t *testing.T) {
	for _, c := range []struct{ name, fits, file, fresh string }{
		{"the whole log", "1ab 2cd", "1ab2cd3ef", "ef"},
		{"a night that was skipped", "1ab 3ef", "1ab2cd3ef", "cd"},
		{"more answers on the last day", "1ab2cd", "1ab2cdef", "ef"},
		{"the first of many fits", "1a 2b 3c 4d 5e 6f 7g", "1a8h", "h"},
		{"no clock, the whole log", "abcdefghij kl", "abcdefghijklmn", "mn"},
		{"no clock, an overlap", "abcdefghij", "ijkl", "kl"},
		{"no clock, the same items again", "abc", "cbabc", "babc"},
		{"no clock, the first of many fits", "abc d e f g h i", "abc", ""},
		{"no clock, retries at the end", "abcdeee", "abcdeeeef", "ef"},
		{"no clock, an overlap of retries", "abcdeee", "eef", "f"},
		{"no clock, a night that was skipped", "ab ghij", "abcdefghijk", "k"},
		{"no clock, a short fit in an overlap", "abcdef gh", "defghi", "i"},
		{"no clock, the same quiz twice", "abcd", "abcdabcd", "abcd"},
		{"a clock that is gone", "1abc", "abcd", "d"},
		{"a clock that is new", "abc", "1abc2d", "d"},
	} {
		var l Ledger
		for fit := range strings.FieldsSeq(c.fits) {
			var tensors model.Tensors
			l.With(datasets.Holdout{Log: history(fit)}, nil).Store(&tensors)
			var err error
			if l, err = Load(&tensors); err != nil {
				t.Fatal(err)
			}
		}
		log, fresh := history(c.file), ""
		seen, _ := l.Seen(log, make([]bool, log.Len()))
		for a, item := range log.Item[:log.Starts[1]] {
			if !seen[a] {
				fresh += log.Items.Name(item)
			}
		}
		if fresh != c.fresh {
			t.Errorf("%s: %q is new, but should be %q", c.name, fresh, c.fresh)
		}
		if log.Time != nil && len(l) > fewAnswers*mostStretches {
			t.Errorf("%s: %d stretches", c.name, len(l))
		}
	}
}
