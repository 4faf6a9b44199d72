package memory

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/graph/device"
)

func TestOnlyADumpForLackOfMemoryIsHidden(t *testing.T) {
	const stack = "\ngoroutine 1 [running]:\nmain.main()\n"
	const fault = "SIGSEGV: segmentation violation\nPC=0x43999d m=4 sigcode=1 addr=0x0\n\ngoroutine 0 [idle]:\n"
	for first, hidden := range map[string]bool{
		"fatal error: runtime: out of memory": true, "runtime: out of memory: cannot allocate 4194304-byte block (3 in use)": true,
		"runtime/cgo: pthread_create failed: Resource temporarily unavailable": true,
		"panic: runtime error: index out of range":                             false, "fatal error: concurrent map writes": false,
		fault + "runtime.(*spanQueue).tryDrain(0x7f44?)": true, fault + "runtime.memmove()": false,
	} {
		var shown strings.Builder
		if ranOut := relay(strings.NewReader(first+stack), &shown); ranOut != hidden || hidden != (shown.Len() == 0) || !hidden && shown.String() != first+stack {
			t.Errorf("%s: ran out %v, and showed %q", first, ranOut, &shown)
		}
	}
}

func TestTheWatchStopsAProcessThatNearsItsLimit(t *testing.T) {
	limit := device.MemoryLimit{Kind: device.CgroupLimit, Bytes: device.MemoryInUse().Resident + 64<<20}
	failed := make(chan error, 1)
	go watch(limit, func(err error) { failed <- err })
	if time.Sleep(20 * time.Millisecond); len(failed) > 0 {
		t.Fatal("it stopped with room to spare")
	}
	block := make([]byte, 62<<20)
	for i := 0; i < len(block); i += os.Getpagesize() {
		block[i] = 1
	}
	if err := <-failed; !strings.Contains(err.Error(), "out of memory: the job or container") {
		t.Error(err)
	}
	runtime.KeepAlive(block)
}
