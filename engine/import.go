package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/irt"
	"github.com/knowtrace/knowtrace/engine/internal/side"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/modelfile"
)

// ParameterTable is the parameters of items or skills, in the form that Table.Write gives them. A fit can go on from it.
type ParameterTable struct {
	path  string
	table *datasets.Table
}

// MayBeTable reports whether path is a file that neither its name nor its header marks as a model.
func MayBeTable(path string) bool {
	info, err := os.Stat(path)
	format, _ := modelfile.Identify(path)
	return err == nil && info.Mode().IsRegular() && format == "" && filepath.Ext(path) != filepath.Ext(ModelFile)
}

// ReadParameters reads a table from a file of any format that datasets.Read knows.
func ReadParameters(ctx context.Context, path string) (*ParameterTable, error) {
	table, err := datasets.ReadTable(ctx, path, string(model.PerItem), string(model.PerSkill))
	if err != nil {
		return nil, fmt.Errorf("%s is neither a model nor a table of parameters: %w", path, err)
	}
	columns := slices.DeleteFunc(slices.Concat(model.CurveNames[:], model.ChainNames[:], []string{"difficulty_logit", "intercept"}),
		func(name string) bool { return !table.Has(name) })
	if len(columns) == 0 {
		return nil, fmt.Errorf("%s is neither a model nor a table of parameters: it has no column such as difficulty or learn", path)
	}
	// A row without parameters lists an id that is still to be fitted.
	table = table.Select(func(row int) bool {
		return slices.ContainsFunc(columns, func(name string) bool { return table.Text(row, name) != "" })
	})
	if table.Len() == 0 {
		return nil, fmt.Errorf("%s has no row with parameters", path)
	}
	return &ParameterTable{path, table}, nil
}

// Settings returns the defaults of the named model, with the dimensions and asymptotes that the table has.
// Without a name it takes the simplest model that has the table's parameters.
func (p *ParameterTable) Settings(name string) (model.Settings, error) {
	if name == "" {
		name = p.simplestModel()
	}
	settings, err := Defaults(name)
	if s := settings.MIRT; err == nil && s != nil {
		for s.Dims = 1; p.table.Has(irt.LoadingColumn(s.Dims)); {
			s.Dims++
		}
		if p.uses("slip") {
			s.Asymptotes = model.BothAsymptotes
		} else if p.uses("guess") {
			s.Asymptotes = model.LowerAsymptote
		}
	}
	return settings, err
}

func (p *ParameterTable) simplestModel() string {
	switch t := p.table; {
	case t.Has("learn") && p.uses("forget"):
		return "bkt-forget"
	case t.Has("learn"):
		return "bkt"
	case t.Has("forget"):
		return "bkt-irt"
	case t.Has(irt.LoadingColumn(0)):
		return "mirt"
	case p.uses("slip"):
		return "4pl"
	case p.uses("guess"):
		return "3pl"
	case t.Has("difficulty_logit") || !t.Has("discrimination"):
		return "rasch"
	}
	return "2pl"
}

// uses reports whether a column has a number above 0.
func (p *ParameterTable) uses(column string) bool {
	for row := range p.table.Len() {
		if x, _ := p.table.Number(row, column); x > 0 { // Start reports a cell that is no number
			return true
		}
	}
	return false
}

// Start returns the table as a model for Options.Init, in a fit of these settings on train. It is for nothing else.
func (p *ParameterTable) Start(settings model.Settings, train *datasets.Log) (*Model, error) {
	kind, err := checkSettings(settings)
	if err != nil {
		return nil, err
	}
	if kind.Import == nil {
		return nil, &model.SettingError{Name: "init", Problem: "is a table of parameters, from which only IRT and BKT can start, and not " + kind.Name}
	}
	m := &Model{side: &side.Encoder{}}
	m.settings, _ = kind.Effective(settings)
	ids, err := p.ids(kind.ImportScope)
	if err == nil {
		m.vocabulary, err = model.VocabularyOf(ids, kind.ImportScope, train)
	}
	if err == nil {
		m.fitted, err = kind.Import(m.settings, m.vocabulary.Shape(), p.table)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, as parameters of %s: %w", p.path, kind.Name, err)
	}
	return m, nil
}

func (p *ParameterTable) ids(scope model.Scope) (*datasets.IDs, error) {
	if !p.table.Has(string(scope)) {
		return nil, errors.New("it has no column called " + string(scope))
	}
	ids := &datasets.IDs{}
	for row := range p.table.Len() {
		if name := p.table.ID(row, string(scope)); name == "" {
			return nil, p.table.At(row, errors.New("it names no "+string(scope)))
		} else if int(ids.Add(name)) < row {
			return nil, p.table.At(row, errors.New(strconv.Quote(name)+" has a row before this one"))
		}
	}
	return ids, nil
}
