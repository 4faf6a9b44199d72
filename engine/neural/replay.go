package neural

import (
	"fmt"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// replayWindow is the most answers that a replay takes in one run.
const replayWindow = 256

// Replay implements model.Replayer: it runs the history as windows, as bulk prediction does.
func (t *tracer) Replay(log *datasets.Log, first, end int) {
	c := t.model.borrow()
	defer t.model.giveBack(c)
	if c.replay.Program == nil {
		c.replay = t.model.newReplay(c)
	}
	c.load(t)
	for b := &c.batch; first < end; {
		c.emptyBatch()
		for skills := 0; first < end && len(b.Set) < replayWindow; first++ {
			q, outcome := model.QuestionAt(log, first), model.OutcomeAt(log, first)
			if skills += max(1, len(q.Skills)); skills > mostSkills {
				break
			}
			b.AddNext(t.student, q, outcome, 0, 0)
			t.student.Observe(q, outcome)
		}
		b.Join()
		c.replay.Set(b)
		c.replay.Run()
	}
	_ = c.states.Read(t.state) // a CPU device can fail only while it allocates
}

func (m *Model) newReplay(c *machine) liveGraph {
	inputs, _ := graph.Build(m.network, ops.Config{Device: c.device, Weights: m.live.weights, Mode: ops.Observe, States: c.states},
		graph.Capacity{Windows: 1, Answers: replayWindow, Longest: replayWindow, Questions: replayWindow, Skills: mostSkills})
	program, err := inputs.Compile()
	if err != nil {
		panic(fmt.Sprint("neural: a network that was trained does not compile: ", err))
	}
	return liveGraph{inputs, program}
}

// Reset implements model.Resetter.
func (t *tracer) Reset() {
	copy(t.state, t.model.live.initial)
	clear(t.rings)
	t.student.Reset()
}

// Undo implements model.Undoer.
func (t *tracer) Undo(q model.Question, original model.Tracer) {
	copy(t.state, original.(*tracer).state)
	for i, layout := range t.model.live.layouts {
		layout.Undo(t.rings[i], original.(*tracer).rings[i])
	}
	t.student.Undo(q, original.(*tracer).student)
}
