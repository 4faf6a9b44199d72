package datasets_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
)

// answersAt reads answers such as ann:q1@3, where 3 is the second and may be left out.
func answersAt(text string) *datasets.Log {
	var b datasets.Builder
	for word := range strings.FieldsSeq(text) {
		student, rest, _ := strings.Cut(word, ":")
		item, clock, timed := strings.Cut(rest, "@")
		a := datasets.Answer{Student: student, Item: item, Skills: []string{"of " + item}}
		if timed {
			seconds, _ := time.ParseDuration(clock + "s")
			a.Time = time.Unix(1e9, 0).Add(seconds)
		}
		b.Add(a)
	}
	return b.Log()
}

// outline lists the answers of a holdout, with those that are only context in brackets.
func outline(h datasets.Holdout) string {
	var words []string
	for s, student := range h.Log.Students {
		for a := h.Log.Starts[s]; a < h.Log.Starts[s+1]; a++ {
			word := student + ":" + h.Log.Items.Name(h.Log.Item[a])
			if h.Log.Skills.Join(h.Log.SkillsOf(a)) != "of "+h.Log.Items.Name(h.Log.Item[a]) {
				word += "?"
			}
			if h.Scored != nil && !h.Scored[a] {
				word = "(" + word + ")"
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func TestHistoryComesFirstAndHoldsNothingOfTheFuture(t *testing.T) {
	long := strings.Repeat(" a:p a:q", 10)
	for _, c := range []struct{ name, history, later, want string }{
		{"no clock", "b:x a:y c:z", "a:z d:x b:x", "(a:y) a:z d:x (b:x) b:x"},
		{"the history is the whole log", "a:x@1 a:y@2 a:z@3 a:w@4", "a:y@2 a:z@3", "(a:x) a:y a:z"},
		{"the data is the whole log", "a:x@1", "a:x@1 a:y@2", "a:x a:y"},
		{"interleaved", "a:x@1 a:z@3 a:v@5", "a:y@2 a:w@4", "(a:x) a:y (a:z) a:w"},
		{"a tie", "a:x@1", "a:y@1", "(a:x) a:y"},
		{"one clock", "a:x@9", "a:y", "(a:x) a:y"},
		{"the whole log without a clock", "a:x" + long, long, "(a:x)" + long},
	} {
		if got := outline(datasets.WithHistory(answersAt(c.history), answersAt(c.later))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestOnlyTheClockShowsThatAnswersAreEarlier(t *testing.T) {
	train := answersAt("a:x@1 a:y@2 b:x@9 c:x@1")
	if got := outline(datasets.Holdout{Log: train.Before(answersAt("a:z@2 b:z@3"))}); got != "a:x" {
		t.Errorf("got %s", got)
	}
	if train.Before(answersAt("a:z")) != nil {
		t.Error("answers without times were taken for later ones")
	}
}

func TestHistoryKeepsBundlesAndColumns(t *testing.T) {
	var history, later datasets.Builder
	for _, item := range []string{"x", "y"} {
		history.Add(datasets.Answer{Student: "a", Item: item, Bundle: "1",
			Before: []datasets.Value{datasets.Number("mode", 2)}, After: []datasets.Value{datasets.Number("ms", 7)}})
		later.Add(datasets.Answer{Student: "a", Item: "z" + item, Bundle: "1",
			Before: []datasets.Value{datasets.Category("mode", "test")}, Kept: []datasets.Value{datasets.Category("row", item)}})
	}
	history.Describe("y", datasets.Number("words", 5))
	log := datasets.WithHistory(history.Log(), later.Log()).Log
	got := fmt.Sprint(log.Bundled, log.Side[0].Category(0), log.Side[0].Category(2), log.Side[1].Numbers, log.Kept[0].Text, log.ItemFacts[0].Number(int(log.Item[1])))
	if want := "[false true false true]2test[7 7 NaN NaN] [  x y] 5"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
