package experiment

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Slurm runs jobs as job arrays. The folder must have the same path on every
// node; the program and the data are copied into it.
type Slurm struct {
	Partition string
	GPUs      string   // of each task, as sbatch's --gpus-per-node takes them: "1" or "a100:1"
	CPUs      int      // of each task; 0 is one
	Jobs      int      // the most tasks at once; 0 leaves it to Slurm
	Retries   int      // how often a failed task is submitted again
	Options   []string // more arguments for sbatch
	// Task is the arguments that make this program call RunTask. A task adds --batch FILE --index N.
	Task []string

	pace pace // the zero value is usualPace
}

// longestArray is within Slurm's default MaxArraySize. Where sbatch refuses it, it is halved.
const longestArray = 1000

func (s Slurm) execute(ctx context.Context, f folder, jobs []job, t *tally) error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return fmt.Errorf("this machine cannot submit to Slurm: %w", err)
	}
	dir, err := filepath.Abs(string(f))
	if err != nil {
		return err
	}
	f = folder(dir)
	if err := f.stage(jobs); err != nil {
		return err
	}
	var failures []taskFailure
	longest := longestArray
	for attempt := 0; len(jobs) > 0 && attempt <= s.Retries; attempt++ {
		if failures, longest, err = s.runArrays(ctx, f, jobs, longest, t); err != nil {
			return err
		}
		jobs = nil
		for _, failure := range failures {
			t.notef("attempt %d of %d: %v", attempt+1, s.Retries+1, failure)
			jobs = append(jobs, failure.job)
		}
	}
	for _, failure := range failures {
		if f.outcome(failure.job) == nil {
			return fmt.Errorf("%d Slurm tasks still fail; a rerun keeps the finished jobs. The first: %w", len(failures), failure)
		}
	}
	return nil
}

// runArrays runs the jobs in one array after another. It returns the length of array that Slurm has accepted.
func (s Slurm) runArrays(ctx context.Context, f folder, jobs []job, longest int, t *tally) (failures []taskFailure, _ int, err error) {
	for len(jobs) > 0 && ctx.Err() == nil {
		part := jobs[:min(longest, len(jobs))]
		a := &array{name: arrayPrefix + rand.Text()[:8], cluster: askedCluster(s.Options), folder: f, jobs: part, tasks: make([]task, len(part))}
		if err := f.stageBatch(a.name, part); err != nil {
			return nil, 0, err
		}
		if err := a.submit(ctx, s.arguments(a)); err != nil {
			if !tooLong.MatchString(err.Error()) {
				_ = a.cancel(ctx) // if only the reply was lost, the array is in the queue
				return nil, 0, err
			}
			_ = os.RemoveAll(f.path(slurmDir, a.name)) // it was made just now
			if longest = (len(part) + 1) / 2; len(part) == 1 {
				return nil, 0, fmt.Errorf("even an array of one task is refused, so Slurm allows no arrays or no more jobs: %w", err)
			}
			t.notef("Slurm refuses an array of %d tasks, so arrays of %d follow each other", len(part), longest)
			continue
		}
		t.notef("submitted Slurm job %s with %d tasks; their logs are in %s", a, len(part), f.path(slurmDir, a.name))
		err := a.wait(ctx, cmp.Or(s.pace, usualPace), t)
		if err != nil || slices.ContainsFunc(a.tasks, func(t task) bool { return !t.finished && !t.ended() }) {
			// Nothing is submitted again while it may still be in the queue.
			if cancelErr := a.cancel(ctx); cancelErr != nil && err != nil {
				t.notef("%v", cancelErr)
			} else if cancelErr != nil {
				err = cancelErr
			}
		}
		if err != nil {
			return nil, 0, err
		}
		failures, jobs = append(failures, a.failures()...), jobs[len(part):]
	}
	return failures, longest, ctx.Err()
}

const arrayPrefix = "knowtrace-"

// array is one job array.
type array struct {
	name        string // unique, and also that of its folder
	id, cluster string // either may be empty
	folder      folder
	jobs        []job
	tasks       []task // by job
	toldOfHold  bool
}

func (a *array) String() string { return cmp.Or(a.id, a.name) }

func (s Slurm) arguments(a *array) []string {
	dir, cpus := a.folder.path(slurmDir, a.name), strconv.Itoa(max(s.CPUs, 1))
	arguments := []string{"--nodes=1", "--ntasks=1", "--cpus-per-task=" + cpus}
	if s.Partition != "" {
		arguments = append(arguments, "--partition="+s.Partition)
	}
	if s.GPUs != "" {
		arguments = append(arguments, "--gpus-per-node="+s.GPUs)
	}
	tasks := fmt.Sprintf("--array=0-%d", len(a.jobs)-1)
	if s.Jobs > 0 {
		tasks += "%" + strconv.Itoa(s.Jobs)
	}
	logs := filepath.Join(strings.ReplaceAll(dir, "%", "%%"), "%a.log")
	// This program does the waiting, and can cancel the array only once sbatch has returned.
	options := slices.DeleteFunc(slices.Clone(s.Options), func(option string) bool { return option == "--wait" || option == "-W" })
	return slices.Concat(arguments, options,
		[]string{"--parsable", "--job-name=" + a.name, tasks, "--chdir=" + dir, "--output=" + logs},
		[]string{filepath.Join(dir, scriptFile), a.folder.programPath(a.jobs[0])}, s.Task,
		[]string{"--threads", cpus, "--batch", filepath.Join(dir, batchFile)})
}
