package experiment

import (
	"slices"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
)

func failedChecks(t *testing.T, a Audit) (names []string, f *Findings) {
	t.Helper()
	f = must(a.Run(t.Context()))(t)
	for _, check := range f.Checks {
		if check.Status == Fail {
			names = append(names, check.Name)
		}
	}
	if f.Passed != (names == nil) {
		t.Errorf("passed is %v with the failed checks %q", f.Passed, names)
	}
	return names, f
}

func TestAuditCatchesPlantedLeaks(t *testing.T) {
	// Items with few answers, so that each label moves its item's difficulty.
	data, lcirt := folded(classroom(1, 150, 1200), datasets.ByStudent), quick(t, "dkt-lcirt")
	lcirt.Network.Epochs = 4
	for planted, want := range map[leak]string{"": "", leakGroup: "label flip", leakDifficulty: "shuffled labels"} {
		failed, f := failedChecks(t, Audit{Data: data, Settings: lcirt, MaxFalls: 1, planted: planted})
		if (want == "") != (failed == nil) || want != "" && !slices.Contains(failed, want) {
			t.Errorf("leak %q: want %q to fail, got %v", planted, want, f.Checks)
		}
	}
}

func TestAuditCatchesSharedStudents(t *testing.T) {
	data := NewData(Source{Log: classroom(1, 30, 12)}, Source{}, Source{Log: classroom(1, 10, 12)}, datasets.Plan{})
	if failed, f := failedChecks(t, Audit{Data: data, Settings: quick(t, "bkt"), MaxFalls: 1}); !slices.Equal(failed, []string{"data"}) {
		t.Errorf("the checks are %v", f.Checks)
	}
}

func TestLaterAnswersOfTheSameStudentOnlyWarn(t *testing.T) {
	at := func(second int64) Source {
		var b datasets.Builder
		b.Add(datasets.Answer{Student: "a", Item: "q", Time: time.Unix(second, 0)})
		return Source{Log: b.Log()}
	}
	for second, want := range map[int64]Status{9: Fail, 10: Fail, 11: Warn} {
		if got := NewData(at(10), Source{}, at(second), datasets.Plan{}).sharedStudents(twinAnswers); len(got) != 1 || got[0].Status != want {
			t.Errorf("trained at second 10 and tested at %d: %v, want %s", second, got, want)
		}
	}
}

func TestAuditCountsFallsOfMastery(t *testing.T) {
	data, inverted := folded(classroom(1, 30, 12), datasets.ByStudent), quick(t, "bkt")
	inverted.BKT.AllowInverted, inverted.BKT.Fixed = true, "guess=0.7,slip=0.7,prior=0.5,learn=0.1"
	if failed, f := failedChecks(t, Audit{Data: data, Settings: quick(t, "bkt")}); failed != nil || f.Mastery.Right+f.Mastery.Wrong != 450 {
		t.Errorf("plain BKT: %v, %v", f.Mastery, f.Checks)
	}
	if failed, f := failedChecks(t, Audit{Data: data, Settings: inverted, MaxFalls: 0.5}); !slices.Equal(failed, []string{"mastery"}) {
		t.Errorf("inverted BKT: %v", f.Checks)
	}
}
