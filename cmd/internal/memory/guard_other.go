//go:build !linux

package memory

// Guard only sets the collector's limit here.
func Guard(func(error)) (supervised bool) {
	collectEarly()
	return false
}
