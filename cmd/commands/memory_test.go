//go:build linux && !race

package commands

import (
	"bufio"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// Each limit leaves the runtime room to start, with the threads of two cores.
var memoryLimits = map[string]string{"ulimit -d": "ulimit -d 250000", "ulimit -v": "ulimit -v 2000000"}

const fewThreads = "export GOMAXPROCS=2; "

func TestRunningOutOfMemoryIsOneLine(t *testing.T) {
	inQuickFolder(t)
	// An endless log, in which each row has a new student with a long name.
	const rows = `awk 'BEGIN { print "student,item,correct"; for (i = 0; i < 20000000; i++) printf "s%0900d,q,1\n", i }' 2> /dev/null | `
	for name, limit := range memoryLimits {
		limited := func(line string) string { return "(" + fewThreads + limit + "; exec knowtrace " + line + ")" }
		isRefused(t, limited("simulate irt --students 4000000 --out new.csv"), "out of memory: "+name+" allows")
		isRefused(t, rows+limited("convert --data - --out new.csv"), "out of memory: "+name+" allows")
		isRefused(t, limited("train --data a.csv --model dkt --hidden 4096 --out new"), "lower")
		isRefused(t, limited("convert --data nowhere.csv"), "no such file")
		mustRun(t, limited("convert --data /dev/fd/3 3< a.csv")+" | cmp - a.csv")
	}
}

func TestSignalsReachARunUnderAMemoryLimit(t *testing.T) {
	inQuickFolder(t)
	const train = "exec knowtrace train --data a.csv --model dkt --epochs 1000000 --patience 0 --threads 1 --resume --out busy"
	for _, c := range []struct {
		signal syscall.Signal
		group  bool // as a terminal and Slurm send it
		status int
	}{{syscall.SIGINT, true, exitInterrupted}, {syscall.SIGTERM, false, exitInterrupted}, {syscall.SIGKILL, false, -1}} {
		run := exec.Command("sh", "-c", fewThreads+memoryLimits["ulimit -v"]+"; "+train)
		run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		notes, err := run.StderrPipe()
		if err != nil || run.Start() != nil {
			t.Fatal("cannot start the program", err)
		}
		lines := bufio.NewScanner(notes)
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "epoch ") {
		}
		target, last := run.Process.Pid, ""
		if c.group {
			target = -target
		}
		err = syscall.Kill(target, c.signal)
		for lines.Scan() { // to the end of both processes
			last = lines.Text()
		}
		if _ = run.Wait(); err != nil || run.ProcessState.ExitCode() != c.status || strings.Contains(last, "interrupted") != (c.status > 0) {
			t.Errorf("%v: status %d (%v): %s", c.signal, run.ProcessState.ExitCode(), err, last)
		}
	}
}
