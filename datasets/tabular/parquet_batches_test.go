package tabular

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestParquetKeepsTheRowsOfManyBatches(t *testing.T) {
	const rows = 3*parquetBatch + 5
	var stored bytes.Buffer
	table := newParquet(&stored, Column{"id", Text}, Column{"n", Int}, Column{"x", Float})
	for n := range rows {
		table.Text(strconv.Itoa(n % 100))
		table.Int(n)
		table.Float([]float64{float64(n), math.NaN()}[n%2])
		if err := table.EndRow(); err != nil {
			t.Fatal(err)
		}
	}
	if err := table.Close(); err != nil {
		t.Fatal(err)
	}
	type row struct {
		ID string   `parquet:"id"`
		N  int      `parquet:"n"`
		X  *float64 `parquet:"x,optional"`
	}
	read, err := parquet.Read[row](bytes.NewReader(stored.Bytes()), int64(stored.Len()))
	if err != nil || len(read) != rows {
		t.Fatalf("read %d of %d rows: %v", len(read), rows, err)
	}
	for n, r := range read {
		if r.ID != strconv.Itoa(n%100) || r.N != n || (r.X == nil) != (n%2 == 1) || r.X != nil && *r.X != float64(n) {
			t.Fatalf("row %d is %+v", n, r)
		}
	}
}

func TestParquetWritesLongTextsAsItGoes(t *testing.T) {
	const length, rows = 100_000, parquetRowGroupText/100_000 + 50
	var stored bytes.Buffer
	table := newParquet(&stored, Column{"state", UniqueText})
	text := func(n int) string { return strings.Repeat(string(rune('a'+n%26)), length+n) }
	for n := range rows {
		table.Text(text(n))
		if err := table.EndRow(); err != nil {
			t.Fatal(err)
		}
	}
	if stored.Len() < length {
		t.Error("the writer still holds all rows")
	}
	if err := table.Close(); err != nil {
		t.Fatal(err)
	}
	type row struct {
		State string `parquet:"state"`
	}
	read, err := parquet.Read[row](bytes.NewReader(stored.Bytes()), int64(stored.Len()))
	if err != nil || len(read) != rows {
		t.Fatalf("read %d of %d rows: %v", len(read), rows, err)
	}
	for n, r := range read {
		if r.State != text(n) {
			t.Fatalf("row %d differs", n)
		}
	}
}
