package experiment

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// pace is how an array is watched.
type pace struct {
	firstPause, longestPause time.Duration
	// patience is how long a task may be out of sight: NFS may hide another node's new file for a minute,
	// and squeue may list nothing while a controller starts.
	patience time.Duration
}

var usualPace = pace{500 * time.Millisecond, 10 * time.Second, time.Minute}

// wait returns once no task will do any more.
func (a *array) wait(ctx context.Context, p pace, t *tally) error {
	const mostErrors = 6 // a busy controller drops a query now and then
	errorsInARow, lastSign := 0, time.Now()
	for pause := p.firstPause; ; pause = min(pause*5/4, p.longestPause) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		listed, err := a.query(ctx)
		if err != nil {
			if errorsInARow++; errorsInARow == mostErrors {
				return err
			}
			continue
		}
		errorsInARow = 0
		live, news := a.update(listed, t), a.collect(t)
		switch {
		case live > 0:
			t.show(fmt.Sprintf("%d tasks of Slurm job %s wait or run", live, a))
		case !slices.ContainsFunc(a.tasks, task.outOfSight):
			return nil
		case !news && time.Since(lastSign) > p.patience:
			return a.checkEverSeen()
		default:
			t.show(fmt.Sprintf("waiting for the results of Slurm job %s", a))
		}
		if live > 0 || news {
			lastSign = time.Now()
		}
	}
}

// task is what is known of one task of an array.
type task struct {
	taskState // the last that squeue gave
	finished  bool
}

// outOfSight is for a task that is not listed as live. That squeue omits a task does not show that it has ended.
func (t task) outOfSight() bool {
	return !t.finished && (t.state == "COMPLETED" || !t.ended() && !t.stuck())
}

// update takes in a reply of squeue, and counts the tasks that may still do their job.
func (a *array) update(listed map[int]taskState, t *tally) (live int) {
	for index, s := range listed {
		a.tasks[index].taskState = s
		live += count(!s.ended() && !s.stuck())
		if s.heldOnPurpose() && !a.toldOfHold {
			a.toldOfHold = true
			t.notef("tasks of Slurm job %s are held (%s), and wait for: scontrol release %[1]s", a, s.reason)
		}
	}
	return live
}

// collect notes new results, and reports whether there were any.
func (a *array) collect(t *tally) (news bool) {
	for i, j := range a.jobs {
		if a.tasks[i].finished {
			continue
		}
		if outcome := a.folder.outcome(j); succeeded(outcome) {
			a.tasks[i].finished, news = true, true
			t.finish(j, *outcome)
		}
	}
	return news
}

// checkEverSeen keeps an array that cannot be watched from being submitted again and again.
func (a *array) checkEverSeen() error {
	for i, task := range a.tasks {
		if task.state != "" || atomicfile.Exists(a.logPath(i)) {
			return nil
		}
	}
	return fmt.Errorf("squeue never listed Slurm job %s, and none of its tasks has started: check that squeue shows your jobs", a)
}

func (a *array) logPath(index int) string {
	return a.folder.path(slurmDir, a.name, strconv.Itoa(index)+".log")
}

// taskFailure is a task that ended without a good result.
type taskFailure struct {
	job            job
	task, lastLine string
	state          taskState
}

func (e taskFailure) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("task %s (%s) left no result, state %s: %s", e.task, e.job.label, e.state, e.lastLine), ": ")
}

func (a *array) failures() (failures []taskFailure) {
	for i, task := range a.tasks {
		if task.finished {
			continue
		}
		if !task.ended() && !task.stuck() {
			task.taskState = taskState{}
		}
		log, _ := os.ReadFile(a.logPath(i)) // a task that never started has none
		log = bytes.TrimSpace(log)
		failures = append(failures, taskFailure{a.jobs[i], fmt.Sprint(a, "_", i), string(log[bytes.LastIndexByte(log, '\n')+1:]), task.taskState})
	}
	return failures
}
