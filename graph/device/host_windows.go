package device

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

func machineMemory() int {
	var kilobytes uint64
	installed := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if found, _, _ := installed.Call(uintptr(unsafe.Pointer(&kilobytes))); found == 0 {
		return math.MaxInt
	}
	return int(min(kilobytes<<10, math.MaxInt))
}
