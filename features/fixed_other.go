//go:build !amd64

package features

func storeFixed(row *[Count]int16, x *values) {
	for f := range x {
		row[f] = fixedPoint(x[f])
	}
}
