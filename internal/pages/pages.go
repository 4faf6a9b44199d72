// Package pages asks the system for huge pages, which spare large buffers most page faults and most misses in translating addresses.
package pages

import "unsafe"

// Huge is the bytes of a huge page.
const Huge = 2 << 20

// Make returns n zero values, on huge pages as far as whole ones fit.
func Make[T any](n int) []T {
	values := make([]T, n)
	Advise(values)
	return values
}

// Advise is for memory that has not been touched yet. It is only a hint.
func Advise[T any](values []T) {
	start := unsafe.Pointer(unsafe.SliceData(values))
	bytes, skipped := len(values)*int(unsafe.Sizeof(values[0])), int(-uintptr(start)%Huge)
	if bytes >= skipped+Huge {
		advise(unsafe.Slice((*byte)(start), bytes)[skipped:])
	}
}
