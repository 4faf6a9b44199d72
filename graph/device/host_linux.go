package device

import (
	"fmt"
	"math"
	"os"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

const noLimit = math.MaxInt / 2

func machineMemory() int {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return noLimit
	}
	return int(min(float64(info.Totalram)*float64(info.Unit), noLimit))
}

func processLimits() (limits []MemoryLimit) {
	if bytes, err := memlimit.FromCgroup(); err == nil && bytes < noLimit {
		limits = append(limits, MemoryLimit{CgroupLimit, int(bytes), int(bytes)})
	}
	use := MemoryInUse()
	for _, r := range []struct {
		kind           LimitKind
		resource, used int
	}{{AddressSpaceLimit, unix.RLIMIT_AS, use.AddressSpace}, {DataLimit, unix.RLIMIT_DATA, use.Data}} {
		var limit unix.Rlimit
		if unix.Getrlimit(r.resource, &limit) == nil && limit.Cur < noLimit {
			limits = append(limits, MemoryLimit{r.kind, int(limit.Cur), max(0, int(limit.Cur)-r.used)})
		}
	}
	return limits
}

// MemoryUse is the bytes of this process that count against each kind of limit.
type MemoryUse struct {
	AddressSpace, Data int
	Resident           int // without the pages of files, which the system can drop
}

// MemoryInUse returns zeros where there is no /proc.
func MemoryInUse() MemoryUse {
	var size, resident, shared, data, other int
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &size, &resident, &shared, &other, &other, &data)
	page := os.Getpagesize()
	return MemoryUse{AddressSpace: size * page, Data: data * page, Resident: (resident - shared) * page}
}
