package device

// Kernels binds the arithmetic of a network. An output never shares a buffer with
// an input unless its description allows it. On one device and instruction set,
// results do not depend on timing or on the number of threads, and a row or window
// of a forward result does not depend on the others.
type Kernels interface {
	MatMul(MatMul) Kernel
	Combine(Combine) Kernel
	SumRows(SumRows) Kernel
	// Multiply binds out = a * b, element by element.
	Multiply(out Matrix, a, b Rows) Kernel
	// ActivationGradient binds out = gradient * f'(x), given y = f(x).
	ActivationGradient(f Activation, out, y, gradient Matrix) Kernel
	// Softmax binds out = softmax(in) for each row.
	Softmax(out, in Matrix) Kernel
	// SoftmaxGradient binds out = y * (gradient - sum(y * gradient)) for each row.
	SoftmaxGradient(out, y, gradient Matrix) Kernel
	// LayerNorm binds out = (in - mean(in)) / sqrt(variance(in) + LayerNormEpsilon) for each row.
	LayerNorm(out, in Matrix) Kernel
	// LayerNormGradient binds out = the gradient of in, given that of LayerNorm's output.
	LayerNormGradient(out, in, gradient Matrix) Kernel
	CopyColumns(CopyColumns) Kernel
	Widen(Widen) Kernel
	Dropout(Dropout) Kernel
	LossGradient(LossGradient) Kernel
	// Collect binds a copy of the one-column matrix in to the one-row matrix out, from column at[0] on.
	Collect(out Matrix, at Ints, in Matrix) Kernel

	// The sequence kernels also return the binder of their gradient. It is called
	// at most once, before forward first runs, so forward knows whether to keep
	// what the gradient needs. No gradient flows through a State.
	Shift(Shift) (forward Kernel, backward func(ShiftGradients) Kernel)
	Scan(Scan) (forward Kernel, backward func(ScanGradients) Kernel)
	Recurrent(Recurrent) (forward Kernel, backward func(RecurrentGradients) Kernel)
	Attention(Attention) (forward Kernel, backward func(AttentionGradients) Kernel)

	Update(Update) Kernel
}

// Form says which operand of a matrix product is transposed.
type Form int

// The three products of a layer y = x w.
const (
	Plain      Form = iota // y = x w
	TransposeB             // dx = dy wᵀ
	TransposeA             // dw = xᵀ dy, summed over the live rows of x and dy
)

// MatMul is Out = A B. B has a fixed extent, except with TransposeA, where Out has.
type MatMul struct {
	Out, A, B Matrix
	Form      Form
	// SparseA and SparseB say that most of an operand is likely to be zero, as after a ReLU. A device may skip the zeros.
	SparseA, SparseB bool
}

// Activation is a function applied to each element.
type Activation int

// The activations.
const (
	Identity Activation = iota
	Sigmoid
	Tanh
	ReLU
)

// ExpLimit bounds the argument of exp, to keep it finite and normal in float32.
const ExpLimit = 80

// LayerNormEpsilon is added to the variance, which divides by the number of columns. Both are as in PyTorch.
const LayerNormEpsilon = 1e-5

// Term is Scale times its rows.
type Term struct {
	Rows
	Scale float32
}

// MaxTerms is the most terms that one Combine takes.
const MaxTerms = 6

// Combine is Out = Activation(sum of Terms): gather, bias, scaling and activation
// in one pass. Out may be the table of the first term, if that has no index.
type Combine struct {
	Out        Matrix
	Terms      []Term
	Activation Activation
}

// SumRows is the product of a sparse matrix with In:
//
//	Out[i] = sum of In[Index[j]] / Shares[j], for j from Starts[i] to Starts[i+1]-1.
//
// Shares is optional. Without Starts and Index, the one row of Out is the sum of all live rows of In.
type SumRows struct {
	Out, In               Matrix
	Starts, Index, Shares Ints
	Longest               int // the most terms of a row, or 0 if that is not known
}

// Span is Cols columns of an operand, which start at its column From and go to column To of an output.
type Span struct {
	Rows
	From, To, Cols int
}

// MaxSpans is the most spans that one CopyColumns takes.
const MaxSpans = 4

// CopyColumns fills Out from spans that do not overlap in it, and with zeros elsewhere.
// That is a concatenation, a slice of columns, or the gradient of either.
type CopyColumns struct {
	Out   Matrix
	Spans []Span
}

// Widen turns some columns of a table of fixed-point numbers into floats:
//
//	Out[i][j] = Unit * In[Index[i]*Width + First + j]
//
// Without Index, row i comes from row i.
type Widen struct {
	Out          Matrix
	In           Shorts
	Index        Ints
	Width, First int
	Unit         float32
}

// Dropout is Out = In / (1 - Rate) where Keeps is true, else 0. It is its own gradient.
type Dropout struct {
	Out, In Matrix
	Rate    float32
	Seed    uint32 // differs between the dropouts of a graph
	Step    Ints
}

// Key returns the part of the generator's counter that all elements of a step share.
func (d Dropout) Key(step int32) uint32 { return Mix(d.Seed + Mix(uint32(step))) }

// Threshold returns the 24-bit draw below which an element is dropped.
func (d Dropout) Threshold() uint32 { return uint32(d.Rate * (1 << 24)) }

// Keeps defines the mask, the same on every device.
func (d Dropout) Keeps(step int32, row, col int) bool {
	return Mix(d.Key(step)+uint32(row*d.In.Cols+col))>>8 >= d.Threshold()
}

// The multipliers of Mix: Wellons's lowbias32.
const MixFirst, MixSecond = 0x7feb352d, 0x846ca68b

// Mix scrambles a counter into 32 random bits.
func Mix(x uint32) uint32 {
	x = (x ^ x>>16) * MixFirst
	x = (x ^ x>>15) * MixSecond
	return x ^ x>>16
}

// Masked is the label of an answer that the loss ignores.
const Masked = -1

// LossGradient is the gradient of Scale times the summed cross-entropy:
// Out = Scale * (sigmoid(Logits) - Labels), and 0 where the label is Masked.
// The matrices have one column.
type LossGradient struct {
	Out, Logits Matrix
	Labels      Ints
	Scale       float32
}
