package grid

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

func TestTheOnePassAgreesWithTheGeneralWay(t *testing.T) {
	const usual = `{"a": "x y", "b":-1.5e3,"c":[1, "z", null],"d":null, "e":70, "a longer key":"and a longer téxt", "f":[], "g":true}`
	given, file := false, &File{}
	if err := file.openRecords(func() (string, int, error) {
		if given {
			return "", 0, io.EOF
		}
		given = true
		return usual, 1, nil
	}, nil); err != nil {
		t.Fatal(err)
	}
	r, random, taken := file.rows.(*records), rand.New(rand.NewPCG(1, 1)), 0
	for range 20_000 {
		const marks = "{}[]\",: \t\\0ae."
		text := []byte(usual)
		for range random.IntN(3) {
			at := random.IntN(len(text))
			text = slices.Replace(text, at, at+random.IntN(2), []byte{marks[random.IntN(len(marks))]}[:random.IntN(2)]...)
		}
		if clear(r.row.Cells); !r.fillFlat(string(text)) {
			continue
		}
		taken++
		got := slices.Clone(r.row.Cells)
		clear(r.row.Cells)
		if r.fill(r.shape.root, gjson.ParseBytes(text), false, nil); !json.Valid(text) || !slices.Equal(got, r.row.Cells) {
			t.Fatalf("%s was read as %q, not %q", text, got, r.row.Cells)
		}
	}
	if taken < 5000 {
		t.Errorf("only %d records took the one pass", taken)
	}
}
