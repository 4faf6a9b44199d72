package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// Runner runs the jobs of experiments in a folder. Each job has a result file
// named by the hash of its data, its settings and this program, so a job is run
// once, and again only if one of them changes or it failed.
type Runner struct {
	Dir        string
	Executor   Executor // nil is the zero Local
	Shard      Shard
	Overwrite  bool // run finished jobs again, and accept a folder that holds other files
	SaveModels bool // keep each job's model and record as a run, beside its result

	// Either may be nil. They are called by one goroutine at a time.
	Note     func(line string)
	Progress func(share float64, label string)
}

// Executor is where jobs run: Local or Slurm.
type Executor interface {
	// execute leaves a result file for each job, and tells the tally.
	execute(context.Context, folder, []job, *tally) error
}

// Shard is every Count-th job, starting at Index. The zero value is all of them.
type Shard struct {
	Index, Count int
}

func (s Shard) owns(place int) bool { return s.Count == 0 || place%s.Count == s.Index }

// PendingError says that a shard has done its part, and others have not yet.
type PendingError struct {
	Jobs int
}

func (e *PendingError) Error() string {
	return fmt.Sprintf("this shard is done; jobs left to the others: %d. The last to finish writes the results", e.Jobs)
}

// reach says which jobs a shard must see finished.
type reach bool

const (
	ownJobs reach = false
	// allJobs is for jobs that later ones depend on. After its own, a shard takes
	// those that no other has begun, so it never waits for one that has not started.
	allJobs reach = true
)

func (r *Runner) notef(format string, args ...any) {
	if r.Note != nil {
		r.Note(fmt.Sprintf(format, args...))
	}
}

func (r *Runner) progress(share float64, label string) {
	if r.Progress != nil {
		r.Progress(share, label)
	}
}

// threads is for the work between jobs.
func (r *Runner) threads() int {
	local, _ := r.Executor.(Local)
	return model.Compute{Threads: local.Threads}.Workers()
}

// programHash stands for the code: a version number would miss changes between releases.
var programHash = sync.OnceValues(func() (string, error) {
	program, err := readProgram()
	return shortHash(program), err
})

func readProgram() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// run returns the outcome of each job. A job that fails is no error: its outcome says so.
func (r *Runner) run(ctx context.Context, jobs []job, need reach) ([]Outcome, error) {
	f := folder(r.Dir)
	program, err := programHash()
	if err != nil {
		return nil, err
	}
	for i := range jobs {
		jobs[i].Program, jobs[i].Model = program, r.SaveModels && jobs[i].Leak == "" && !jobs[i].Trial
	}
	if err := f.open(r.Overwrite); err != nil || len(jobs) == 0 {
		return nil, err
	}
	todo, err := r.unfinished(jobs, need)
	if err != nil {
		return nil, err
	}
	if len(todo) > 0 {
		if err := cmp.Or[Executor](r.Executor, Local{}).execute(ctx, f, todo, newTally(r, len(todo))); err != nil {
			return nil, err
		}
	}
	outcomes, pending := make([]Outcome, len(jobs)), 0
	for i, j := range jobs {
		if outcome := f.outcome(j); outcome != nil {
			outcomes[i] = *outcome
		} else if pending++; r.Shard.Count == 0 {
			return nil, fmt.Errorf("%s has gone missing", f.resultPath(j))
		}
	}
	if pending > 0 {
		return nil, &PendingError{pending}
	}
	for i, outcome := range outcomes {
		if outcome.Model != "" {
			if err := f.recordRun(jobs[i], outcome); err != nil {
				return nil, err
			}
		}
	}
	return outcomes, nil
}

// unfinished returns the jobs to run here, longest first, so that the cores stay busy to the end.
func (r *Runner) unfinished(jobs []job, need reach) ([]job, error) {
	f, seen := folder(r.Dir), map[string]bool{}
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j job) bool {
		twin := seen[j.key()]
		seen[j.key()] = true
		return twin
	})
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(b.cost(), a.cost()) })
	var own, others []job
	done := 0
	for place, j := range jobs {
		if r.Overwrite && r.Shard.owns(place) {
			for _, path := range []string{f.resultPath(j), f.checkpointPath(j)} {
				if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return nil, err
				}
			}
		}
		stored, outcome := atomicfile.Exists(f.resultPath(j)), f.outcome(j)
		if stored && outcome == nil {
			r.notef("note: the stored result of %s is damaged, so the job runs again", j.label)
		}
		switch {
		case succeeded(outcome):
			done++
		case r.Shard.owns(place):
			own = append(own, j)
		case need == allJobs:
			others = append(others, j)
		}
	}
	r.notef("jobs: %d, of which %d are done already and %d run now", len(jobs), done, len(own)+len(others))
	return append(own, others...), nil
}

// firstFailure returns an error for the first job that failed.
func firstFailure(jobs []job, outcomes []Outcome) error {
	for i, outcome := range outcomes {
		if outcome.Error != "" {
			return fmt.Errorf("%s: %s", jobs[i].label, outcome.Error)
		}
	}
	return nil
}

// tally shows the progress of one list of jobs. It is safe for concurrent use.
type tally struct {
	mutex       sync.Mutex
	runner      *Runner
	done, total int
}

func newTally(r *Runner, total int) *tally {
	t := &tally{runner: r, total: total}
	t.show("starting")
	return t
}

func (t *tally) show(activity string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.runner.progress(float64(t.done)/float64(t.total), fmt.Sprintf("%d of %d jobs; %s", t.done, t.total, activity))
}

func (t *tally) notef(format string, args ...any) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.runner.notef(format, args...)
}

func (t *tally) finish(j job, o Outcome) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.done++
	switch r := o.Test.Repeats; {
	case o.Error != "":
		t.runner.notef("[%d/%d] %s failed: %s", t.done, t.total, j.label, o.Error)
	case r != nil:
		t.runner.notef("[%d/%d] %s: AUC %.4f without repeats (%.4f with), %.1f s", t.done, t.total, j.label, float64(r.Without.AUC), float64(r.With.AUC), o.Seconds)
	default:
		t.runner.notef("[%d/%d] %s: AUC %.4f, %.1f s", t.done, t.total, j.label, float64(o.Test.AUC), o.Seconds)
	}
}
