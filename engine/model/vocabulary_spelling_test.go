package model

import (
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
)

func TestAStoredVocabularyKnowsNumbersInAnySpelling(t *testing.T) {
	logOf := func(items []string, skill string) *datasets.Log {
		var b datasets.Builder
		for _, item := range items {
			b.Add(datasets.Answer{Student: "a", Item: item, Skills: []string{skill}})
		}
		return b.Log()
	}
	trained, err := NewVocabulary(logOf([]string{"12.0", "130000000000e-10", "1.1000000000000001", "1.10", "14"}, "5.0"))
	if err != nil {
		t.Fatal(err)
	}
	var stored Tensors
	trained.Store(&stored)
	v, err := LoadVocabulary(&stored)
	if err != nil {
		t.Fatal(err)
	}
	later := []string{"12", "13", "1.1", "1.10", "14.0"}
	for want, item := range later {
		if q, unseen := v.Question(item, []string{"5"}); unseen || int(q.Item) != want {
			t.Errorf("%s is item %d, want %d", item, q.Item, want)
		}
	}
	if _, unseen := v.Question("012", nil); !unseen {
		t.Error("012 was taken for 12")
	}
	if more := v.Extended(logOf(append(later, "15"), "5")); more.Items.Len() != 6 || more.Skills.Len() != 1 {
		t.Errorf("the extended vocabulary has %q and %q", more.Items.Names(), more.Skills.Names())
	}
}
