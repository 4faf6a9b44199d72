package irt

import (
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/fittest"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func reversedIn(m model.Model, v *model.Vocabulary) (names []string) {
	table := m.(model.Parameterized).Parameters()[0]
	for i := range table.Rows {
		if table.Flags(i) == model.Reversed {
			names = append(names, v.Items.Name(int32(i)))
		}
	}
	slices.Sort(names)
	return names
}

func TestAWrongKeyIsFlaggedByEveryModel(t *testing.T) {
	wrongKeys := func(log *datasets.Log, items ...string) *datasets.Log {
		for a, i := range log.Item {
			log.Correct[a] = log.Correct[a] != slices.Contains(items, log.Items.Name(i))
		}
		return log
	}
	confirmatory := func(s *model.Settings) { DefaultsMIRT(s); s.MIRT.Confirmatory = true }
	for name, kind := range map[string]model.Kind{
		"rasch": {Defaults: Defaults, Fit: Rasch.Fit, Load: Rasch.Load}, "2pl": {Defaults: Defaults, Fit: TwoPL.Fit, Load: TwoPL.Load},
		"3pl": {Defaults: Defaults, Fit: ThreePL.Fit, Load: ThreePL.Load}, "4pl": {Defaults: Defaults, Fit: FourPL.Fit, Load: FourPL.Load},
		"mirt": {Defaults: DefaultsMIRT, Fit: FitMIRT, Load: LoadMIRT}, "confirmatory": {Defaults: confirmatory, Fit: FitMIRT, Load: LoadMIRT},
		"dynamic": {Defaults: Defaults, Fit: FitDynamic, Load: LoadDynamic},
	} {
		for _, c := range []struct {
			items, answers int
			want           []string
		}{{12, 12, nil}, {12, 12, []string{"5"}}, {12, 12, []string{"2", "5", "7"}}, {20, 10, []string{"5"}}} {
			log := simulate.IRT{Students: 500, Items: c.items, Answers: c.answers, Parameters: 2, Dims: 1, Seed: 3}.Simulate().Log
			f := fittest.Fit(t, kind.Fit, wrongKeys(log, c.want...), kind.Defaults, func(s *model.Settings) { s.Stop.Iterations = 20 })
			var stored model.Tensors
			f.Store(&stored)
			loaded, err := kind.Load(f.Job.Settings, f.Job.Shape, &stored)
			fittest.Check(t, err)
			if got := reversedIn(loaded, f.Vocabulary); !slices.Equal(got, c.want) || strings.Contains(strings.Join(f.Notes, " "), `"5"`) != (c.want != nil) {
				t.Errorf("%s, %+v: %q are flagged, and the notes are %q", name, c, got, f.Notes)
			}
		}
	}
}

// Each item has an ability of its own, so about half of them correlate negatively with the rest, by chance.
func TestUnrelatedItemsAreSeldomCalledReversed(t *testing.T) {
	alarms := 0
	for seed := range uint64(100) {
		log := simulate.IRT{Students: 100, Items: 10, Answers: 10 + 20*int(seed%2), Parameters: 2, Dims: 10, Seed: seed}.Simulate().Log
		f := fittest.Fit(t, TwoPL.Fit, log, Defaults)
		alarms += min(1, len(reversedIn(f.Model, f.Vocabulary)))
	}
	if alarms > 3 {
		t.Errorf("%d of 100 logs have an alarm", alarms)
	}
}
