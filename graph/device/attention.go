package device

// Attention is causal multi-head attention along each window. The columns of every operand
// are cut into Heads equal parts, and for each head and query q:
//
//	score[j] = q · Keys[j] / sqrt(head width)
//	Out      = sum over j of softmax(score + Bias[head][distance])[j] * Values[j]
//
// A query sees the Span answers before it, at distances 1 to Span, those in its window's state
// included. With Self it also sees its own key and value, at distance 0. If it sees nothing, Out is zero.
//
// With Decay it is the monotonic attention of AKT (Ghosh et al. 2020). Each score is first multiplied by
//
//	exp(-softplus(Decay[head]) * sqrt(distance * between[j]))
//
// where between[j] is the weight that the softmax above gives to the keys nearer than j. No gradient flows through between.
//
// No kernel stores the scores of a whole window: the gradient computes them again.
type Attention struct {
	Windows
	Heads, Span           int
	Self                  bool
	Out                   Matrix
	Queries, Keys, Values Rows
	// OwnKeys and OwnValues are optional: what Self shows to a query in place of its row of Keys and Values.
	OwnKeys, OwnValues Rows
	// Places is optional: for each query, the row at which it stands to look back and to count distances.
	// That is a row of its window, no later than its own and no earlier than the place of the query before.
	Places Ints
	Bias   Matrix // [Heads, distances]; the last column serves all greater distances too
	Decay  Matrix // [1, Heads], optional
	State  Matrix // [state slots * RingRows(Span), cols]
	// Unread says that nothing reads Out, so a device may just move the states on.
	Unread bool
}

// Peeks reports whether there are no Keys and Values. Then there are no Windows, Places or gradient
// either: every query stands right after the answers of state slot 0, which does not change.
func (a Attention) Peeks() bool { return !a.Keys.Table.Present() }

// AttentionGradients holds the gradient of Attention.Out and receives those of the operands
// that are present. All but Bias and Decay have a row per answer.
type AttentionGradients struct {
	Out, Queries, Keys, Values, OwnKeys, OwnValues, Bias, Decay Matrix
}

// RingRows returns the rows of one state of Attention: a row that starts with a RingCount,
// then span keys, then span values. A student's answer n lies at n mod span. The initial state is zero.
func RingRows(span int) int { return 1 + 2*span }

// RingCount is what a ring keeps of the number of answers so far: a number below 2 span,
// so exact in a float32, that tells how full the ring is and where the next answer goes.
func RingCount(answers, span int) int { return min(answers, span+answers%span) }
