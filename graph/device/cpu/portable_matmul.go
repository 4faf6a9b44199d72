package cpu

// tileGo returns the loop that sets, or adds to, tiles x rows rows and width columns of c:
//
//	c[i][j] = sum over k < depth of a[i*aRow + k*aStep] * b[k][j], in order of k.
func tileGo(rows, width int) tileLoop {
	return func(c, a, b []float32, cStride, aRow, aStep, bStride, depth, tiles int, add bool, _ *lookahead) {
		last := tiles*rows - 1
		for i := 0; i <= last; i += 2 {
			below := min(i+1, last) // an odd last row is done twice
			for j := 0; j < width; j += 4 {
				upper, lower := (*[4]float32)(c[i*cStride+j:]), (*[4]float32)(c[below*cStride+j:])
				if !add {
					*upper, *lower = [4]float32{}, [4]float32{}
				}
				addTwoByFour(upper, lower, a[i*aRow:], a[below*aRow:], b[j:], aStep, bStride, depth)
			}
		}
	}
}

// addTwoByFour holds as many sums as fit in the scalar registers of every platform.
func addTwoByFour(upper, lower *[4]float32, aUpper, aLower, b []float32, aStep, bStride, depth int) {
	u0, u1, u2, u3 := upper[0], upper[1], upper[2], upper[3]
	l0, l1, l2, l3 := lower[0], lower[1], lower[2], lower[3]
	for inA, inB := 0, 0; depth > 0; inA, inB, depth = inA+aStep, inB+bStride, depth-1 {
		u, l, row := aUpper[inA], aLower[inA], b[inB:inB+4:inB+4]
		u0, l0 = u0+u*row[0], l0+l*row[0]
		u1, l1 = u1+u*row[1], l1+l*row[1]
		u2, l2 = u2+u*row[2], l2+l*row[2]
		u3, l3 = u3+u*row[3], l3+l*row[3]
	}
	*upper, *lower = [4]float32{u0, u1, u2, u3}, [4]float32{l0, l1, l2, l3}
}

// compressGo lists the numbers that are not zero in the first width columns of len(starts)-1 rows of a, and their columns.
// Those of row r go from starts[r] to starts[r+1]; the first start is given. It may write one vector past the last.
func compressGo(values []float32, index, starts []int32, a []float32, stride, width int) {
	entry := starts[0]
	for r := range starts[1:] {
		for k, x := range a[r*stride:][:width] {
			if values[entry], index[entry] = x, int32(k); x != 0 {
				entry++
			}
		}
		starts[r+1] = entry
	}
}

// sparseRowsGo is tileGo for rows of A that compressGo has listed.
func sparseRowsGo(width int) sparseLoop {
	return func(c, b, values []float32, index, starts []int32, cStride, bStride int, add bool, _ *lookahead) {
		for r, end := range starts[1:] {
			row, listed, picked := c[r*cStride:][:width], values[starts[r]:end], index[starts[r]:end]
			if !add {
				clear(row)
			}
			for j := 0; j < width; j += 4 {
				s0, s1, s2, s3 := row[j], row[j+1], row[j+2], row[j+3]
				for entry, x := range listed {
					from := (*[4]float32)(b[int(picked[entry])*bStride+j:])
					s0, s1, s2, s3 = s0+x*from[0], s1+x*from[1], s2+x*from[2], s3+x*from[3]
				}
				*(*[4]float32)(row[j:]) = [4]float32{s0, s1, s2, s3}
			}
		}
	}
}

// transposeSide is the side of the blocks that transpose turns over. It divides every lane count.
const transposeSide = 4

// transposeGo copies transposeSide rows of from, for blocks x transposeSide columns, to as many columns of to.
func transposeGo(to, from []float32, toStride, fromStride, blocks int) {
	for r := range transposeSide {
		for c, x := range from[r*fromStride:][:blocks*transposeSide] {
			to[c*toStride+r] = x
		}
	}
}

// dotRowsGo returns the loop that gives each vector of out the inner product of b and a row of a, and then zeros.
func dotRowsGo(lanes int) func(out, a, b []float32) {
	return func(out, a, b []float32) {
		clear(out)
		for ; len(out) > 0; out, a = out[lanes:], a[len(b):] {
			var sum float32
			for k, x := range a[:len(b)] {
				sum += x * b[k]
			}
			out[0] = sum
		}
	}
}
