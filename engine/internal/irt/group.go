package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// group is the mean and the standard deviation of abilities, for each dimension in turn. It is nil
// for the standard normal of a first fit, whose students define the scale.
type group []float64

// The limits of a group. Within them no odds on the grid overflow.
var groupLimits = [2]model.Range{{Least: -10, Most: 10}, {Least: 0.05, Most: 4}}

func (g group) of(axis int) (mean, spread float64) {
	if 2*axis >= len(g) {
		return 0, 1
	}
	return g[2*axis], g[2*axis+1]
}

// widened returns a copy with an entry for each of so many dimensions.
func (g group) widened(dims int) (wide group) {
	for axis := range dims {
		mean, spread := g.of(axis)
		wide = append(wide, mean, spread)
	}
	return wide
}

func (g group) project() {
	for j := range g {
		g[j] = groupLimits[j%2].Clamp(g[j])
	}
}

// groupTensor is there only if the model was continued.
const groupTensor = "irt.group"

func (g group) store(t *model.Tensors) {
	if g != nil {
		model.Put(t, groupTensor, g, len(g)/2, 2)
	}
}

func loadGroup(loader *online.Loader, dims int) group {
	if _, present := loader.Tensors.ByName[groupTensor]; !present {
		return nil
	}
	g := group(loader.Floats(groupTensor, groupLimits[0], dims, 2))
	g.project()
	return g
}

func (g group) table(dims int) model.Table {
	return model.Table{
		Scope: model.PerModel, Columns: []string{"mean", "spread"}, Rows: dims,
		Row: func(axis int, values []float64) []float64 {
			mean, spread := g.of(axis)
			return append(values, mean, spread)
		},
	}
}

// madeUpStudents is the weak prior on a new group: so many students of the old one join it. It keeps a few students from making the spread 0.
func (d *design) madeUpStudents() float64 { return 3 * float64(numeric.Bit(d.priors)) }

// groupPrior returns the log prior of one dimension of a group, and its derivatives by the mean and the spread.
func (d *design) groupPrior(g group, axis int) (value, byMean, bySpread float64) {
	mean, spread := g.of(axis)
	oldMean, oldSpread := d.known.group.of(axis)
	n, squares := d.madeUpStudents(), (oldSpread*oldSpread+(oldMean-mean)*(oldMean-mean))/(spread*spread)
	return -n * (math.Log(spread) + squares/2), n * (oldMean - mean) / (spread * spread), n * (squares - 1) / spread
}

// placeGrid moves the nodes to where a group is. Their weights stay.
func (f *gridFit) placeGrid(g group) {
	for axis := range len(g) / 2 {
		mean, spread := g.of(axis)
		floats.AddConst(mean, floats.ScaleTo(f.abilities[axis], spread, f.standard[axis]))
	}
}

// updateGroup is the M-step of a group: the moments of all students' posteriors. It returns the log prior of the old values.
func (f *gridFit) updateGroup(g group) (logPrior float64) {
	if len(g) == 0 {
		return 0
	}
	students, allForms := make([]float64, f.nodes()), make([]int32, f.items.count())
	for form := range allForms {
		allForms[form] = int32(form)
	}
	f.asked.sum(allForms, students)
	for _, axis := range f.linked {
		value, _, _ := f.groupPrior(g, axis)
		oldMean, oldSpread := f.known.group.of(axis)
		count := floats.Sum(students) + f.madeUpStudents()
		mean := (floats.Dot(students, f.abilities[axis]) + f.madeUpStudents()*oldMean) / count
		squares := f.madeUpStudents() * (oldSpread*oldSpread + (oldMean-mean)*(oldMean-mean))
		for node, ability := range f.abilities[axis] {
			squares += students[node] * (ability - mean) * (ability - mean)
		}
		g[2*axis], g[2*axis+1], logPrior = mean, math.Sqrt(squares/count), logPrior+value
	}
	g.project()
	return logPrior
}
