package memory

import (
	"time"

	"github.com/knowtrace/knowtrace/graph/device"
)

// Guard must be the program's first step. If memory runs out it calls fail, which must end the process.
// In a process that becomes the supervisor, it does not return.
//
// A supervised process may hear one signal twice, and must leave it to its supervisor to act on a second one.
func Guard(fail func(error)) (supervised bool) {
	supervised = joinSupervisor()
	for _, limit := range device.HostLimits() {
		if !supervised && (limit.Kind == device.AddressSpaceLimit || limit.Kind == device.DataLimit) {
			supervise(fail)
			break
		}
	}
	collectEarly()
	if limit := device.HostLimits(); limit[0].Kind == device.CgroupLimit {
		go watch(limit[0], fail)
	}
	return supervised
}

// watch calls fail when the process is about to pass the limit. It looks more often the nearer that is.
func watch(limit device.MemoryLimit, fail func(error)) {
	const fastest = 20 << 20 // bytes that a process can fill in a millisecond
	// The rest is for the kernel's tables, and for the job's shell.
	most := limit.Bytes - min(max(limit.Bytes/25, 8<<20), limit.Bytes/4)
	for {
		room := most - device.MemoryInUse().Resident
		if room < 0 {
			fail(exhausted(limit))
			return
		}
		time.Sleep(time.Duration(2+room/fastest) * time.Millisecond)
	}
}
