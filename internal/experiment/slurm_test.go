//go:build unix

package experiment

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// fakeSlurm is scripts in the place of Slurm's commands. Each notes its call, and has that call's number in $n.
type fakeSlurm struct {
	sbatch, squeue, scancel string
	options                 []string
	// runsAfter is the number of calls of squeue after which the tasks in the queue do their jobs; 0 is never.
	runsAfter int
}

// run submits three jobs. It returns the calls of each command, and the notes.
func (s fakeSlurm) run(t *testing.T) (calls func(string) []string, notes string, err error) {
	bin, dir := t.TempDir(), t.TempDir()
	for name, body := range map[string]string{"sbatch": s.sbatch, "squeue": s.squeue, "scancel": s.scancel} {
		text := "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\nn=$(wc -l <\"$0.calls\")\nsubmitted=$(wc -l <'" + bin + "/sbatch.calls')\n" + body + "\n"
		if err := os.WriteFile(filepath.Join(bin, name), []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	calls = func(name string) []string {
		text, _ := os.ReadFile(filepath.Join(bin, name+".calls")) // there is none without a call
		return slices.Collect(strings.Lines(string(text)))
	}
	r := &Runner{
		Dir: dir, Note: func(line string) { notes += line + "\n" },
		Executor: Slurm{Retries: 2, Options: s.options, pace: pace{time.Millisecond, time.Millisecond, time.Second}},
		Progress: func(float64, string) {
			if s.runsAfter == 0 || len(calls("squeue")) < s.runsAfter {
				return
			}
			for _, batch := range must(filepath.Glob(filepath.Join(dir, slurmDir, "*", batchFile)))(t) {
				for index := range 3 {
					_ = RunTask(t.Context(), batch, index, model.Compute{Threads: 1}) // a batch may be shorter
				}
			}
		},
	}
	_, err = r.run(t.Context(), foldJobs(folded(classroom(1, 9, 12), datasets.ByStudent), quick(t, "pfa")), ownJobs)
	return calls, notes, err
}

func TestAnEmptyQueueIsNotTheEnd(t *testing.T) {
	calls, _, err := fakeSlurm{sbatch: "echo 7", squeue: `[ $n != 3 ] || echo "0-2%1 PENDING Priority"`, runsAfter: 5}.run(t)
	if err != nil || len(calls("sbatch")) != 1 || calls("scancel") != nil {
		t.Errorf("%v after %d arrays, of which %d were cancelled", err, len(calls("sbatch")), len(calls("scancel")))
	}
}

func TestAnArrayThatIsNeverListedIsCancelledAndNotRepeated(t *testing.T) {
	calls, _, err := fakeSlurm{sbatch: "echo 7"}.run(t)
	if err == nil || !strings.Contains(err.Error(), "never listed") || len(calls("sbatch")) != 1 || !slices.Equal(calls("scancel"), []string{"7\n"}) {
		t.Errorf("%v after %d arrays; cancelled: %q", err, len(calls("sbatch")), calls("scancel"))
	}
}

func TestBannersClustersAndVariables(t *testing.T) {
	for _, name := range []string{"SQUEUE_PARTITION", "SCANCEL_STATE", "SBATCH_WAIT", "SBATCH_ACCOUNT"} {
		t.Setenv(name, "x")
	}
	for reply, want := range map[string]string{"7;far": "7", "Submitted batch job 7 on cluster far": "7", "": "--name=" + arrayPrefix} {
		calls, notes, err := fakeSlurm{
			options: []string{"-M", "far", "--wait"},
			sbatch:  `[ "$SBATCH_ACCOUNT$SBATCH_WAIT" = x ] || exit 1; printf 'Welcome; 2 nodes are down\n%s\n120 hours left\n' '` + reply + `'`,
			squeue: `[ -z "$SQUEUE_PARTITION" ] && [ "$1" = --clusters=far ] || exit 0
				[ $n -lt 3 ] || exit 1; printf 'CLUSTER: far\n0 PENDING JobHeldUser\n1 PENDING JobHeldUser\n2 RUNNING None\n'`,
			scancel: `[ -z "$SCANCEL_STATE" ]`,
		}.run(t)
		if cancelled := calls("scancel"); err == nil || len(cancelled) != 1 || !strings.HasPrefix(cancelled[0], "--clusters=far "+want) {
			t.Errorf("after %q and %v, cancelled: %q", reply, err, cancelled)
		}
		if strings.Count(notes, "are held (JobHeldUser)") != 1 || strings.Contains(notes, "may still run") || strings.Contains(calls("sbatch")[0], "--wait") {
			t.Errorf("after %q, the notes are:\n%s", calls("sbatch"), notes)
		}
	}
}

func TestStuckTasksAreCancelledBeforeTheNextAttempt(t *testing.T) {
	stuck := fakeSlurm{sbatch: "echo $n", squeue: `printf '0 PENDING launch failed requeued held\n1 SPECIAL_EXIT JobHeldUser\n2 FAILED NonZeroExitCode\n'`}
	calls, _, err := stuck.run(t)
	if err == nil || !strings.Contains(err.Error(), "launch failed requeued held") || len(calls("sbatch")) != 3 || len(calls("scancel")) != 3 {
		t.Errorf("%v after %d arrays, of which %d were cancelled", err, len(calls("sbatch")), len(calls("scancel")))
	}
	stuck.scancel = "exit 1"
	if calls, _, err = stuck.run(t); err == nil || !strings.Contains(err.Error(), "may still run") || len(calls("sbatch")) != 1 {
		t.Errorf("%v after %d arrays that could not be cancelled", err, len(calls("sbatch")))
	}
}

func TestASmallMaxArraySize(t *testing.T) {
	const refuse = `echo "sbatch: error: Batch job submission failed: Invalid job array specification" >&2; exit 1`
	calls, _, err := fakeSlurm{sbatch: `case "$*" in *--array=0-[01]\ *) echo $n;; *) ` + refuse + `;; esac`, runsAfter: 1}.run(t)
	if err != nil || len(calls("sbatch")) != 3 {
		t.Errorf("%v after the calls %q", err, calls("sbatch"))
	}
	if _, _, err = (fakeSlurm{sbatch: refuse}).run(t); err == nil || !strings.Contains(err.Error(), "no arrays") {
		t.Errorf("without arrays: %v", err)
	}
}

func TestALostReplyOfSbatchLeavesNoArray(t *testing.T) {
	calls, _, err := fakeSlurm{sbatch: "echo Socket timed out >&2; exit 1"}.run(t)
	if cancelled := calls("scancel"); err == nil || len(cancelled) != 1 || !strings.HasPrefix(cancelled[0], "--name=") {
		t.Errorf("%v; cancelled: %q", err, cancelled)
	}
}
