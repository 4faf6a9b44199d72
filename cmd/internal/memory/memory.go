// Package memory keeps the program within the memory that it may use, and makes running out end in one line.
//
// Go cannot recover from a failed allocation: it prints the stack of every goroutine. So under a limit of
// ulimit's, the program runs as a child of itself, and the parent turns that dump into a message. Under a
// cgroup's limit no allocation fails, and the system kills in silence; there the program stops itself just before.
package memory

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/knowtrace/knowtrace/graph/device"
)

// collectEarly makes the collector work harder near the limit, so that garbage is never the cause.
func collectEarly() {
	if os.Getenv("GOMEMLIMIT") == "" {
		const least = 16 << 20 // below this it would do nothing but collect
		debug.SetMemoryLimit(int64(max(least, device.HostMemory()/100*85)))
	}
}

func exhausted(limit device.MemoryLimit) error {
	return fmt.Errorf("out of memory: %s allows %d MB; raise that limit, or use less data, a smaller model or fewer --threads", limit.Kind, limit.Bytes>>20)
}
