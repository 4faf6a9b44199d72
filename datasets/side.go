package datasets

import (
	"math"
	"strconv"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Known says when the values of a column become known.
type Known string

const (
	// Before is known when the question is asked, and may inform the prediction of its answer.
	Before Known = "before"
	// After is known only once it is answered, and may inform only predictions of later bundles.
	After Known = "after"
)

func (k Known) role() Role { return Role("known-" + k) }

// SideColumn holds numbers or categories that a model may read beside the item, the skills and the time.
type SideColumn struct {
	Name  string
	Known Known
	// Default says that the user did not name the column: the file's layout did. A model that cannot use it ignores it.
	Default bool

	Numbers []float32 // NaN for a blank; nil in a column of categories

	Codes      []int32 // index into Categories, or None for a blank
	Categories *IDs    // nil in a column of numbers
}

// Number returns an entry as a number, or NaN. Each file's values tell whether its column holds numbers
// or categories, so a model reads a later file by Number or by Category, whichever it was trained on.
func (c *SideColumn) Number(row int) float32 {
	if c.Categories == nil {
		return c.Numbers[row]
	}
	number, _ := parseSide(c.Category(row), cell.Numbers{})
	return number
}

// Category returns an entry as text, and "" for a blank.
func (c *SideColumn) Category(row int) string {
	if c.Categories != nil {
		return c.Categories.Name(c.Codes[row])
	}
	return formatSide(c.Numbers[row])
}

func (c *SideColumn) columns() []column { return []column{columnOf(&c.Numbers), columnOf(&c.Codes)} }

// IsBlank reports an entry without a value.
func (c *SideColumn) IsBlank(row int) bool {
	return (c.Codes == nil || c.Codes[row] == None) && (c.Numbers == nil || math.IsNaN(float64(c.Numbers[row])))
}

var blank = float32(math.NaN())

// parseSide reads true and false as 1 and 0, which is how other files spell them.
func parseSide(text string, spelling cell.Numbers) (number float32, isNumber bool) {
	x, isNumber := spelling.Parse(text)
	if isTrue := strings.EqualFold(text, "true"); isTrue || strings.EqualFold(text, "false") {
		return float32(numeric.Bit(isTrue)), true
	} else if !isNumber {
		return blank, false
	}
	return float32(max(-math.MaxFloat32, min(x, math.MaxFloat32))), true
}

func formatSide(number float32) string {
	if x := float64(number); !math.IsNaN(x) && !math.IsInf(x, 0) {
		return strconv.FormatFloat(x, 'f', -1, 32)
	}
	return ""
}
