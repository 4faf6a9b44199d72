package tabular

import (
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// csvWriter formats cells straight into one buffer, where encoding/csv would want a string for each.
type csvWriter struct {
	out  io.Writer
	text []byte // every cell is followed by a comma, which EndRow turns into the line end
	err  error
}

const csvBuffer = 1 << 16

// NewCSV starts a CSV table: UTF-8, without a byte-order mark, with text guarded.
func NewCSV(w io.Writer, columns ...Column) Writer {
	c := &csvWriter{out: w}
	for _, column := range columns {
		c.Text(column.Name)
	}
	_ = c.EndRow() // a write error sticks
	return c
}

// needsQuotes has the other usual separators too, so that no reader splits a cell at them.
var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true, '\t': true, ';': true}

func (c *csvWriter) Text(s string) { c.quote(Guard(s)) }

func (c *csvWriter) Copy(s string) {
	if _, isNumber := cell.Number(s); !isNumber {
		s = Guard(s)
	}
	c.quote(s)
}

// quote quotes text like NA too, which would otherwise be read as a missing value.
func (c *csvWriter) quote(s string) {
	quoted := cell.NoValue(s)
	for i := 0; i < len(s) && !quoted; i++ {
		quoted = needsQuotes[s[i]]
	}
	if quoted {
		c.text = append(append(append(c.text, '"'), strings.ReplaceAll(s, `"`, `""`)...), '"', ',')
		return
	}
	c.text = append(append(c.text, s...), ',')
}

func (c *csvWriter) Int(n int)         { c.text = append(strconv.AppendInt(c.text, int64(n), 10), ',') }
func (c *csvWriter) Float(x float64)   { c.float(x, 64) }
func (c *csvWriter) Float32(x float32) { c.float(float64(x), 32) }

func (c *csvWriter) float(x float64, bits int) {
	if !math.IsNaN(x) {
		c.text = strconv.AppendFloat(c.text, x, 'g', -1, bits)
	}
	c.text = append(c.text, ',')
}

func (c *csvWriter) Time(seconds float64) {
	if !math.IsNaN(seconds) {
		c.text = time.UnixMicro(microseconds(seconds)).UTC().AppendFormat(c.text, time.RFC3339Nano)
	}
	c.text = append(c.text, ',')
}

func (c *csvWriter) EndRow() error {
	c.text = append(c.text[:max(len(c.text)-1, 0)], '\n')
	if len(c.text) >= csvBuffer {
		return c.flush()
	}
	return c.err
}

func (c *csvWriter) Close() error { return c.flush() }

func (c *csvWriter) flush() error {
	if c.err == nil {
		_, c.err = c.out.Write(c.text)
	}
	c.text = c.text[:0]
	return c.err
}

// Guard puts an apostrophe before text that a spreadsheet would run as a formula.
func Guard(text string) string {
	if runsAsFormula(text) {
		return "'" + text
	}
	return text
}

// Unguard is the inverse of Guard.
func Unguard(text string) string {
	if rest, guarded := strings.CutPrefix(text, "'"); guarded && runsAsFormula(rest) {
		return rest
	}
	return text
}

// runsAsFormula looks past apostrophes, so that text which only looks guarded survives the round trip.
func runsAsFormula(text string) bool {
	for i := range len(text) {
		switch text[i] {
		case '\'':
		case '=', '+', '-', '@', '\t', '\r':
			return true
		default:
			return false
		}
	}
	return false
}
