package grid

import (
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// splitAll starts with a buffer of the given size, so that small sizes cut rows anywhere.
func splitAll(text string, delimiter byte, buffer int) (rows []Row, err error) {
	d := newDelimited(strings.NewReader(text), delimiter)
	d.buffer = make([]byte, buffer)
	for {
		row, err := d.next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		if row.Width() > 0 {
			rows = append(rows, row.Clone())
		}
	}
}

// agreesWithLibrary checks whatever encoding/csv takes to be well formed.
func agreesWithLibrary(t *testing.T, text string, buffer int) {
	got, err := splitAll(text, ',', buffer)
	if strings.Contains(strings.ReplaceAll(text, "\r\n", ""), "\r") {
		return // which ends a line here, and not there
	}
	library := csv.NewReader(strings.NewReader(text))
	library.FieldsPerRecord = -1
	var want []Row
	for {
		cells, failure := library.Read()
		if errors.Is(failure, io.EOF) {
			break
		} else if failure != nil {
			return
		}
		for i := range cells {
			cells[i] = tidyEdges(cells[i])
		}
		if line, _ := library.FieldPos(0); (Row{Cells: cells}).Width() > 0 {
			want = append(want, Row{Cells: cells, Line: line})
		}
	}
	sameCell := func(a, b string) bool { return strings.ReplaceAll(a, "\r\n", "\n") == b }
	if err != nil || !slices.EqualFunc(got, want, func(a, b Row) bool { return a.Line == b.Line && slices.EqualFunc(a.Cells, b.Cells, sameCell) }) {
		t.Fatalf("%q was split into %+v, %v; want %+v", text, got, err, want)
	}
}

func TestSplittingAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	cells := []string{"", "a", " é ", "a longer cell!", `"a,b"`, `"say ""hi"""`, "\"two\nlines\"", `""`, "'=1", "\xac\x8a"}
	for range 300 {
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(cells[random.IntN(len(cells))])
			text.WriteString([]string{",", ",", ",", "\n", "\r\n"}[random.IntN(5)])
		}
		agreesWithLibrary(t, text.String(), 1+random.IntN(200))
	}
}

func FuzzDelimited(f *testing.F) {
	f.Add("a,b,c,d,e,f\r\n\"c\"\"\",\"d\ne\"\n1\t\"2\t3\n", uint8(20))
	f.Fuzz(func(t *testing.T, text string, buffer uint8) {
		agreesWithLibrary(t, text, 1+int(buffer))
		for _, delimiter := range []byte{'\t', ' '} {
			whole, wholeErr := splitAll(text, delimiter, len(text)+1)
			cut, cutErr := splitAll(text, delimiter, 1+int(buffer))
			if (wholeErr == nil) != (cutErr == nil) || !slices.EqualFunc(whole, cut, func(a, b Row) bool { return slices.Equal(a.Cells, b.Cells) }) {
				t.Errorf("the buffer's size changed %+v, %v into %+v, %v", whole, wholeErr, cut, cutErr)
			}
		}
	})
}
