package irt

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// Unidimensional is a model of one fixed ability, by the number of parameters of an item.
type Unidimensional int

// The models of one fixed ability. In Rasch all items share one discrimination.
const (
	Rasch Unidimensional = iota + 1
	TwoPL
	ThreePL
	FourPL
)

// Defaults declares the settings of a Unidimensional model.
func Defaults(s *model.Settings) {
	s.Declare(slices.Concat(model.IRTOptions, model.StoppingOptions)...)
}

func (u Unidimensional) design(job model.Job) *design {
	d := newDesign(job, newLayout(job.Shape.Items, 1, nil), model.NoAsymptotes)
	d.oneSlope, d.guess, d.slip = u == Rasch, u >= ThreePL, u == FourPL
	return d
}

// Fit implements model.Kind's function.
func (u Unidimensional) Fit(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
	d, log := u.design(job), online.WithItems(job.Train)
	counts := tallies(log, d.count())
	first, err := d.link(counts)
	if err != nil {
		return nil, model.Report{}, err
	}
	values, f := append(d.start(counts, job), first...), newGridFit(ctx, job.Compute, d, newGrid(1, axisNodes), log)
	result, err := f.maximiseFromCoarse(job, values)
	if err != nil {
		return nil, model.Report{}, err
	}
	errors, full := f.standardErrors()
	copy(errors, d.known.errors)
	g := append(group(nil), values[d.size():]...)
	b, report := d.finish(job, log, counts, filtered{values[:d.size()], population{group: g}}, result, 0)
	if !full {
		report.Notes = append(report.Notes, "standard errors are approximate: they leave out how items depend on each other, apart from the scale")
	}
	return &gridModel{b, g, errors, u}, report, ctx.Err()
}

// finish returns the items and the report of a fit that had so many unknowns besides those of the items.
func (d *design) finish(job model.Job, log *datasets.Log, counts []tally, at filtered, result optim.Result, others int) (*bank, model.Report) {
	b := newBank(d.layout, at.items, d.itemSkills, job.Shape.Skills)
	report := model.LikelihoodReport(model.Likelihood{
		LogLikelihood: result.Objective, Parameters: d.unknowns() + others, Iterations: result.Iterations, Converged: result.Converged,
	}, len(log.Students))
	if skipped := job.Train.Len() - log.Len(); skipped > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("%d answers name no item and were not fitted", skipped))
	}
	if d.isKnown(0) {
		report.Notes = append(report.Notes, d.calibrationNote(counts, at.group))
	}
	if b.findReversed(log, counts); len(b.reversed) > 0 {
		report.Notes = append(report.Notes, b.reversedNote(log.Items))
	}
	b.reversed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.reversed, d.known.reversed))))
	extreme := 0
	for i := range d.count() {
		extreme += numeric.Bit(b.flags(i) != "" && b.flags(i) != model.Reversed)
	}
	if extreme > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("%d of %d items have parameters that the data does not pin down; params flags them", extreme, d.count()))
	}
	return b, report
}

// flags names what is wrong with an item.
func (b *bank) flags(i int) string {
	if _, is := slices.BinarySearch(b.reversed, int32(i)); is {
		return model.Reversed
	}
	return b.item(b.values, i).flags()
}

// flags names what is wrong with an estimate.
func (x item) flags() string {
	const steepest, furthest = 10, 15
	switch curve := x.curve(); {
	case len(x.loadings()) > 0 && curve.Discrimination < 2*slopes.Least:
		return "flat"
	case curve.Discrimination > steepest || math.Abs(x.intercept()) > furthest:
		return "extreme"
	}
	return ""
}

// gridModel is a fitted Unidimensional model, which follows a student on the grid.
type gridModel struct {
	*bank
	group   group
	errors  []float64 // [item, curveWidth]
	variant Unidimensional
}

func (m *gridModel) Predict(ctx context.Context, log *datasets.Log, on model.Compute) (*model.Predictions, error) {
	return online.Predict(ctx, log, on, m.Traits(), func() *gridStudent { return newGridStudent(m) })
}

func (m *gridModel) NewTracer() model.Tracer { return online.Tracer(newGridStudent(m)) }

func (m *gridModel) Store(t *model.Tensors) {
	m.store(t)
	m.group.store(t)
	model.Put(t, "irt.errors", m.errors, m.count(), curveWidth)
}

// Load implements model.Kind's function.
func (u Unidimensional) Load(_ model.Settings, shape model.Shape, t *model.Tensors) (model.Model, error) {
	loader := &online.Loader{Tensors: t}
	errors := loader.Floats("irt.errors", model.Range{Least: noError, Most: math.MaxFloat64}, shape.Items, curveWidth)
	g := loadGroup(loader, 1)
	b, err := loadBank(loader, newLayout(shape.Items, 1, nil), shape.Skills)
	return &gridModel{b, g, errors, u}, err
}

func (m *gridModel) Parameters() []model.Table {
	table := m.curveTable("discrimination_se", "difficulty_se", "guess_se", "slip_se")
	curve := table.Row
	table.Row = func(i int, values []float64) []float64 {
		values = curve(i, values)
		for _, e := range m.errors[i*curveWidth:][:curveWidth] {
			if e == noError {
				e = math.NaN()
			}
			values = append(values, e)
		}
		return values
	}
	if m.variant == Rasch {
		table = m.withLogits(table)
	}
	return []model.Table{table, m.group.table(1)}
}

// curveTable lists each item's curve. The caller appends the values of any further columns.
func (b *bank) curveTable(further ...string) model.Table {
	return model.Table{
		Scope: model.PerItem, Columns: slices.Concat(model.CurveNames[:], further), Rows: b.count(),
		Row:   func(i int, values []float64) []float64 { return b.item(b.values, i).curve().Append(values) },
		Flags: b.flags,
	}
}

// withLogits adds the difficulty on Rasch's own scale, where the discrimination is 1 and the spread of abilities is free.
func (b *bank) withLogits(table model.Table) model.Table {
	row := table.Row
	table.Columns = append(table.Columns, "difficulty_logit")
	table.Row = func(i int, values []float64) []float64 {
		return append(row(i, values), -b.item(b.values, i).intercept())
	}
	return table
}
