package experiment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ignoredVariable matches the variables that would hide an array from squeue or scancel, make scancel ask or only
// signal, make sbatch wait, or take a task's errors from its log. The other SBATCH_ ones are the user's choices.
var ignoredVariable = regexp.MustCompile(`^(SQUEUE_\w+|SCANCEL_\w+|SBATCH_WAIT|SBATCH_ERROR)=`)

// call runs one of Slurm's commands and returns its output.
func call(ctx context.Context, name string, arguments ...string) (string, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, name, arguments...)
	command.Stderr, command.Env = &complaint, slices.DeleteFunc(os.Environ(), ignoredVariable.MatchString)
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", name, err, strings.Join(strings.Fields(complaint.String()), " "))
	}
	return strings.TrimSpace(string(output)), nil
}

// receipt matches sbatch's own line among those that a site may add. Some wrappers drop --parsable.
var receipt = regexp.MustCompile(`(?m)^(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?[ \t\r]*$`)

// submit runs sbatch. If that does not tell the id, the array is still known by its name.
func (a *array) submit(ctx context.Context, arguments []string) error {
	// Not interrupted: an array submitted but not yet known could not be cancelled.
	reply, err := call(context.WithoutCancel(ctx), "sbatch", arguments...)
	if found := receipt.FindAllStringSubmatch(reply, -1); found != nil {
		last := found[len(found)-1]
		a.id, a.cluster = last[1], cmp.Or(last[2], a.cluster)
	}
	return err
}

// tooLong matches sbatch's refusals of an array past MaxArraySize, max_array_tasks or a limit on submitted jobs.
var tooLong = regexp.MustCompile(`Invalid job array specification|Submit\w*Limit`)

// askedCluster returns the cluster that sbatch is sent to, if any.
func askedCluster(options []string) string {
	cluster := os.Getenv("SBATCH_CLUSTERS")
	for i, option := range options {
		if name, value, _ := strings.Cut(option, "="); name == "--clusters" || name == "--cluster" {
			cluster = value
		} else if value, is := strings.CutPrefix(option, "-M"); is {
			cluster = value
		} else {
			continue
		}
		if cluster == "" && i+1 < len(options) {
			cluster = options[i+1]
		}
	}
	return cluster
}

// call runs a command on the array's cluster.
func (a *array) call(ctx context.Context, name string, arguments ...string) (string, error) {
	if a.cluster != "" {
		arguments = append([]string{"--clusters=" + a.cluster}, arguments...)
	}
	return call(ctx, name, arguments...)
}

// cancel ends what is left of the array, also after an interrupt.
func (a *array) cancel(ctx context.Context) error {
	_, err := a.call(context.WithoutCancel(ctx), "scancel", cmp.Or(a.id, "--name="+a.name))
	if err == nil || strings.Contains(err.Error(), "Invalid job id") { // Slurm has forgotten it
		return nil
	}
	return fmt.Errorf("the Slurm job %s may still run: %w", a, err)
}

// taskLine matches the lines that query asks for. A banner or the name of a cluster may stand among them.
var taskLine = regexp.MustCompile(`(?m)^[ \t]*\[?(\d[\d,-]*)(?:%\d+)?\]?[ \t]+([A-Z_]+)(?:[ \t]+(.*?))?[ \t\r]*$`)

// query returns what squeue says of the tasks that it lists, by their index.
func (a *array) query(ctx context.Context) (map[int]taskState, error) {
	// By name: asking for an id that Slurm has forgotten is an error.
	reply, err := a.call(ctx, "squeue", "--noheader", "--all", "--array", "--states=all", "--name="+a.name, "--format=%K %T %r")
	states := map[int]taskState{}
	for _, line := range taskLine.FindAllStringSubmatch(reply, -1) {
		for span := range strings.SplitSeq(line[1], ",") { // tasks that never started may share a line
			from, to, _ := strings.Cut(span, "-")
			first, firstErr := strconv.Atoi(from)
			last, _ := strconv.Atoi(cmp.Or(to, from))
			for index := first; firstErr == nil && index <= min(last, len(a.jobs)-1); index++ {
				states[index] = taskState{line[2], line[3]}
			}
		}
	}
	return states, err
}

// taskState is a task's state and the reason for it, in Slurm's words. The zero value is that of a task that was never listed.
type taskState struct {
	state, reason string
}

func (s taskState) ended() bool {
	return slices.Contains([]string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}, s.state)
}

// heldOnPurpose reports a hold that whoever set it will lift.
func (s taskState) heldOnPurpose() bool {
	return s.state == "PENDING" && (s.reason == "JobHeldUser" || s.reason == "JobHeldAdmin")
}

var stuckReason = regexp.MustCompile(`(?i)held|^JobHoldMaxRequeue$|^DependencyNeverSatisfied$`)

// stuck reports a task that Slurm has set aside after a failure, as in "launch failed requeued held". It will never start.
func (s taskState) stuck() bool {
	return slices.Contains([]string{"REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"}, s.state) ||
		s.state == "PENDING" && !s.heldOnPurpose() && stuckReason.MatchString(s.reason)
}

func (s taskState) String() string {
	if s.stuck() && s.reason != "" {
		return s.state + " (" + s.reason + ")"
	}
	return cmp.Or(s.state, "unknown")
}
