package device

import (
	"math"

	"golang.org/x/sys/unix"
)

func machineMemory() int {
	if bytes, err := unix.SysctlUint64("hw.memsize"); err == nil {
		return int(bytes)
	}
	return math.MaxInt
}
