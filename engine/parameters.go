package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine/internal/bkt"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Table is numbers about items, skills or students, with their ids.
type Table struct {
	model.Table
	IDs   []string // by row; nil for a table of the whole model
	Names []string // of the skills, by row; nil if they have none
}

// Parameters returns a classical model's parameters of one scope, or its main table if the scope is empty.
func (m *Model) Parameters(scope model.Scope) (Table, error) {
	fitted, classical := m.fitted.(model.Parameterized)
	if !classical {
		return Table{}, fmt.Errorf("%s is a network, whose weights mean nothing one by one: only classical models list their parameters", m.settings.Model)
	}
	var scopes []model.Scope
	for _, table := range fitted.Parameters() {
		if scopes = append(scopes, table.Scope); scope == "" || scope == table.Scope {
			return m.named(table), nil
		}
	}
	return Table{}, fmt.Errorf("this %s has parameters by %v, not by %q", m.settings.Model, scopes, scope)
}

// Equilibrium returns the IRT curves that a BKT with forgetting settles on.
func (m *Model) Equilibrium() (Table, error) {
	table, err := bkt.Equilibrium(m.fitted)
	if err != nil {
		return Table{}, fmt.Errorf("this %s has no IRT curve at equilibrium: %w", m.settings.Model, err)
	}
	return m.named(table), nil
}

func (m *Model) named(table model.Table) Table {
	switch table.Scope {
	case model.PerItem:
		return Table{Table: table, IDs: m.vocabulary.Items.Names()}
	case model.PerSkill:
		return Table{Table: table, IDs: m.vocabulary.Skills.Names(), Names: m.skillNames}
	}
	return Table{Table: table}
}

// Abilities returns each student's ability after all of the student's answers, with its standard error.
func (m *Model) Abilities(ctx context.Context, log *datasets.Log, on model.Compute) (Table, error) {
	fresh, has := m.fitted.NewTracer().(model.AbilityTracer)
	if !has {
		return Table{}, fmt.Errorf("%s gives no ability with a standard error: the IRT models and bkt-irt do", m.settings.Model)
	}
	translated, _, err := m.vocabulary.Translate(log)
	if err != nil {
		return Table{}, err
	}
	means, _ := fresh.Abilities()
	columns := abilityColumns(len(means))
	values := make([]float64, len(log.Students)*len(columns))
	err = parallel.NewPool[struct{}](on.Workers()).Each(ctx, parallel.Cut(log.Starts, online.Grain), func(s int, _ *struct{}) {
		tracer := m.fitted.NewTracer()
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			tracer.Observe(model.QuestionAt(translated, a), model.OutcomeAt(translated, a))
		}
		means, errors := tracer.(model.AbilityTracer).Abilities()
		row := values[s*len(columns):]
		copy(row[copy(row, means):], errors)
	})
	return Table{Table: model.Table{
		Scope: "student", Columns: columns, Rows: len(log.Students),
		Row: func(s int, row []float64) []float64 { return append(row, values[s*len(columns):][:len(columns)]...) },
	}, IDs: log.Students}, err
}

func abilityColumns(dims int) []string {
	if dims == 1 {
		return []string{"ability", "ability_se"}
	}
	columns := make([]string, 2*dims)
	for axis := range dims {
		columns[axis], columns[dims+axis] = fmt.Sprintf("ability_%d", axis+1), fmt.Sprintf("ability_%d_se", axis+1)
	}
	return columns
}

// Write writes the table in the format that the name of the file calls for.
func (t Table) Write(w io.Writer, fileName string) error {
	var columns []tabular.Column
	if t.IDs != nil {
		columns = append(columns, tabular.Column{Name: string(t.Scope)})
	}
	for _, name := range t.Columns {
		columns = append(columns, tabular.Column{Name: name, Type: tabular.Float})
	}
	if t.Flags != nil {
		columns = append(columns, tabular.Column{Name: "flags"})
	}
	if t.Names != nil {
		columns = append(columns, tabular.Column{Name: "skill_name"})
	}
	out := tabular.NewFor(fileName, w, columns...)
	var values []float64
	for row := range t.Rows {
		if t.IDs != nil {
			out.Text(t.IDs[row])
		}
		values = t.Row(row, values[:0])
		for _, value := range values {
			out.Float(value)
		}
		if t.Flags != nil {
			out.Text(t.Flags(row))
		}
		if t.Names != nil {
			out.Text(t.Names[row])
		}
		if err := out.EndRow(); err != nil {
			return err
		}
	}
	return out.Close()
}
