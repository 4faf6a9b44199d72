package device

// Windows cuts the rows of a batch into runs of consecutive answers. Window w is
// rows Offsets[w] to Offsets[w+1]-1. None is empty or longer than Longest, and
// none is longer than the one before it.
//
// Window w starts from slot From[w] of a kernel's State and leaves its last state
// in slot To[w]; either may be NoSlot. Many windows may read one slot, but a slot
// that a window writes is read or written by no other.
type Windows struct {
	Count             Extent
	Longest           int
	Offsets, From, To Ints
}

// NoSlot starts a window from the initial state, or discards its last state.
const NoSlot = -1

// Shift is Out[t] = In[t-1] within each window. The initial state is zero.
type Shift struct {
	Windows
	Out   Matrix
	In    Rows
	State Matrix // [state slots, cols]
}

// ShiftGradients holds the gradient of Shift.Out and receives that of its input, a row per answer.
type ShiftGradients struct {
	Out, In Matrix
}

// Scan runs a key/value memory M [memory slots, value] along each window:
//
//	Out[t] = sum over i of Weights[t][i] * M[i]
//	M[i]  += Weights[t][i] * (Add[t] - Erase[t] * M[i])
type Scan struct {
	Windows
	Out                 Matrix
	Weights, Erase, Add Rows
	First               Matrix // the initial M
	State               Matrix // [state slots * memory slots, value]
}

// ScanGradients holds the gradient of Scan.Out and receives the others. Weights,
// Erase and Add have a row per answer; First is summed over the windows that start from it.
type ScanGradients struct {
	Out, Weights, Erase, Add, First Matrix
}

// Cell is the kind of a recurrent layer.
type Cell int

const (
	// TanhCell is h = tanh(z).
	TanhCell Cell = iota
	// LSTMCell splits z into i, f, g and o, each as wide as h:
	// c = sigmoid(f) c + sigmoid(i) tanh(g), then h = sigmoid(o) tanh(c).
	LSTMCell
	// GRUCell is PyTorch's form. It splits x = In[t] and y = h Weights + Bias into r, u and n, each as wide as h:
	// r = sigmoid(xr + yr), u = sigmoid(xu + yu), n = tanh(xn + r yn), then h = (1 - u) n + u h.
	GRUCell
)

// Gates returns how many times wider z is than h.
func (c Cell) Gates() int { return [...]int{TanhCell: 1, LSTMCell: 4, GRUCell: 3}[c] }

// States returns how many vectors as wide as h the cell carries: h, then c.
func (c Cell) States() int { return [...]int{TanhCell: 1, LSTMCell: 2, GRUCell: 1}[c] }

// Recurrent is Out[t] = h(t), from z = In[t] + h(t-1) Weights or as GRUCell says. The initial state is zero.
type Recurrent struct {
	Windows
	Cell    Cell
	Out     Matrix
	In      Rows
	Weights Matrix // [hidden, gates * hidden]
	Bias    Matrix // [1, gates * hidden], for GRUCell only
	State   Matrix // [state slots * Cell.States(), hidden]
}

// RecurrentGradients holds the gradient of Recurrent.Out and receives the others. In has a row per answer.
type RecurrentGradients struct {
	Out, In, Weights Matrix
	Bias             Matrix // for GRUCell only
}
