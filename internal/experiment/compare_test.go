package experiment

import (
	"bytes"
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

func compared(t *testing.T, c Contest) (*Comparison, map[string][][]string) {
	t.Helper()
	c.Draws = 100
	result, files, err := (&Runner{Dir: t.TempDir()}).Compare(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	tables := map[string][][]string{}
	for _, file := range files {
		if !strings.HasSuffix(file.Name, ".csv") {
			continue
		}
		var text bytes.Buffer
		if err := file.Write(&text); err != nil {
			t.Fatal(err)
		}
		tables[file.Name] = must(csv.NewReader(&text).ReadAll())(t)[1:]
	}
	return result.Sets[0], tables
}

func TestComparisonEqualsFitsByHand(t *testing.T) {
	log, bkt := classroom(1, 30, 300), quick(t, "bkt")
	for _, kind := range []datasets.SplitKind{datasets.ByStudent, datasets.ByTime, datasets.HVBlock} {
		data := folded(log, kind)
		result, tables := compared(t, Contest{Sets: []*Data{data}, Entries: []Entry{{Name: "bkt", Settings: bkt}}})
		var probability []float64
		var correct []bool
		unseen := 0
		for fold := range data.splits() {
			split := must(data.inputs.Split.Split(log, fold))(t)
			m, _, err := engine.Fit(t.Context(), split.Train, bkt, engine.Options{})
			p := must(must(m, err)(t).Predict(t.Context(), split.Test.Log, model.Compute{}))(t)
			want := metrics.Keep(p.Probability, split.Test.Scored)
			var written []float64
			for _, row := range tables[PredictionsFile] {
				if row[5] == strconv.Itoa(fold+1) {
					written = append(written, must(strconv.ParseFloat(row[7], 64))(t))
				}
			}
			if !slices.Equal(written, want) {
				t.Errorf("%s, fold %d: other predictions were written", kind, fold)
			}
			probability, correct = append(probability, want...), append(correct, metrics.Keep(split.Test.Log.Correct, split.Test.Scored)...)
			unseen += p.CountUnseen(split.Test.Scored)
		}
		got := result.Models[0]
		if want := metrics.AUC(probability, correct); !(math.Abs(float64(got.AUC.Value-want)) < 1e-12) || result.Answers != len(correct) {
			t.Errorf("%s: AUC %v on %d answers, want %v on %d", kind, got.AUC.Value, result.Answers, want, len(correct))
		}
		if unseen == 0 || got.Slices[2].Answers != unseen {
			t.Errorf("%s: %d unseen answers, want %d", kind, got.Slices[2].Answers, unseen)
		}
		if rows := len(tables[FoldsFile]); rows != map[datasets.SplitKind]int{datasets.ByStudent: 30, datasets.ByTime: 30, datasets.HVBlock: 90}[kind] {
			t.Errorf("%s: %d rows of folds", kind, rows)
		}
		if first, contact := got.Slices[0].Answers, got.Slices[1].Answers; kind != datasets.ByTime && (first != 30 || contact != 4*30) {
			t.Errorf("%s: %d first answers and %d first contacts", kind, first, contact)
		}
	}
}

func TestDifferencesArePaired(t *testing.T) {
	bkt, blind := quick(t, "bkt"), quick(t, "bkt")
	blind.BKT.Fixed = "guess=0.45,slip=0.45,prior=0.5,learn=0.5"
	result, _ := compared(t, Contest{Sets: []*Data{folded(classroom(1, 150, 12), datasets.ByStudent)}, Entries: []Entry{{Name: "blind", Settings: blind}, {Name: "bkt", Settings: bkt}, {Name: "twin", Settings: bkt}}})
	if twin := result.Models[1]; result.Best != "bkt" || twin.Name != "twin" || twin.FromBest != (Estimates{}) {
		t.Errorf("the best is %s, and %s differs from it by %v", result.Best, twin.Name, twin.FromBest)
	}
	if gap := result.Models[2].FromBest; !(gap.AUC.High < 0 && gap.LogLoss.Low > 0) {
		t.Errorf("the blind model is not clearly behind: %v", gap)
	}
}

func TestSeedsAreAveraged(t *testing.T) {
	data, dkt := folded(classroom(1, 30, 12), datasets.ByTime), quick(t, "dkt")
	result, tables := compared(t, Contest{Sets: []*Data{data}, Entries: []Entry{{Name: "dkt", Settings: dkt}}, Seeds: 2})
	m := result.Models[0]
	first, second := m.Fits[0].Test.AUC, m.Fits[1].Test.AUC
	if first == second || !(math.Abs(float64(m.AUC.Value-(first+second)/2)) < 1e-12) || len(tables[PredictionsFile][0]) != 9 {
		t.Errorf("AUC %v from seeds with %v and %v", m.AUC.Value, first, second)
	}
}

func TestFailedModelIsReportedBesideTheOthers(t *testing.T) {
	broken := quick(t, "bkt")
	broken.BKT.Restarts = 0
	result, _ := compared(t, Contest{Sets: []*Data{folded(classroom(1, 30, 12), datasets.ByTime)}, Entries: []Entry{{Name: "broken", Settings: broken}, {Name: "bkt", Settings: quick(t, "bkt")}}})
	if len(result.Models) != 1 || len(result.Failed) != 1 || !strings.Contains(result.Failed[0].Error, "restarts") {
		t.Errorf("%d models, and failures %v", len(result.Models), result.Failed)
	}
}
