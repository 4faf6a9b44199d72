package neural

import (
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// The tables of a network have a block of rows for each skill or item, after block 0 for answers that name none.

// firstWeights draws new weights, or takes those of the model to continue. There a new id starts as none.
func (m *Model) firstWeights(job model.Job) ops.Values {
	values := m.layers.Draw(job.Settings.Seed)
	if job.Start == nil {
		return values
	}
	old := job.Start.Model.(*Model).weights
	for i := range values {
		copy(values[i], old[i])
	}
	grow := func(tables []*ops.Parameter, ids int) {
		for _, table := range tables {
			rows := values.Of(table)
			block := rows[:len(rows)/(ids+1)]
			for added := range slices.Chunk(rows[len(old.Of(table)):], len(block)) {
				copy(added, block)
			}
		}
	}
	grow(m.layers.BySkill, m.shape.Skills)
	grow(m.layers.ByItem, m.shape.Items)
	return values
}

// fillUntrainedRows is the fallback for unseen ids. A block that no training answer
// touched becomes the mean of the others, weighted by their answers: an average skill or item.
func (m *Model) fillUntrainedRows(trained datasets.Holdout, start *model.Start) {
	if start != nil {
		return // its blocks are trained, or copies of its fallback
	}
	train := trained.ScoredAnswers()
	bySkill, byItem := make([]float64, m.shape.Skills+1), make([]float64, m.shape.Items+1)
	bySet := make([]int, train.Sets.Len())
	for a, item := range train.Item {
		byItem[item+1]++
		bySet[train.Set[a]]++
	}
	bySkill[0] = float64(bySet[datasets.NoSkills])
	for set, answers := range bySet {
		for _, skill := range train.Sets.Skills(int32(set)) {
			bySkill[skill+1] += float64(answers)
		}
	}
	for _, table := range m.layers.BySkill {
		fillWithMean(m.weights.Of(table), bySkill)
	}
	for _, table := range m.layers.ByItem {
		fillWithMean(m.weights.Of(table), byItem)
	}
}

func fillWithMean(table []float32, answers []float64) {
	sums, total := make([]float64, len(table)/len(answers)), 0.0
	for id, count := range answers {
		total += count
		for j, x := range table[id*len(sums):][:len(sums)] {
			sums[j] += count * float64(x)
		}
	}
	for id, count := range answers {
		if count == 0 {
			for j, sum := range sums {
				table[id*len(sums)+j] = float32(sum / total)
			}
		}
	}
}
