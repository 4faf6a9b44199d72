package neural

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Attention returns each skill's weights over the slots of the memory, for a student
// without answers. Skills that the network treats as one concept have like weights.
// It returns nil for a network without a memory.
func (m *Model) Attention() ([][]float32, error) {
	d, skills := cpu.New(1), m.shape.Skills
	weights := m.layers.On(d)
	weights.Write(m.weights)
	inputs, outputs := graph.Build(m.network, ops.Config{Device: d, Weights: weights, Mode: ops.Peek},
		graph.Capacity{Windows: skills, Answers: skills, Longest: 1, Questions: skills, Skills: skills})
	if outputs.Attention == nil {
		return nil, nil
	}
	program, err := inputs.Compile(outputs.Attention)
	if err != nil {
		return nil, err
	}
	var batch graph.Batch
	batch.Reset(&datasets.SkillSets{})
	student := m.features.NewStudent()
	for skill := range int32(skills) {
		batch.AddNext(student, features.Question{Item: datasets.None, Skills: []int32{skill}, Time: math.NaN()}, features.Outcome{}, 0, device.NoSlot)
	}
	inputs.Set(&batch)
	program.Run()
	slots := outputs.Attention.Cols()
	values := make([]float32, skills*slots)
	return slices.Collect(slices.Chunk(values, slots)), d.Read(program.Outputs[0], values)
}

// sideBySide returns how many long histories a few cores predict at a time. A recurrent layer needs many for its products.
// A stack of attentions does not, and each history has a ring of keys and values for each of them.
func (m *Model) sideBySide() int {
	const most, fewest, columns = 32, 8, 2048
	s := m.layers.Sizes()
	return min(max(columns/max(s.Hidden*s.Layers, 1), fewest), most)
}
