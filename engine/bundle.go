package engine

import "github.com/knowtrace/knowtrace/engine/model"

// bundle is a student's open bundle: the last answers, whose outcomes no further question of that bundle may see.
//
// The student's own tracer has observed every answer. A second one lags behind it by the open bundle,
// and catches up when the next begins. So an answer is observed twice, and still costs the same however long the history.
type bundle struct {
	name   string       // "" if none is open
	before model.Tracer // nil until the student's first bundle
	held   []answer     // what before has yet to observe
	// restored says that before came from a saved state, which does not hold the answers that it lags by.
	restored bool
	// failed says why before could not be made. Only a made-up state, or a faulty model, leads to that. The tracer then cannot be saved.
	failed error
}

type answer struct {
	question model.Question
	outcome  model.Outcome
}

// holds reports whether a question of the named bundle belongs to the open one.
func (b *bundle) holds(name string) bool { return name != "" && name == b.name }

// add is told of each answer, before the student's own tracer is.
func (b *bundle) add(name string, next answer, m model.Model, student model.Tracer) {
	if !b.holds(name) {
		b.close()
	}
	if b.name = name; name != "" && b.before == nil {
		b.before, b.failed = copyOf(m, student)
	}
	if b.before != nil && !b.restored {
		b.held = append(b.held, next)
	}
}

func (b *bundle) close() {
	if b.restored {
		*b = bundle{}
	}
	for _, a := range b.held {
		b.before.Observe(a.question, a.outcome)
	}
	b.held = b.held[:0]
}

func copyOf(m model.Model, student model.Tracer) (model.Tracer, error) {
	twin := m.NewTracer()
	saved, err := student.AppendBinary(nil)
	if err == nil {
		err = twin.UnmarshalBinary(saved)
	}
	return twin, err
}
