package engine

import (
	"io"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Predictions has an entry for each answer of a log.
type Predictions struct {
	*model.Predictions
	// Unseen marks the answers with an item or skill that training never saw.
	// Such an id is treated as if the answer had not named it.
	Unseen []bool
}

// CountUnseen counts the Unseen answers among those marked in scored, or among all if it is nil.
func (p Predictions) CountUnseen(scored []bool) (count int) {
	for _, unseen := range metrics.Keep(p.Unseen, scored) {
		count += numeric.Bit(unseen)
	}
	return count
}

// columns returns those that writeCells fills.
func (p Predictions) columns() []tabular.Column {
	columns := []tabular.Column{{Name: "probability", Type: tabular.Float}, {Name: "unseen", Type: tabular.Int}}
	return append(columns, TraitColumns(model.Traits{Ability: p.Ability != nil, Difficulty: p.Difficulty != nil, Group: p.Group != nil})...)
}

// TraitColumns returns the columns of a table for the optional parts of a prediction.
func TraitColumns(traits model.Traits) (columns []tabular.Column) {
	if traits.Ability {
		columns = append(columns, tabular.Column{Name: "ability", Type: tabular.Float})
	}
	if traits.Difficulty {
		columns = append(columns, tabular.Column{Name: "difficulty", Type: tabular.Float})
	}
	if traits.Group {
		columns = append(columns, tabular.Column{Name: "group", Type: tabular.Int})
	}
	return columns
}

// Write writes a row for each scored answer of the log that was predicted: Parquet if fileName ends so, else CSV.
func (p Predictions) Write(fileName string, w io.Writer, answers datasets.Holdout) error {
	columns := []tabular.Column{{Name: "student"}, {Name: "step", Type: tabular.Int}, {Name: "item"}, {Name: "skill"}, {Name: "correct", Type: tabular.Int}}
	log, table := answers.Log, tabular.NewFor(fileName, w, answers.Log.AppendKept(append(columns, p.columns()...))...)
	for s, student := range log.Students {
		first, end := log.History(s)
		for a := first; a < end; a++ {
			if answers.Scored != nil && !answers.Scored[a] {
				continue
			}
			for row := range log.OutputRows(a, "") {
				table.Text(student)
				table.Int(a - first + 1)
				table.Text(log.Items.Name(log.Item[a]))
				table.Text(log.Skills.Join(log.SkillsOf(a)))
				table.Int(numeric.Bit(log.Correct[a]))
				p.writeCells(table, a)
				row.WriteKept(table)
				if err := table.EndRow(); err != nil {
					return err
				}
			}
		}
	}
	return table.Close()
}

func (p Predictions) writeCells(table tabular.Writer, a int) {
	table.Float(p.Probability[a])
	table.Int(numeric.Bit(p.Unseen[a]))
	if p.Ability != nil {
		table.Float32(p.Ability[a])
	}
	if p.Difficulty != nil {
		table.Float32(p.Difficulty[a])
	}
	if p.Group != nil {
		table.Int(int(p.Group[a]))
	}
}
