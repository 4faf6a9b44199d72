package side

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// The tensors of an encoder. A model without side columns and item facts has none of them.
const (
	columnsTensor    = "side.columns" // a description, in JSON
	directionsTensor = "side.facts.directions"
	itemsTensor      = "side.facts.items"
	valuesTensor     = "side.facts.values"
)

type description struct {
	Before []*column `json:"before,omitempty"`
	After  []*column `json:"after,omitempty"`
	Facts  []*column `json:"facts,omitempty"`
}

// Store adds the encoder to a model file.
func (e *Encoder) Store(t *model.Tensors) {
	if len(e.before)+len(e.after)+e.facts.width == 0 {
		return
	}
	text, _ := json.Marshal(description{e.before, e.after, e.facts.columns}) // all its numbers are finite
	model.Put(t, columnsTensor, text)
	if f := e.facts; f.width > 0 {
		model.PutIDs(t, itemsTensor, f.items)
		model.Put(t, valuesTensor, f.values, f.items.Len(), f.width)
		if f.directions != nil {
			model.Put(t, directionsTensor, slices.Concat(f.directions...), f.width, f.fullWidth())
		}
	}
}

// Load is the inverse of Store.
func Load(t *model.Tensors) (*Encoder, error) {
	if _, has := t.ByName[columnsTensor]; !has {
		return &Encoder{}, nil
	}
	text, err := model.Get[byte](t, columnsTensor, model.AnyLength)
	if err != nil {
		return nil, err
	}
	var d description
	if err := json.Unmarshal(text, &d); err != nil {
		return nil, fmt.Errorf("tensor %q: %w", columnsTensor, err)
	}
	if !prepare(d.Before, datasets.Before) || !prepare(d.After, datasets.After) || !prepare(d.Facts, datasets.Before) ||
		widthOf(d.Before)+widthOf(d.After) > mostNumbers {
		return nil, fmt.Errorf("tensor %q does not describe side columns", columnsTensor)
	}
	e := &Encoder{d.Before, d.After, facts{columns: d.Facts}}
	if len(d.Facts) > 0 {
		err = e.facts.load(t)
	}
	return e, err
}

// prepare makes decoded columns ready for use, and reports whether all are sound.
func prepare(columns []*column, known datasets.Known) bool {
	for _, c := range columns {
		if c == nil || c.Known != known || len(c.Scores) != len(c.Knots) || !slices.IsSorted(c.Knots) ||
			c.Common < 0 || c.Common > len(c.Categories) || c.Effects != nil && len(c.Effects) != len(c.Categories) ||
			len(c.Means) != c.valueWidth() || !allBounded(slices.Concat(c.Scores, c.Effects, c.Means)) {
			return false
		}
		if c.index(); c.ids.Len() != len(c.Categories) {
			return false
		}
	}
	return true
}

func allBounded(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return bounded(float64(x)) != x })
}

var errFacts = errors.New("the item facts hold a value out of range")

func (f *facts) load(t *model.Tensors) (err error) {
	if f.width = min(f.fullWidth(), widestFacts); f.width < f.fullWidth() {
		directions, err := model.Get[float64](t, directionsTensor, f.width, f.fullWidth())
		if err != nil {
			return err
		}
		if slices.Max(directions) > 1e30 || slices.Min(directions) < -1e30 { // their sums could overflow
			return errFacts
		}
		f.directions = slices.Collect(slices.Chunk(directions, f.fullWidth()))
	}
	if f.items, err = model.GetIDs(t, itemsTensor); err != nil {
		return err
	}
	if f.values, err = model.Get[float32](t, valuesTensor, f.items.Len(), f.width); err == nil && !allBounded(f.values) {
		return errFacts
	}
	return err
}
