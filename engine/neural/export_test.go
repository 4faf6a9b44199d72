package neural

import "testing"

// LimitFeatures makes a small log count as one whose features are too large to keep.
func LimitFeatures(t *testing.T, bytes int) {
	before := mostFeatureBytes
	mostFeatureBytes = bytes
	t.Cleanup(func() { mostFeatureBytes = before })
}
