package bench

import (
	"os/exec"
	"syscall"
)

// endWithParent leaves no server behind if the benchmark is killed.
func endWithParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
