package engine

// WithoutLedger makes a model one that knows only its students, as those of format 1 do.
func WithoutLedger(m *Model) *Model {
	m.ledger = nil
	return m
}
