package irt

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

// DefaultsMIRT declares the settings that FitMIRT reads.
func DefaultsMIRT(s *model.Settings) {
	Defaults(s)
	s.Declare(model.MIRTOptions...)
	s.Stop.Tolerance = 1e-2
}

// mostSkills bounds a confirmatory model: an answer costs the square of the dimensions.
const mostSkills = 256

// FitMIRT fits compensatory multidimensional IRT by the filter. Where a grid is
// affordable, EM goes on from there to the exact maximum.
func FitMIRT(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
	// Abilities are fixed, so the chances of the answers one by one multiply to the model's likelihood, as on the grid, with or without
	// bundles. Predictions from earlier bundles alone would say nothing of the loadings where a whole test is one bundle.
	settings, log := job.Settings.MIRT, new(*online.WithItems(job.Train))
	log.Bundled = nil
	d, at := newDesign(job, newLayout(job.Shape.Items, settings.Dims, nil), settings.Asymptotes), &filtered{}
	d.signed = !settings.Confirmatory && settings.Dims > 1
	if settings.Confirmatory {
		if job.Shape.Skills > mostSkills {
			return nil, model.Report{}, &model.SettingError{Name: "confirmatory", Problem: fmt.Sprintf(
				"takes at most %d skills, and this data has %d: leave it out, and choose the dims of an exploratory model", mostSkills, job.Shape.Skills)}
		}
		chosen := slices.Concat(d.known.chosen, d.itemSkills[d.known.count():])
		d.layout, at.links = newLayout(job.Shape.Items, job.Shape.Skills, chosen), slices.Repeat([]float64{usualLink}, job.Shape.Skills)
		copy(at.links, d.known.links)
	}
	counts := tallies(log, d.count())
	first, err := d.link(counts)
	if err != nil {
		return nil, model.Report{}, err
	}
	at.items, at.group = d.start(counts, job), first
	result, err := fitFilter(ctx, job, d, log, counts, at)
	g := d.finestGrid(log)
	if err == nil && g != nil {
		// Near the top EM crawls, so its gains say less about what is left than those of L-BFGS.
		job.Settings.Stop = &model.Stopping{Iterations: job.Settings.Stop.Iterations, Tolerance: job.Settings.Stop.Tolerance / 100}
		values := slices.Concat(at.items, at.group)
		result, err = newGridFit(ctx, job.Compute, d, g, log).maximise(job, values)
		copy(at.group, values[copy(at.items, values):])
	}
	if err != nil {
		return nil, model.Report{}, err
	}
	if d.signed && !d.isKnown(0) {
		rotate(mat.NewDense(d.count(), d.dims()+afterLoadings, at.items).Slice(0, d.count(), 0, d.dims()).(*mat.Dense))
	}
	b, report := d.finish(job, log, counts, *at, result, linkUnknowns(len(at.links))-linkUnknowns(len(d.known.links)))
	if g == nil {
		report.Notes = append(report.Notes, "the log-likelihood is that of the filter's predictions, which is near the exact one but not equal to it")
	}
	return &filterModel{bank: b, population: at.population}, report, nil
}

// linkUnknowns counts the correlations that so many links can tell apart.
func linkUnknowns(links int) int { return min(links, links*(links-1)/2) }

// finestGrid returns a grid on which an iteration of EM takes about a tenth of a second
// at most, or nil. Steep items can gain likelihood by lining up with a coarse one.
func (d *design) finestGrid(log *datasets.Log) *grid {
	const budget, perStudent, perItem = 2e8, 15, 60 // the costs at one node, relative to an answer's
	nodesPerAxis := [][]int{1: {axisNodes}, 2: {61, 41, 31}, 3: {31, 25, 19}}
	if d.chosen != nil || d.dims() >= len(nodesPerAxis) {
		return nil
	}
	for _, n := range nodesPerAxis[d.dims()] {
		if g := newGrid(d.dims(), n); g.nodes()*(log.Len()+perStudent*len(log.Students)+perItem*d.count()) <= budget {
			return g
		}
	}
	return nil
}

// rotate turns loadings to their principal axes, the strongest first, each with a positive sum.
func rotate(loadings *mat.Dense) {
	items, dims := loadings.Dims()
	var products mat.SymDense
	var eigen mat.EigenSym
	products.SymOuterK(1, loadings.T())
	if !eigen.Factorize(&products, true) {
		return // any rotation fits as well
	}
	var vectors, turned mat.Dense
	eigen.VectorsTo(&vectors)
	turned.Mul(loadings, &vectors)
	column := make([]float64, items)
	for axis := range dims {
		if floats.Sum(mat.Col(column, dims-1-axis, &turned)) < 0 {
			floats.Scale(-1, column)
		}
		loadings.SetCol(axis, column)
	}
}

// LoadMIRT reads a model of FitMIRT.
func LoadMIRT(settings model.Settings, shape model.Shape, t *model.Tensors) (model.Model, error) {
	m, loader, dims := &filterModel{}, &online.Loader{Tensors: t}, settings.MIRT.Dims
	var chosen [][]int32
	if settings.MIRT.Confirmatory {
		dims, chosen = shape.Skills, loader.Lists("irt.item_dimensions", shape.Items, min(shape.Skills, mostSkills))
		m.links = loader.Floats("irt.links", links, dims)
	}
	if m.group = loadGroup(loader, dims); loader.Err != nil {
		return nil, loader.Err
	}
	var err error
	m.bank, err = loadBank(loader, newLayout(shape.Items, dims, chosen), shape.Skills)
	return m, err
}
