package memory

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"runtime"
	"strconv"
	"syscall"

	"github.com/knowtrace/knowtrace/graph/device"
)

// stderrVariable tells the child at which descriptor it finds the user's standard error.
// Its descriptor 2, to which the runtime writes, leads to the supervisor.
const stderrVariable = "KNOWTRACE_SUPERVISED_STDERR"

func joinSupervisor() bool {
	fd, err := strconv.Atoi(os.Getenv(stderrVariable))
	if err != nil {
		return false
	}
	_ = os.Unsetenv(stderrVariable) // a program that this one starts is on its own
	syscall.CloseOnExec(fd)
	runtimeStderr, os.Stderr = os.Stderr, os.NewFile(uintptr(fd), "/dev/stderr")
	return true
}

// runtimeStderr keeps descriptor 2 from being closed as garbage.
var runtimeStderr *os.File //nolint:unused // see above

// supervise runs the program again and ends as that does. It returns only if it cannot start it.
func supervise(fail func(error)) {
	program, err := os.Executable()
	if err != nil {
		return
	}
	// A free number, where ExtraFiles would take 3, which the user's shell may have opened.
	stderr, err := syscall.Dup(syscall.Stderr)
	if err != nil {
		return
	}
	child := exec.Command(program)
	// With cgo, the C library would take 64 MB of addresses for each thread.
	child.Args, child.Env = os.Args, append(os.Environ(), fmt.Sprint(stderrVariable, "=", stderr), "MALLOC_ARENA_MAX=1")
	child.Stdin, child.Stdout = os.Stdin, os.Stdout
	child.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread() // that signal comes when the starting thread ends
	dump, err := child.StderrPipe()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if err != nil || child.Start() != nil {
		signal.Stop(signals)
		return
	}
	go func() {
		first := <-signals
		signal.Stop(signals)            // a second one ends both processes at once
		_ = child.Process.Signal(first) // it may have ended
	}()
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP) // only now, so that the child of nohup goes on ignoring it
	go func() {
		for hangUp := range hangUps {
			_ = child.Process.Signal(hangUp) // a server reloads, and any other command ends
		}
	}()
	ranOut := relay(dump, os.Stderr)
	_ = child.Wait() // the status tells
	status, _ := child.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case ranOut:
		fail(exhausted(device.HostLimits()[0]))
	case status.Signaled():
		const bySignal = 128 // as a shell reports it
		os.Exit(bySignal + int(status.Signal()))
	}
	os.Exit(status.ExitStatus())
}

// outOfMemory matches the first line of each way in which the runtime dies for lack of memory.
var outOfMemory = regexp.MustCompile(`^(fatal error|runtime(/cgo)?): .*(out of memory|cannot allocate memory|cannot map pages|failed to (reserve|allocate)|` +
	`pthread_create failed|failed to create new OS thread|malloc failed|errno=12)`)

// queueRefused matches the one way that does not say so: Go's collector writes to a new queue without checking that it got the memory.
var queueRefused = regexp.MustCompile(`^SIGSEGV.*\n.* addr=0x0\n\n.*\nruntime\.\(\*spanQueue\)\.`)

// relay copies what the runtime writes, up to a line that says that memory ran out.
func relay(dump io.Reader, to io.Writer) (ranOut bool) {
	for lines := bufio.NewReader(dump); ; {
		line, err := lines.ReadBytes('\n')
		if bytes.HasPrefix(line, []byte("SIGSEGV")) { // the child is dying, and its stack tells why
			stack, _ := io.ReadAll(lines)
			line = append(line, stack...)
		}
		if ranOut = ranOut || outOfMemory.Match(line) || queueRefused.Match(line); !ranOut {
			_, _ = to.Write(line) // the child must not be left waiting
		}
		if err != nil {
			return ranOut
		}
	}
}
