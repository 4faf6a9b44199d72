package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/internal/run"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// classroom draws students who learn 4 skills over 45 answers each.
func classroom(seed uint64, students, items int) *datasets.Log {
	random := rand.New(rand.NewPCG(seed, 0))
	var b datasets.Builder
	for s := range students {
		ability := 1.5 * random.NormFloat64()
		for step := range 45 {
			item := random.IntN(items)
			b.Add(datasets.Answer{
				Student: fmt.Sprint(seed, "-", s), Item: fmt.Sprint("item ", item), Skills: []string{fmt.Sprint("skill ", item%4)},
				Correct: random.Float64() < model.Logistic(ability+0.03*float64(step)-float64(item%3)/2),
			})
		}
	}
	return b.Log()
}

func folded(log *datasets.Log, kind datasets.SplitKind) *Data {
	return NewData(Source{Log: log}, Source{}, Source{}, datasets.Plan{Kind: kind, Folds: 3, Seed: 1})
}

// quick shrinks a network to a short run.
func quick(t testing.TB, name string) model.Settings {
	s := must(engine.Defaults(name))(t)
	if n := s.Network; n != nil {
		n.Slots, n.KeyDim, n.ValueDim, n.Hidden = min(n.Slots, 4), min(n.KeyDim, 8), min(n.ValueDim, 8), 8
		n.Epochs, n.Batch, n.Rate = 2, 8, 0.02
	}
	return s
}

func foldJobs(data *Data, s model.Settings) (jobs []job) {
	for fold := range data.splits() {
		j := newJob(s.Model, data, fold, s)
		j.Predictions = true
		jobs = append(jobs, j)
	}
	return jobs
}

// counting is Local, and counts the jobs that it is given.
type counting struct {
	Local
	jobs int
}

func (c *counting) execute(ctx context.Context, f folder, jobs []job, t *tally) error {
	c.jobs += len(jobs)
	return c.Local.execute(ctx, f, jobs, t)
}

func summaries(outcomes []Outcome) (all []metrics.Summary) {
	for _, o := range outcomes {
		all = append(all, o.Test.Summary)
	}
	return all
}

func TestRerunSkipsOnlyWhatIsUnchanged(t *testing.T) {
	executor := &counting{}
	r := &Runner{Dir: t.TempDir(), Executor: executor}
	expect := func(why string, want int, jobs []job) {
		t.Helper()
		executor.jobs = 0
		if must(r.run(t.Context(), jobs, ownJobs))(t); executor.jobs != want {
			t.Errorf("%s: %d jobs ran, want %d", why, executor.jobs, want)
		}
	}
	log, bkt := classroom(1, 30, 12), quick(t, "bkt")
	jobs := foldJobs(folded(log, datasets.ByStudent), bkt)
	expect("first run", 3, jobs)
	expect("rerun", 0, foldJobs(folded(classroom(1, 30, 12), datasets.ByStudent), bkt))

	changed := bkt.Clone()
	changed.BKT.Restarts++
	expect("other settings", 3, foldJobs(folded(log, datasets.ByStudent), changed))
	expect("other split", 3, foldJobs(folded(log, datasets.HVBlock), bkt))
	correct := slices.Clone(log.Correct)
	correct[7] = !correct[7]
	expect("one other label", 3, foldJobs(folded(log.WithCorrect(correct), datasets.ByStudent), bkt))

	if err := errors.Join(os.Truncate(folder(r.Dir).resultPath(jobs[0]), 50), os.Truncate(folder(r.Dir).predictionsPath(jobs[1]), 50)); err != nil {
		t.Fatal(err)
	}
	expect("damaged files", 2, jobs)
	r.Overwrite = true
	expect("overwrite", 3, jobs)
}

func TestShardsShareTheJobs(t *testing.T) {
	jobs := foldJobs(folded(classroom(1, 30, 12), datasets.ByStudent), quick(t, "dkvmn"))
	want := must((&Runner{Dir: t.TempDir(), Executor: Local{Threads: 1}}).run(t.Context(), jobs, ownJobs))(t)

	dir := t.TempDir()
	_, err := (&Runner{Dir: dir, Shard: Shard{0, 2}}).run(t.Context(), jobs, ownJobs)
	if pending, is := errors.AsType[*PendingError](err); !is || pending.Jobs != 1 {
		t.Fatalf("the first shard gave %v, want one job pending", err)
	}
	got := must((&Runner{Dir: dir, Shard: Shard{1, 2}, Executor: Local{Threads: 5}}).run(t.Context(), jobs, ownJobs))(t)
	if !reflect.DeepEqual(summaries(got), summaries(want)) {
		t.Errorf("shards gave %v, one runner %v", summaries(got), summaries(want))
	}
}

// fakeCard is the CPU, and counts the streams that are opened.
type fakeCard struct {
	sync.Mutex
	opened int
}

func (c *fakeCard) Name() string { return "fake card" }

