package device

// Chainer is a Device that gains from taking a few rows through many kernels before it turns to the next rows.
type Chainer interface {
	// Chain returns one kernel that does, in their order, the work of those that bind binds. They must not be called themselves.
	//
	// Each must go through the given rows, and be one of these:
	//   - a kernel that goes row by row: MatMul without TransposeA, Combine, Multiply, CopyColumns, Widen, Dropout, LossGradient,
	//     ActivationGradient, and Softmax and LayerNorm with their gradients;
	//   - a sum over all rows: SumRows without an index, or a MatMul with TransposeA that SumsByBlocks. No other of the chain may read it.
	//
	// A matrix that one of them writes is not read through an index by any, nor as the B of a product that is no such sum.
	// passing returns a matrix that only they use. It needs no memory for all its rows.
	Chain(rows Extent, bind func(passing func(cols int) Matrix)) Kernel
}

// SumsByBlocks reports whether the result of a product with TransposeA is so small that each block of rows can have a sum of its own.
func SumsByBlocks(aCols, bCols int) bool {
	const most = 48 // rows of A and B that are as large as the result
	return aCols*bCols <= most*(aCols+bCols)
}
