package grid

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// parquetRows gives the column names, then each row with its values written as text.
type parquetRows struct {
	input   *input
	reader  *parquet.GenericReader[any]
	header  []string
	writers []valueWriter
	batch   []parquet.Row
	pending []parquet.Row
	text    []byte
	row     Row
}

type valueWriter func([]byte, parquet.Value) []byte

// survive turns the library's panics on a damaged file into errors.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

func (f *File) openParquet(in *input, stored io.ReaderAt, size int64) (err error) {
	defer survive(&err)
	file, err := parquet.OpenFile(stored, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return errors.New("the Parquet file is damaged or cut short: " + err.Error())
	}
	if file.NumRows() > math.MaxInt32 {
		return fmt.Errorf("it has more rows than the limit of %d", math.MaxInt32)
	}
	p := &parquetRows{input: in, reader: parquet.NewGenericReader[any](file), batch: make([]parquet.Row, min(file.NumRows()+1, 256))}
	f.Format, f.unit, f.rows, f.byName = "Parquet", "row", p, true
	f.closers = append(f.closers, func() { _ = p.reader.Close() }) // only read
	if isNested(file.Schema(), in.Names) {
		return f.openRecords(p.records(file.Schema()), in.Names)
	}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 {
			path = path[:1] // the rest is the wrapping of a list
		}
		p.header, p.writers = append(p.header, trim(strings.Join(path, "."))), append(p.writers, writerFor(leaf.Node))
	}
	return nil
}

func (p *parquetRows) next() (_ *Row, err error) {
	defer survive(&err)
	if p.row.Cells == nil {
		p.row.Cells = make([]string, len(p.header))
		return &Row{Cells: p.header}, nil
	}
	stored, err := p.nextStored()
	if err != nil {
		return nil, p.at(err)
	}
	p.text, p.row.literal = p.text[:0], p.row.literal[:0]
	for column, values := range stored.Range {
		start := len(p.text)
		for i, value := range values {
			if i > 0 {
				p.text = append(p.text, ListSeparator...)
			}
			if !value.IsNull() {
				p.text = p.writers[column](p.text, value)
			}
		}
		p.row.Cells[column] = trim(View(p.text[start:]))
		p.row.keepAsText(column, p.row.Cells[column])
	}
	return &p.row, nil
}

func (p *parquetRows) at(err error) error {
	if errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("row %d: %w", p.row.Line+1, err)
}

func (p *parquetRows) nextStored() (stored parquet.Row, err error) {
	if len(p.pending) == 0 {
		if err := p.readBatch(); err != nil {
			return nil, err
		}
	}
	stored, p.pending = p.pending[0], p.pending[1:]
	p.row.Line++
	return stored, nil
}

func (p *parquetRows) readBatch() (err error) {
	defer survive(&err)
	n, err := p.reader.ReadRows(p.batch)
	p.pending = p.batch[:n]
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return errors.New("the Parquet file is damaged: " + err.Error())
	case n == 0 && int64(p.row.Line) < p.reader.NumRows():
		return errors.New("the Parquet file is cut short")
	case n == 0:
		return io.EOF
	case p.input.Progress != nil:
		p.input.Progress(float64(p.row.Line) / float64(p.reader.NumRows()))
	}
	return p.input.ctx.Err()
}

func writerFor(node parquet.Node) valueWriter {
	switch meaning := meaningOf(node).(type) {
	case *format.TimestampType:
		instant := func(n int64) time.Time { return time.Unix(0, n) }
		switch meaning.Unit.Value.(type) {
		case *format.MilliSeconds:
			instant = time.UnixMilli
		case *format.MicroSeconds:
			instant = time.UnixMicro
		}
		return func(b []byte, v parquet.Value) []byte { return appendTime(b, instant(v.Int64())) }
	case *format.DateType:
		return func(b []byte, v parquet.Value) []byte {
			return time.Unix(int64(v.Int32())*day, 0).UTC().AppendFormat(b, time.DateOnly)
		}
	case *format.TimeType:
		unit := meaning.Unit.Value.Duration()
		return func(b []byte, v parquet.Value) []byte {
			return time.Unix(0, v.Int64()*int64(unit)).UTC().AppendFormat(b, "15:04:05.999999999")
		}
	case *format.DecimalType:
		return func(b []byte, v parquet.Value) []byte { return appendDecimal(b, v, meaning.Scale) }
	case *format.Float16Type:
		return func(b []byte, v parquet.Value) []byte {
			return appendFloat(b, half(binary.LittleEndian.Uint16(v.ByteArray())), 32)
		}
	case *format.UUIDType:
		return func(b []byte, v parquet.Value) []byte { return fmt.Appendf(b, "%x", v.ByteArray()) }
	case *format.IntType:
		if !meaning.IsSigned && meaning.BitWidth == 32 {
			return func(b []byte, v parquet.Value) []byte { return strconv.AppendUint(b, uint64(v.Uint32()), 10) }
		} else if !meaning.IsSigned {
			return func(b []byte, v parquet.Value) []byte { return strconv.AppendUint(b, v.Uint64(), 10) }
		}
	}
	return appendPlain
}

const day = 24 * 60 * 60

func appendTime(b []byte, t time.Time) []byte { return t.UTC().AppendFormat(b, time.RFC3339Nano) }

func appendPlain(b []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(b, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(b, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(b, v.Int64(), 10)
	case parquet.Float:
		return appendFloat(b, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(b, v.Double(), 64)
	case parquet.Int96: // Spark's timestamp: nanoseconds of a Julian day
		const julian1970 = 2440588
		parts := v.Int96()
		return appendTime(b, time.Unix((int64(parts[2])-julian1970)*day, int64(parts[1])<<32|int64(parts[0])))
	}
	return append(b, v.ByteArray()...)
}

// appendFloat writes whole numbers without a point, since pandas stores ids with gaps as floats.
func appendFloat(b []byte, x float64, bits int) []byte {
	if math.IsNaN(x) {
		return b
	}
	return strconv.AppendFloat(b, x, 'f', -1, bits)
}

// half returns the value of a 16-bit float, and NaN for an infinite one.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN()
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

func appendDecimal(b []byte, v parquet.Value, scale int32) []byte {
	digits := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		digits.SetString(string(appendPlain(nil, v)), 10)
	} else if bytes := v.ByteArray(); digits.SetBytes(bytes).BitLen() == 8*len(bytes) && len(bytes) > 0 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes)))) // two's complement
	}
	return append(b, cell.Decimal(fmt.Sprintf("%de%d", digits, -scale))...)
}
