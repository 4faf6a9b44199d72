package device

// Rule is an optimiser.
type Rule int

const (
	// Adam is m = Momentum m + (1-Momentum) g, v = AdamBeta2 v + (1-AdamBeta2) g², and
	// the step m/(1-Momentum^t) / (sqrt(v/(1-AdamBeta2^t)) + AdamEpsilon).
	Adam Rule = iota
	// SGD is m = Momentum m + g, and the step m.
	SGD
	// Muon is described with its constants. It takes no Clip, and no sparse gradient.
	Muon
)

// Adam's usual constants.
const AdamBeta2, AdamEpsilon = 0.999, 1e-8

// Schedule is a factor on the rate. It rises in a straight line to 1 at step Warmup, falls in
// another to Floor at step End, and stays there. Unless End is after Warmup, it does not fall.
// So the zero value is a constant 1.
type Schedule struct {
	Warmup, End int
	Floor       float32
}

// Factor returns the factor at a step, counted from 1.
func (s Schedule) Factor(step int) float32 {
	switch {
	case step < s.Warmup:
		return float32(step) / float32(s.Warmup)
	case s.End <= s.Warmup:
		return 1
	}
	return s.Floor + (1-s.Floor)*float32(max(s.End-step, 0))/float32(s.End-s.Warmup)
}

// Update is one optimiser step: w = w (1 - r Decay) - r step, where r = Rate Schedule.Factor(t).
// First all gradients are scaled together by Clip / max(Clip, their norm), unless Clip is 0.
type Update struct {
	Parameters           []Parameter
	Rule                 Rule
	Rate, Momentum, Clip float32
	Schedule             Schedule
	Step                 Ints // t, counted from 1
}

// Parameter is one matrix of weights with its optimiser state.
type Parameter struct {
	Weights, Gradient Matrix
	// Rows makes the gradient sparse: its row i belongs to row Rows[i] of the
	// weights, no row comes twice, and the other rows and their moments stay as they are.
	Rows         Ints
	Mean, Square Matrix // m and v; only Adam has a v
	Decay        float32
}