func (c *fakeCard) Open() (device.Device, error) {
	c.Lock()
	defer c.Unlock()
	c.opened++
	return cpu.New(1), nil
}

func TestNetworksAreSpreadOverTheCards(t *testing.T) {
	data, first, second := folded(classroom(1, 30, 12), datasets.ByStudent), &fakeCard{}, &fakeCard{}
	r := &Runner{Dir: t.TempDir(), Executor: Local{Threads: 1, Cards: []device.Card{first, second}}}
	outcomes := must(r.run(t.Context(), slices.Concat(foldJobs(data, quick(t, "dkt")), foldJobs(data, quick(t, "bkt"))), ownJobs))(t)
	if first.opened == 0 || second.opened == 0 {
		t.Errorf("the cards were opened %d and %d times", first.opened, second.opened)
	}
	for i, o := range outcomes {
		if network := i < 3; network != (o.Device == "fake card") {
			t.Errorf("job %d ran on %s", i, o.Device)
		}
	}
}

func TestMemoryBoundsTheJobsAtOnce(t *testing.T) {
	jobs := foldJobs(folded(classroom(1, 30, 12), datasets.ByStudent), quick(t, "bkt"))
	for memory, want := range map[int64]int{1 << 40: 64, 4 * bytesPerJob: 3, 1: 1} {
		if got := (Local{Threads: 64}).width(jobs, memory); got != want {
			t.Errorf("%d bytes allow %d jobs, want %d", memory, got, want)
		}
	}
	networks := foldJobs(jobs[0].data, quick(t, "dkt"))
	for threads, want := range map[int]int{1: 4, 12: 12, 64: 32} {
		if got := (Local{Threads: threads, Cards: make([]device.Card, 2)}).width(networks, 1<<40); got != want {
			t.Errorf("%d threads give two cards %d jobs, want %d", threads, got, want)
		}
	}
	if got := (Local{Jobs: 4096}).width(jobs, 4*bytesPerJob); got != 15 {
		t.Errorf("asking for 4096 jobs gives %d, want 15", got)
	}
}

func TestInterruptedJobsLeaveNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	r := &Runner{Dir: t.TempDir(), Executor: Local{Threads: 1}, Progress: func(float64, string) {
		if calls++; calls == 2 { // the first is before any job
			cancel()
		}
	}}
	_, err := r.run(ctx, foldJobs(folded(classroom(1, 30, 12), datasets.ByStudent), quick(t, "dkt")), ownJobs)
	left := must(os.ReadDir(filepath.Join(r.Dir, jobsDir)))(t)
	if !errors.Is(err, context.Canceled) || len(left) != 1 || filepath.Ext(left[0].Name()) != ".checkpoint" {
		t.Errorf("the error is %v, and the files left are %v", err, left)
	}
}

func TestForeignFolderIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, PredictionsFile), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := (&Runner{Dir: dir}).run(t.Context(), nil, ownJobs); !errors.Is(err, run.ErrNotEmpty) {
		t.Errorf("the error is %v", err)
	}
}

func TestPublishKeepsEarlierResults(t *testing.T) {
	r := &Runner{Dir: t.TempDir()}
	must(r.run(t.Context(), nil, ownJobs))(t)
	for _, text := range []string{"old", "old", "new"} {
		if err := r.Publish(t.Context(), File{"result", func(w io.Writer) error { _, err := io.WriteString(w, text); return err }}); err != nil {
			t.Fatal(err)
		}
	}
	var texts []string
	for _, path := range append(must(filepath.Glob(filepath.Join(r.Dir, earlierDir, "*", "result")))(t), filepath.Join(r.Dir, "result")) {
		texts = append(texts, string(must(os.ReadFile(path))(t)))
	}
	if !slices.Equal(texts, []string{"old", "new"}) {
		t.Errorf("the folder holds %q", texts)
	}
}

func TestStagedTasksEqualLocalJobs(t *testing.T) {
	data := NewData(Source{Log: classroom(1, 30, 12)}, Source{Log: classroom(2, 5, 12)}, Source{Log: classroom(3, 9, 14)}, datasets.Plan{})
	jobs := slices.Concat(foldJobs(data, quick(t, "dkt-lcirt")), foldJobs(folded(data.train, datasets.HVBlock), quick(t, "bkt")))
	want := must((&Runner{Dir: t.TempDir()}).run(t.Context(), jobs, ownJobs))(t)

	f := folder(t.TempDir())
	if err := errors.Join(f.open(false), f.stage(jobs), f.stageBatch("array", jobs)); err != nil {
		t.Fatal(err)
	}
	for i, j := range jobs {
		if err := RunTask(t.Context(), f.path(slurmDir, "array", batchFile), i, model.Compute{}); err != nil {
			t.Fatal(err)
		}
		if got := f.outcome(j); got.Test != want[i].Test {
			t.Errorf("task %d gave %v, want %v", i, got.Test, want[i].Test)
		}
	}
}
