package neural

import (
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/internal/state"
)

// tracer runs the model's own graph on the CPU, for one answer at a time.
type tracer struct {
	model   *Model
	state   []float32
	rings   []cpu.Ring // for each attention
	student *features.Student
}

// NewTracer implements model.Model.
func (m *Model) NewTracer() model.Tracer {
	m.giveBack(m.borrow())
	return &tracer{m, slices.Clone(m.live.initial), make([]cpu.Ring, len(m.live.layouts)), m.features.NewStudent()}
}

func (t *tracer) Predict(questions []model.Question, into []model.Prediction) {
	machine := t.model.borrow()
	defer t.model.giveBack(machine)
	machine.load(t)
	for len(questions) > 0 {
		n := fitting(questions)
		machine.run(machine.peek, t.student, questions[:n], model.Outcome{}, device.NoSlot)
		for i, logit := range machine.output(0) {
			p := model.Logistic(float64(logit))
			into[i] = model.Prediction{Probability: p, Information: machine.slope * machine.slope * p * (1 - p)}
			if t.model.traits.Reads.Group {
				into[i].Group = int(t.student.Group())
			}
		}
		if t.model.traits.IRT {
			for i, ability := range machine.output(1) {
				into[i].Ability = float64(ability)
			}
			for i, difficulty := range machine.output(2) {
				into[i].Difficulty = float64(difficulty)
			}
		}
		questions, into = questions[n:], into[n:]
	}
}

// fitting returns how many of the first questions a machine can score at once.
func fitting(questions []model.Question) (n int) {
	for skills := 0; n < min(len(questions), mostCandidates); n++ {
		if skills += max(1, len(questions[n].Skills)); skills > mostSkills && n > 0 {
			break
		}
	}
	return n
}

func (t *tracer) Observe(q model.Question, outcome model.Outcome) {
	machine := t.model.borrow()
	defer t.model.giveBack(machine)
	machine.load(t)
	machine.run(machine.observe, t.student, []model.Question{q}, outcome, 0)
	_ = machine.states.Read(t.state) // a CPU device can fail only while it allocates
	t.student.Observe(q, outcome)
}

// Mastery is the chance of a right answer if the skill were asked next, with no item named.
func (t *tracer) Mastery(skills []int32, into []float64) {
	questions, predictions := make([]model.Question, len(skills)), make([]model.Prediction, len(skills))
	for i, skill := range skills {
		questions[i] = t.model.shape.QuestionOn(skill)
	}
	t.Predict(questions, predictions)
	for i, p := range predictions {
		into[i] = p.Probability
	}
}

func (t *tracer) AppendBinary(saved []byte) ([]byte, error) {
	saved = state.Append(saved, t.state)
	for i, layout := range t.model.live.layouts {
		count, rows := layout.Export(t.rings[i])
		saved = state.Append(state.Append(saved, int32(count)), rows)
	}
	return t.student.AppendBinary(saved)
}

func (t *tracer) UnmarshalBinary(saved []byte) error {
	r, values := state.NewReader(saved), make([]float32, len(t.state))
	state.Read(r, values)
	r.Require(model.Finite(values))
	rings := make([]cpu.Ring, len(t.rings))
	for i, layout := range t.model.live.layouts {
		rings[i] = readRing(r, layout)
	}
	student := t.model.features.ReadStudent(r)
	if err := r.End(); err != nil {
		return err
	}
	t.state, t.rings, t.student = values, rings, student
	return nil
}

func readRing(r *state.Reader, layout *cpu.RingSlot) cpu.Ring {
	count := int(r.ID(0, int32(layout.Counts())))
	if !r.More() {
		r.Require(count == 0)
		return nil
	}
	rows := make([]float32, layout.Floats(count))
	state.Read(r, rows)
	r.Require(model.Finite(rows))
	return layout.Import(count, rows)
}
