package experiment

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/memo"
)

func TestSharingAFoldChangesNoModel(t *testing.T) {
	log := classroom(1, 36, 12)
	log.Side = []datasets.SideColumn{{Name: "seconds", Known: datasets.After, Numbers: make([]float32, log.Len())}}
	for a := range log.Side[0].Numbers {
		log.Side[0].Numbers[a] = float32(a % 7)
	}
	shared, f := memo.With(t.Context(), &memo.Table{}), folder(t.TempDir())
	var jobs []job
	for _, data := range []*Data{folded(log, datasets.ByStudent), folded(log, datasets.HVBlock)} {
		for _, name := range []string{"dkt", "dkt-lc", "dkt-lcirt", "best-lr", "lcirt-plus", "bkt", "rasch"} {
			jobs = append(jobs, newJob(name, data, 0, quick(t, name)))
		}
		full := newJob("a variant", data, 0, quick(t, "dkt-lcirt"))
		otherFold, otherSeed, noGroup, leakedGroup, leakedLevel := full, full, full, full, full
		noGroup.Settings = full.Settings.Clone()
		otherFold.Fold, otherSeed.Settings.Seed, noGroup.Settings.Network.NoGroup = 1, 9, true
		leakedGroup.Leak, leakedLevel.Leak = leakGroup, leakDifficulty
		jobs = append(jobs, otherFold, otherSeed, noGroup, leakedGroup, leakedLevel, full)
	}
	vocabularies := map[*model.Vocabulary]bool{}
	for _, j := range jobs {
		want, alone, _, err1 := j.execute(t.Context(), model.Compute{Threads: 1}, f.checkpoint(j), nil)
		got, m, _, err2 := j.execute(shared, model.Compute{Threads: 1}, f.checkpoint(j), nil)
		if err1 != nil || err2 != nil {
			t.Fatal(err1, err2)
		}
		if m.Checksum() != alone.Checksum() || got.Test.Summary != want.Test.Summary {
			t.Errorf("%s %+v: %+v in company, and %+v alone", j.label, j.recipe, got.Test, want.Test)
		}
		vocabularies[m.Vocabulary()] = true
	}
	// For each split: with and without side columns, the other fold, and the other seed.
	if len(vocabularies) != 8 {
		t.Errorf("%d vocabularies were fitted, want 8", len(vocabularies))
	}
}

func TestFoldsAreWorkedOnInWaves(t *testing.T) {
	data := folded(classroom(1, 9, 12), datasets.ByStudent)
	queue := inWaves(slices.Concat(foldJobs(data, quick(t, "dkt")), foldJobs(data, quick(t, "pfa"))), 2)
	var folds []int
	for _, j := range queue {
		folds = append(folds, j.Fold)
		if slices.ContainsFunc(queue, func(other queued) bool { return (other.table == j.table) != (other.Fold == j.Fold) }) {
			t.Errorf("fold %d has no table of its own", j.Fold)
		}
	}
	if !slices.Equal(folds, []int{0, 1, 0, 1, 2, 2}) || queue[4].label != "dkt" {
		t.Errorf("the folds come in the order %v", folds)
	}
}

func TestAStoppedJobGoesOnWhereItWas(t *testing.T) {
	settings := quick(t, "dkt-lcirt")
	settings.Network.Epochs, settings.Network.Patience = 4, 0
	j := newJob("", folded(classroom(1, 36, 12), datasets.ByStudent), 0, settings)
	j.Model = true
	// attempt stops in the given epoch, if there is one, and returns the first that it worked on.
	attempt := func(f folder, stop int) (first int) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := f.complete(ctx, j, model.Compute{Threads: 1}, func(p model.Progress) {
			if first == 0 {
				first = p.Round
			}
			if first == 1 && atomicfile.Exists(f.checkpointPath(j)) {
				t.Error("a short job wrote a checkpoint")
			}
			if p.Round == stop {
				cancel()
			}
		})
		if (err != nil) != (stop > 0) {
			t.Fatal(err)
		}
		return first
	}
	var checksums []string
	for _, c := range []struct {
		stop, resumesAt int
		damage          bool
	}{{0, 1, false}, {3, 3, false}, {3, 1, true}} {
		f := folder(t.TempDir())
		if err := f.open(false); err != nil {
			t.Fatal(err)
		}
		if c.stop > 0 {
			attempt(f, c.stop)
		}
		if c.damage {
			if err := os.Truncate(f.checkpointPath(j), 100); err != nil {
				t.Fatal(err)
			}
		}
		if first := attempt(f, 0); first != c.resumesAt || atomicfile.Exists(f.checkpointPath(j)) {
			t.Errorf("%+v: the job began in epoch %d, or left its checkpoint", c, first)
		}
		checksums = append(checksums, must(engine.Load(f.path(f.outcome(j).Model)))(t).Checksum())
		if err := os.Remove(f.path(modelName(j))); err != nil || f.outcome(j) != nil {
			t.Errorf("the job counts as done without its model (%v)", err)
		}
	}
	if len(slices.Compact(checksums)) != 1 {
		t.Errorf("the models differ: %q", checksums)
	}
}

func TestAJobThatIsDueSavesBetweenEpochs(t *testing.T) {
	f, j := folder(t.TempDir()), newJob("", folded(classroom(1, 36, 12), datasets.ByStudent), 0, quick(t, "dkt"))
	if err := f.open(false); err != nil {
		t.Fatal(err)
	}
	saved := f.checkpoint(j)
	saved.Gap = 0
	must(saved.Load())(t)
	if _, _, _, err := j.execute(t.Context(), model.Compute{Threads: 1}, saved, nil); err != nil || f.checkpoint(j).Last() == nil {
		t.Errorf("there is no checkpoint to go on from (%v)", err)
	}
}
