package state

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// padded has gaps between its fields, and every kind of field.
type padded struct {
	Right bool
	Time  float64
	Inner struct {
		Small int16
		Pair  [2]float32
	}
	Last bool
}

func TestAMapHasTheRecordsAndTheBytesOfAPlainOne(t *testing.T) {
	random, plain := rand.New(rand.NewPCG(1, 2)), map[int32]padded{}
	var m Map[padded]
	for step := range 500 {
		id, value := random.Int32N(60)-1, padded{Right: step%2 == 0, Time: random.Float64(), Last: step%3 == 0}
		value.Inner.Small, value.Inner.Pair[1] = int16(-step), random.Float32()
		original := Map[padded]{m.restored, m.layout, table[padded]{slices.Clone(m.changed.entries), slices.Clone(m.changed.slots)}}
		if m.Set(id, value); step%5 == 0 {
			m.Undo(id, &original)
		} else {
			plain[id] = value
		}
		ids := slices.Sorted(maps.Keys(plain))
		want := Append(nil, uint32(len(ids)))
		for _, id := range ids {
			want = Append(Append(want, id), plain[id])
		}
		saved := m.Append(nil)
		if !bytes.Equal(saved, want) || !slices.Equal(m.IDs(), ids) {
			t.Fatalf("step %d: got %x, want %x", step, saved, want)
		}
		if step%7 == 0 {
			r := NewReader(saved)
			if m.Read(r, -1, 59, func(padded) bool { return true }); r.End() != nil {
				t.Fatal(r.End())
			}
			clear(saved) // the caller's to use again
		}
		for id := int32(-2); id < 61; id++ {
			want, has := plain[id]
			if got, found := m.Find(id); got != want || found != has {
				t.Fatalf("step %d: %d has %v, want %v", step, id, got, want)
			}
		}
	}
}
