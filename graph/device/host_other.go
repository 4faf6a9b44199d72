//go:build !linux && !darwin && !windows

package device

import "math"

// machineMemory assumes a large workstation.
func machineMemory() int { return min(1<<37, math.MaxInt) }
