package features

// storeFixed is fixedPoint for each value. One at a time, that took a quarter of the time of all features.
//
//go:noescape
func storeFixed(row *[Count]int16, x *values)
