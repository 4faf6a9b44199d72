package online

import (
	"errors"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/state"
)

func TestRowsAreRestoredOrRefused(t *testing.T) {
	rows := Rows{Width: 2}
	copy(rows.Add(7), []float64{0.25, 0.5})
	copy(rows.Add(3), []float64{1, 0})
	saved, unit := rows.Append(nil), model.Range{Most: 1}
	restored, err := ReadRows(state.NewReader(saved), 2, 8, unit)
	if err != nil || !slices.Equal(restored.Find(7), []float64{0.25, 0.5}) || restored.Find(4) != nil {
		t.Errorf("got %v, %v", restored, err)
	}
	for name, c := range map[string]struct {
		saved   []byte
		ids     int
		allowed model.Range
		want    error
	}{
		"cut short":       {saved[:len(saved)-1], 8, unit, state.ErrLength},
		"unknown id":      {saved, 7, unit, state.ErrRange},
		"repeated id":     {slices.Concat(saved, saved), 8, unit, state.ErrRange},
		"too big a value": {saved, 8, model.Range{Most: 0.9}, state.ErrRange},
	} {
		if _, err := ReadRows(state.NewReader(c.saved), 2, c.ids, c.allowed); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
