package model

import "github.com/knowtrace/knowtrace/datasets"

// Undoer is a Tracer that takes an answer back at a cost that does not grow with the history,
// as restoring its bytes would. Trying out answers needs that once for every try.
type Undoer interface {
	// Undo returns to the state of original, another tracer of the same model. This one had that state until it observed q.
	Undo(q Question, original Tracer)
}

// Resetter is a Tracer that starts on another student at less cost than a new one would.
type Resetter interface {
	// Reset forgets every answer.
	Reset()
}

// Replayer is a Tracer that observes many answers at less cost than one by one.
type Replayer interface {
	// Replay observes answers first to end-1 of a translated log. The state is that of Observe, up to rounding.
	Replay(log *datasets.Log, first, end int)
}

// Replay observes answers first to end-1 of a translated log, as fast as the tracer can.
func Replay(t Tracer, log *datasets.Log, first, end int) {
	if replayer, can := t.(Replayer); can {
		replayer.Replay(log, first, end)
		return
	}
	for a := first; a < end; a++ {
		t.Observe(QuestionAt(log, a), OutcomeAt(log, a))
	}
}

// AnswerCounter is a Model that knows about how many training answers each item had. That serves where its file has no counts.
type AnswerCounter interface {
	// ItemAnswers returns a count for each item, or nil.
	ItemAnswers() []int32
}
