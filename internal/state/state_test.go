package state

import (
	"errors"
	"math"
	"slices"
	"testing"
)

func TestAStateIsRestoredOrRefused(t *testing.T) {
	counts := map[int32]int16{-1: 4, 6: 2}
	encode := func(x float64, counts map[int32]int16) []byte {
		var m Map[int16]
		for id, count := range counts {
			m.Set(id, count)
		}
		return m.Append(AppendBytes(AppendFloats(nil, []float64{x}), []byte("ab")))
	}
	good := encode(0.5, counts)
	twice := slices.Clone(good)
	copy(twice[len(twice)-6:], twice[len(twice)-12:len(twice)-6])
	for name, c := range map[string]struct {
		state []byte
		want  error
	}{
		"whole":           {good, nil},
		"cut short":       {good[:len(good)-1], ErrLength},
		"a byte more":     {append(slices.Clone(good), 0), ErrLength},
		"a huge count":    {Append(AppendFloats(nil, []float64{0}), uint32(math.MaxUint32)), ErrLength},
		"not a number":    {encode(math.NaN(), counts), ErrRange},
		"an unknown id":   {encode(0.5, map[int32]int16{7: 1}), ErrRange},
		"an id twice":     {twice, ErrRange},
		"an unsound part": {encode(0.5, map[int32]int16{1: -1}), ErrRange},
	} {
		r, x, got := NewReader(c.state), make([]float64, 1), Map[int16]{}
		r.Floats(x, 0, 1)
		text := r.Bytes()
		got.Read(r, -1, 7, func(count int16) bool { return count >= 0 })
		if err := r.End(); !errors.Is(err, c.want) || err == nil && (x[0] != 0.5 || string(text) != "ab" || got.Get(-1) != 4 || got.Get(6) != 2) {
			t.Errorf("%s: got %v, %q, %v and the error %v", name, x, text, got, err)
		}
	}
}

func TestARecordHasTheBytesOfAppend(t *testing.T) {
	type record struct {
		Set    bool
		Values [2]float64
	}
	want := record{true, [2]float64{0.5, -3}}
	good := AppendRecord(nil, &want)
	if !slices.Equal(good, Append(nil, want)) {
		t.Errorf("got %v", good)
	}
	for wantErr, saved := range map[error][]byte{nil: good, ErrLength: good[:len(good)-1], ErrRange: append([]byte{2}, good[1:]...)} {
		var got record
		r := NewReader(saved)
		if ReadRecord(r, &got); !errors.Is(r.End(), wantErr) || wantErr == nil && got != want {
			t.Errorf("got %v and %v, want %v", got, r.End(), wantErr)
		}
	}
}
