package ops

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// States holds what the sequence ops carry from one window to the next, in
// numbered slots. Graphs of the same network may share it.
type States struct {
	// NewRing, if set before any graph is built, makes the state of each attention. Initial, Write and Read then leave those out.
	NewRing func(span, cols int) device.Matrix

	device device.Device
	slots  int
	parts  []statePart
}

type statePart struct {
	matrix  device.Matrix
	size    int        // floats in one slot
	initial *Parameter // nil for zeros
}

// NewStates reserves slots for that many students.
func NewStates(d device.Device, slots int) *States { return &States{device: d, slots: slots} }

// nextState returns the state of the graph's next sequence op.
func (g *Graph) nextState(rows, cols int, initial *Parameter) device.Matrix {
	s := g.States
	g.require(g.Mode != Peek || s.slots == 1, "a Peek graph needs States of one slot")
	if g.states == len(s.parts) {
		s.parts = append(s.parts, statePart{s.device.NewMatrix(device.Fixed(s.slots*rows), cols), rows * cols, initial})
	}
	g.states++
	return s.parts[g.states-1].matrix
}

// nextRing is nextState for an attention.
func (g *Graph) nextRing(span, cols int) device.Matrix {
	if s := g.States; s.NewRing != nil && g.states == len(s.parts) {
		s.parts = append(s.parts, statePart{matrix: s.NewRing(span, cols)})
	}
	return g.nextState(device.RingRows(span), cols, nil)
}

// Initial returns the state of a student without answers, in the form that Write takes.
func (s *States) Initial(weights Values) (state []float32) {
	for _, part := range s.parts {
		if part.initial == nil {
			state = append(state, make([]float32, part.size)...)
		} else {
			state = append(state, weights.Of(part.initial)...)
		}
	}
	return slices.Clip(state)
}

// Write sets slot 0.
func (s *States) Write(state []float32) {
	for _, part := range s.parts {
		s.device.Write(part.matrix, state[:part.size])
		state = state[part.size:]
	}
}

// Read fills state from slot 0.
func (s *States) Read(state []float32) error {
	for _, part := range s.parts {
		if err := s.device.Read(part.matrix, state[:part.size]); err != nil {
			return err
		}
		state = state[part.size:]
	}
	return nil
}
