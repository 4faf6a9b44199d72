//go:build !linux

package device

// processLimits finds none: only Linux has cgroups, and enforces the limits of ulimit on mapped memory.
func processLimits() []MemoryLimit { return nil }
