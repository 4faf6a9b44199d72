package irt

import (
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Fixed-parameter calibration continues a model. Its items keep their parameters, and so hold the scale. The new items are
// fitted together with the mean and spread of the students at hand, by the same marginal likelihood as in a first fit.

// known is what a fit takes over. Its items come first.
type known struct {
	*bank
	population
	errors []float64 // by item, as in gridModel
}

func knownFrom(start *model.Start) known {
	if start == nil {
		return known{bank: &bank{layout: newLayout(0, 0, nil)}}
	}
	if m, is := start.Model.(*gridModel); is {
		return known{m.bank, population{group: m.group}, m.errors}
	}
	m := start.Model.(*filterModel)
	return known{bank: m.bank, population: m.population}
}

func (d *design) isKnown(i int) bool { return i < d.known.count() }

// fitsSlope reports whether there is one slope for all items, which no known item has settled.
func (d *design) fitsSlope() bool { return d.oneSlope && !d.isKnown(0) }

// link finds the dimensions in which the students answered a known item, and returns the first values of their group.
// In any other dimension nothing tells the group from the items, and it stays as it was.
func (d *design) link(counts []tally) (group, error) {
	if !d.isKnown(0) {
		return nil, nil
	}
	for i, t := range counts[:d.known.count()] {
		for _, axis := range d.axes(i) {
			if t.all > 0 && !slices.Contains(d.linked, int(axis)) {
				d.linked = append(d.linked, int(axis))
			}
		}
	}
	if d.linked == nil {
		return nil, online.ErrNoCommonItem
	}
	return d.known.group.widened(d.dims()), nil
}

// groupShift returns how much harder the known items are on their scale than their shares of right answers suggest.
func (d *design) groupShift(counts []tally) float64 {
	var sum, answers float64
	for i, t := range counts[:d.known.count()] {
		sum, answers = sum+t.all*(d.known.item(d.known.values, i).intercept()-logitOf(t.shareNear(0.5, 2))), answers+t.all
	}
	return sum / max(answers, 1)
}

func (d *design) calibrationNote(counts []tally, g group) string {
	anchors := 0
	for _, t := range counts[:d.known.count()] {
		anchors += numeric.Bit(t.all > 0)
	}
	note := fmt.Sprintf("%d known items keep their parameters; the %d that this data has put %d new ones on their scale",
		d.known.count(), anchors, d.count()-d.known.count())
	if mean, spread := g.of(0); d.dims() == 1 {
		note += fmt.Sprintf(", where these students have a mean of %.3f and a spread of %.3f", mean, spread)
	}
	return note
}
