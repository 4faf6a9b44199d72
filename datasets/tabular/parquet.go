package tabular

import (
	"cmp"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

const (
	parquetBatch    = 1 << 12 // rows handed to the library at once
	parquetRowGroup = 1 << 20 // rows that it holds before it writes them

	// Either is cut short at so many bytes of text. A saved state can take 100 kB.
	parquetBatchText, parquetRowGroupText = 1 << 20, 32 << 20
)

type parquetWriter struct {
	out          *parquet.GenericWriter[any]
	columns      [][]parquet.Value
	handed       [][]parquet.Value // the batch before, which another goroutine is encoding
	encoding     errgroup.Group
	next         int    // the column of the next cell
	batch, group extent // so far
	err          error
}

// extent is the size of some rows.
type extent struct {
	rows, text int
}

// newParquet starts a Parquet table, compressed with Snappy. A number or time that is NaN becomes null.
func newParquet(w io.Writer, columns ...Column) Writer {
	schema := parquet.NewSchema("table", groupOf(columns))
	return &parquetWriter{
		out:     parquet.NewGenericWriter[any](w, schema, parquet.Compression(&parquet.Snappy)),
		columns: make([][]parquet.Value, len(columns)),
		handed:  make([][]parquet.Value, len(columns)),
	}
}

// orderedGroup keeps the order of its columns, which a parquet.Group would sort by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func groupOf(columns []Column) orderedGroup {
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
		switch column.Type {
		case UniqueText:
			node = parquet.Encoded(parquet.String(), &parquet.Plain)
		case Int:
			node = parquet.Int(64)
		case Float:
			node = parquet.Optional(parquet.Leaf(parquet.DoubleType))
		case Time:
			node = parquet.Optional(parquet.Timestamp(parquet.Microsecond))
		}
		group.Group[column.Name] = node
		group.fields = slices.Concat(group.fields, parquet.Group{column.Name: node}.Fields())
	}
	return group
}

func (p *parquetWriter) Text(s string) {
	p.batch.text += len(s)
	p.add(parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(s), len(s))))
}
func (p *parquetWriter) Copy(s string)     { p.Text(s) }
func (p *parquetWriter) Int(n int)         { p.add(parquet.Int64Value(int64(n))) }
func (p *parquetWriter) Float(x float64)   { p.addUnlessNaN(x, parquet.DoubleValue(x)) }
func (p *parquetWriter) Float32(x float32) { p.Float(float64(x)) }

func (p *parquetWriter) Time(seconds float64) {
	p.addUnlessNaN(seconds, parquet.Int64Value(microseconds(seconds)))
}

func (p *parquetWriter) addUnlessNaN(x float64, value parquet.Value) {
	if math.IsNaN(x) {
		p.add(parquet.NullValue())
	} else {
		p.add(value.Level(0, 1, p.next))
	}
}

// add leaves the levels at 0, as a required value and a null have them. Setting them took a quarter of the time.
func (p *parquetWriter) add(value parquet.Value) {
	p.columns[p.next] = append(p.columns[p.next], value)
	p.next++
}

func (p *parquetWriter) EndRow() error {
	p.next = 0
	if p.batch.rows++; p.batch.rows < parquetBatch && p.batch.text < parquetBatchText {
		return p.err
	}
	p.flush()
	p.batch, p.group = extent{}, extent{p.group.rows + p.batch.rows, p.group.text + p.batch.text}
	if (p.group.rows >= parquetRowGroup || p.group.text >= parquetRowGroupText) && p.wait() == nil {
		p.group, p.err = extent{}, p.out.Flush()
	}
	return p.err
}

// flush encodes a batch in memory while the next is filled. Only the caller's goroutine writes to the file.
func (p *parquetWriter) flush() {
	_ = p.wait() // the error sticks
	p.columns, p.handed = p.handed, p.columns
	for i := range p.columns {
		p.columns[i] = p.columns[i][:0]
	}
	if p.err == nil {
		p.encoding.Go(p.encode)
	}
}

func (p *parquetWriter) encode() error {
	for i, column := range p.out.ColumnWriters() {
		if len(p.handed[i]) > 0 {
			if _, err := column.WriteRowValues(p.handed[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parquetWriter) wait() error {
	p.err = cmp.Or(p.err, p.encoding.Wait())
	return p.err
}

func (p *parquetWriter) Close() error {
	if p.flush(); p.wait() != nil {
		return p.err
	}
	return p.out.Close()
}
