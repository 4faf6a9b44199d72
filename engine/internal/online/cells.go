package online

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Cells reads a table of parameters, and keeps the first error.
type Cells struct {
	*datasets.Table
	Err error
}

// Required returns a number that every row must have.
func (c *Cells) Required(row int, column string, allowed model.Range) float64 {
	if !c.Has(column) && c.Err == nil {
		c.Err = fmt.Errorf("it has no column called %s", column)
	}
	x := c.Optional(row, column, allowed, math.NaN())
	c.Require(!math.IsNaN(x), row, "%s is blank", column)
	return x
}

// Optional returns a number, or usual for a blank.
func (c *Cells) Optional(row int, column string, allowed model.Range, usual float64) float64 {
	x, err := c.Number(row, column)
	if c.Err == nil {
		c.Err = err
	}
	if math.IsNaN(x) {
		return usual
	}
	c.Require(allowed.Free() || x == allowed.Least, row, "%s is %v, but this model holds it at %v", column, x, allowed.Least)
	c.Require(x == allowed.Clamp(x), row, "%s is %v: it must be from %v to %v", column, x, allowed.Least, allowed.Most)
	return x
}

// Flagged reports whether a word is among the flags of a row.
func (c *Cells) Flagged(row int, flag string) bool {
	return slices.Contains(strings.Fields(c.Text(row, "flags")), flag)
}

// Require notes an error at a row unless the condition holds.
func (c *Cells) Require(holds bool, row int, format string, values ...any) {
	if !holds && c.Err == nil {
		c.Err = c.At(row, fmt.Errorf(format, values...))
	}
}

// Invert returns a number at which f is exactly y, so that a parameter is printed as it was given. It looks only beside near, which it returns otherwise.
func Invert(f func(float64) float64, y, near float64) float64 {
	for _, x := range []float64{near, math.Nextafter(near, math.Inf(1)), math.Nextafter(near, math.Inf(-1))} {
		if f(x) == y {
			return x
		}
	}
	return near
}
