package experiment

import (
	"math"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
)

func TestReproductionHasEveryVariant(t *testing.T) {
	source := Source{Log: classroom(1, 40, 12)}
	study := PaperStudy{
		Sets:  []PaperSet{{Source: source, Name: "a", InPaper: "assist2015"}, {Source: source, Name: "b", PaperOnly: true}},
		Split: datasets.Plan{Kind: datasets.ByStudent, Folds: 5}, Folds: 2, Ablate: true, LeakStudy: true,
	}
	for _, name := range PaperModels() {
		study.Models = append(study.Models, quick(t, name))
	}
	r := &Runner{Dir: t.TempDir()}
	_, files, err := r.Reproduce(t.Context(), study)
	if err := r.Publish(t.Context(), must(files, err)(t)...); err != nil {
		t.Fatal(err)
	}
	sets := must(LoadReproduction(r.Dir))(t).Sets
	if len(sets[0].Variants) != 9 || len(sets[1].Variants) != 5 {
		t.Fatalf("%d and %d variants", len(sets[0].Variants), len(sets[1].Variants))
	}
	losses := map[float64]string{}
	for _, v := range sets[0].Variants {
		first, second := float64(v.Folds[0].Test.AUC), float64(v.Folds[1].Test.AUC)
		if !(math.Abs(float64(v.AUC.Mean)-(first+second)/2) < 1e-12 && math.Abs(float64(v.AUC.Spread)-math.Abs(first-second)/math.Sqrt2) < 1e-12) {
			t.Errorf("%s: %v from %v and %v", v.Name, v.AUC, first, second)
		}
		if v.AUC.Paper.Defined() != (v.Role == InPaper) {
			t.Errorf("%s has the paper's figure %v", v.Name, v.AUC.Paper)
		}
		loss := float64(v.Folds[0].Test.LogLoss)
		if twin, seen := losses[loss]; seen {
			t.Errorf("%s is the same model as %s", v.Name, twin)
		}
		losses[loss] = v.Name
	}
	if got := sets[0].Variant("dkt-lc"); got.AUC.Paper != 0.765 || sets[1].Variant("dkt-lc").AUC.Paper.Defined() {
		t.Errorf("the paper's figure is %v, or stands beside the wrong set", got.AUC.Paper)
	}
}
