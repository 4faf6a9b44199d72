package experiment

import (
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
)

func TestAFlippedBitNeverChangesAJob(t *testing.T) {
	jobs, f := foldJobs(folded(classroom(1, 9, 12), datasets.ByStudent), quick(t, "pfa")), folder(t.TempDir())
	want, j := must((&Runner{Dir: string(f)}).run(t.Context(), jobs, ownJobs))(t)[0], jobs[0]
	random := rand.New(rand.NewPCG(1, 1))
	for _, path := range []string{f.resultPath(j), f.predictionsPath(j)} {
		sound := must(os.ReadFile(path))(t)
		for range 300 {
			damaged := slices.Clone(sound)
			damaged[random.IntN(len(sound))] ^= 1 << random.IntN(8)
			must(0, os.WriteFile(path, damaged, 0o666))(t)
			if got := f.outcome(j); got != nil && (path == f.predictionsPath(j) || !reflect.DeepEqual(*got, want)) {
				t.Fatalf("a damaged %s is taken as sound", path)
			}
		}
		must(0, os.WriteFile(path, sound, 0o666))(t)
	}
	if f.outcome(j) == nil {
		t.Fatal("the sound files are not taken")
	}
	must(0, os.Rename(f.predictionsPath(jobs[1]), f.predictionsPath(j)))(t)
	if f.outcome(j) != nil {
		t.Error("the predictions of another job are taken")
	}
}

func TestStagingMendsWhatIsDamaged(t *testing.T) {
	jobs, f := foldJobs(folded(classroom(1, 9, 12), datasets.ByStudent), quick(t, "pfa")), folder(t.TempDir())
	jobs[0].Program = must(programHash())(t)
	must(0, f.stage(jobs))(t)
	for _, path := range []string{f.programPath(jobs[0]), f.logPath(jobs[0].Data.Train, nil)} {
		sound := fileChecksum(path)
		must(0, os.Truncate(path, 100))(t)
		if must(0, f.stage(jobs))(t); fileChecksum(path) != sound {
			t.Errorf("%s stays damaged", path)
		}
	}
}
