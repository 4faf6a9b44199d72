package device

import (
	"cmp"
	"slices"
	"sync"
)

// MemoryLimit is a bound on the memory of this process.
type MemoryLimit struct {
	Kind  LimitKind
	Bytes int // as it was set
	Free  int // of those, what was left when the limit was first looked up
}

// LimitKind says where a MemoryLimit comes from, in words for a message.
type LimitKind string

// Past the machine's or a cgroup's limit the system kills a process. Past the others an allocation fails.
const (
	MachineLimit      LimitKind = "this machine"
	CgroupLimit       LimitKind = "the job or container (its cgroup)"
	AddressSpaceLimit LimitKind = "ulimit -v"
	DataLimit         LimitKind = "ulimit -d"
)

// HostLimits returns the limits that are set, from the tightest to the loosest. That of the machine is always among them.
func HostLimits() []MemoryLimit { return hostLimits() }

// HostMemory returns the bytes of memory that this process may use. Go cannot
// recover from running out, so whatever may grow large is checked against it first.
func HostMemory() int { return hostLimits()[0].Free }

var hostLimits = sync.OnceValue(func() []MemoryLimit {
	machine := machineMemory()
	limits := append([]MemoryLimit{{MachineLimit, machine, machine}}, processLimits()...)
	slices.SortStableFunc(limits, func(a, b MemoryLimit) int { return cmp.Compare(a.Free, b.Free) })
	return limits
})
