package online

import (
	"iter"
	"maps"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

// Rows is a student's numbers for only those items or skills that the student has met.
type Rows struct {
	Width  int
	place  map[int32]int
	values []float64
}

// Find returns the row of an id, or nil.
func (r *Rows) Find(id int32) []float64 {
	if at, found := r.place[id]; found {
		return r.values[at : at+r.Width]
	}
	return nil
}

// Add returns a row of zeros for an id that has none. Rows found earlier are no longer valid.
func (r *Rows) Add(id int32) []float64 {
	if r.place == nil {
		r.place = map[int32]int{}
	}
	at := len(r.values)
	r.place[id], r.values = at, append(r.values, make([]float64, r.Width)...)
	return r.values[at:]
}

// IDs yields the ids that have rows, in no fixed order.
func (r *Rows) IDs() iter.Seq[int32] { return maps.Keys(r.place) }

// Reset removes every row.
func (r *Rows) Reset() {
	const cheapToClear = 256 // clearing costs as much as the map ever held
	if len(r.place) > cheapToClear {
		r.place = nil
	}
	clear(r.place)
	r.values = r.values[:0]
}

// Restore makes some rows those of the original again. Every row that was added since must be restored before the next Add.
func (r *Rows) Restore(original *Rows, ids ...int32) {
	for _, id := range ids {
		if row := original.Find(id); row != nil {
			copy(r.Find(id), row)
		} else {
			delete(r.place, id)
		}
	}
	r.values = r.values[:len(original.values)]
}

// Append encodes the rows in the order of their ids.
func (r *Rows) Append(saved []byte) []byte {
	for _, id := range slices.Sorted(r.IDs()) {
		saved = state.AppendFloats(state.Append(saved, id), r.Find(id))
	}
	return saved
}

// ReadRows is the inverse of Append, for ids below a limit. It reads to the end of the state.
func ReadRows(r *state.Reader, width, ids int, allowed model.Range) (Rows, error) {
	rows := Rows{Width: width}
	for id := int32(-1); r.More(); {
		id = r.ID(id+1, int32(ids))
		r.Floats(rows.Add(id), allowed.Least, allowed.Most)
	}
	return rows, r.End()
}
