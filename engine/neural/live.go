package neural

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// liveMachines lends tracers the graphs for one answer. A tracer holds only its
// state, so a million of them share as many machines as there are goroutines at work.
type liveMachines struct {
	weights *ops.Weights
	initial []float32
	layouts []*cpu.RingSlot // those of the first machine, for what reads no Ring of theirs

	mutex sync.Mutex
	idle  []*machine
}

// machine is the network twice over one state: to score candidates, and to observe an answer.
type machine struct {
	device        device.Device
	states        *ops.States
	rings         []*cpu.RingSlot // for each attention
	peek, observe liveGraph
	replay        liveGraph // built at its first use
	slope         float64
	sets          *datasets.SkillSets
	batch         graph.Batch
	values        []float32
}

type liveGraph struct {
	*graph.Inputs
	*ops.Program
}

// A machine scores this many candidates at a time, with this many skills in all.
const mostCandidates, mostSkills = 256, 4 * datasets.MaxSkillsPerAnswer

func (m *Model) borrow() *machine {
	m.prepareLive.Do(func() {
		m.live = &liveMachines{weights: m.layers.On(cpu.New(1))}
		m.live.weights.Write(m.weights)
		first := m.newMachine()
		m.live.initial, m.live.idle = first.states.Initial(m.weights), []*machine{first}
		m.live.layouts = first.rings
	})
	m.live.mutex.Lock()
	defer m.live.mutex.Unlock()
	last := len(m.live.idle) - 1
	if last < 0 {
		return m.newMachine()
	}
	machine := m.live.idle[last]
	m.live.idle = m.live.idle[:last]
	return machine
}

func (m *Model) giveBack(machine *machine) {
	m.live.mutex.Lock()
	defer m.live.mutex.Unlock()
	m.live.idle = append(m.live.idle, machine)
}

func (m *Model) newMachine() *machine {
	d := cpu.New(1)
	machine := &machine{device: d, states: ops.NewStates(d, 1), sets: &datasets.SkillSets{}, values: make([]float32, mostCandidates)}
	machine.states.NewRing = func(span, cols int) device.Matrix {
		slot, state := d.NewRingSlot(span, cols)
		machine.rings = append(machine.rings, slot)
		return state
	}
	build := func(mode ops.Mode, answers int) (*graph.Inputs, graph.Outputs) {
		return graph.Build(m.network, ops.Config{Device: d, Weights: m.live.weights, Mode: mode, States: machine.states},
			graph.Capacity{Windows: answers, Answers: answers, Longest: 1, Questions: answers, Skills: mostSkills})
	}
	observeInputs, _ := build(ops.Observe, 1)
	peekInputs, outputs := build(ops.Peek, mostCandidates)
	observe, err1 := observeInputs.Compile()
	peek, err2 := peekInputs.Compile(outputs.Reported()...)
	if err := cmp.Or(err1, err2); err != nil {
		panic(fmt.Sprint("neural: a network that was trained does not compile: ", err))
	}
	machine.observe, machine.peek, machine.slope = liveGraph{observeInputs, observe}, liveGraph{peekInputs, peek}, outputs.Slope
	return machine
}

// load gives the machine a tracer's state. The small states are copied, and must be read back; the rings are worked on in place.
func (c *machine) load(t *tracer) {
	c.states.Write(t.state)
	for i, slot := range c.rings {
		slot.Ring = &t.rings[i]
	}
}

func (c *machine) emptyBatch() {
	const mostSets = 1 << 20 // callers can name any combination of skills
	if c.sets.Len() > mostSets {
		c.sets = &datasets.SkillSets{}
	}
	c.batch.Reset(c.sets)
}

// run makes each question a window of one that starts from the state.
func (c *machine) run(g liveGraph, student *features.Student, questions []model.Question, outcome model.Outcome, to int32) {
	c.emptyBatch()
	for _, q := range questions {
		c.batch.AddNext(student, q, outcome, 0, to)
	}
	g.Set(&c.batch)
	g.Run()
}

// output returns one output of the last peek. It is valid until the next call.
func (c *machine) output(n int) []float32 {
	values := c.values[:len(c.batch.Set)]
	_ = c.device.Read(c.peek.Outputs[n], values) // a CPU device can fail only while it allocates
	return values
}
