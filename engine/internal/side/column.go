package side

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// column turns the values of one side column or item fact into numbers. They are, in order:
//
//   - 1, since the column is there;
//   - whether the value is blank, if blanks were usual in training;
//   - of a number, its normal score, and the size of that score if the column Bends;
//   - of a category, whether it is each of the Common ones, and its entry in Effects if there are any.
//
// The last two kinds have their training means taken off, so a category that training never saw is an average one.
type column struct {
	Name   string         `json:"name"`
	Known  datasets.Known `json:"known"`
	Blanks bool           `json:"blanks,omitempty"`

	// A number's score is linear between the knots, and constant beyond them.
	Knots  []float32 `json:"knots,omitempty"`
	Scores []float32 `json:"scores,omitempty"`
	Bends  bool      `json:"bends,omitempty"`

	Categories []string  `json:"categories,omitempty"` // the most frequent first
	Common     int       `json:"common,omitempty"`
	Effects    []float32 `json:"effects,omitempty"` // by category

	Means []float32 `json:"means"`

	ids *datasets.IDs // of Categories
}

// entry is one value of a column: a number, or a place in Categories.
type entry struct {
	number   float32
	category int32 // datasets.None if training never saw it
	blank    bool
}

func (c *column) isNumeric() bool { return len(c.Knots) > 0 }

// marks is how many numbers come before those of the value.
func (c *column) marks() int { return 1 + numeric.Bit(c.Blanks) }
func (c *column) width() int { return c.marks() + len(c.Means) }

// names has a name for each number.
func (c *column) names() []string {
	names := []string{c.Name + ":given"}
	if c.Blanks {
		names = append(names, c.Name+":blank")
	}
	if c.isNumeric() {
		return append(names, []string{c.Name, c.Name + ":extreme"}[:len(c.Means)]...)
	}
	for _, category := range c.Categories[:c.Common] {
		names = append(names, c.Name+"="+category)
	}
	if c.Effects != nil {
		names = append(names, c.Name+":effect")
	}
	return names
}

// encode fills the numbers of an entry, which must be zeros. A blank is as a missing column, unless training had enough to learn from.
func (c *column) encode(e entry, into []float32) {
	if e.blank {
		if c.Blanks {
			into[0], into[1] = 1, 1
		}
		return
	}
	into[0], into = 1, into[c.marks():c.width()]
	switch {
	case c.isNumeric():
		if into[0] = c.score(e.number); c.Bends {
			into[1] = max(into[0], -into[0])
		}
	case e.category == datasets.None:
		return
	default:
		if int(e.category) < c.Common {
			into[e.category] = 1
		}
		if c.Effects != nil {
			into[c.Common] = c.Effects[e.category]
		}
	}
	for i, mean := range c.Means {
		into[i] = bounded(float64(into[i] - mean))
	}
}

func bounded(x float64) float32 { return float32(max(-model.SideBound, min(x, model.SideBound))) }

func (c *column) score(x float32) float32 {
	above, exact := slices.BinarySearch(c.Knots, x)
	if exact || above == 0 || above == len(c.Knots) {
		return c.Scores[min(above, len(c.Knots)-1)]
	}
	low, high := float64(c.Knots[above-1]), float64(c.Knots[above])
	return c.Scores[above-1] + float32((float64(x)-low)/(high-low)*float64(c.Scores[above]-c.Scores[above-1]))
}

func numberEntry(x float32) entry { return entry{number: x, blank: math.IsNaN(float64(x))} }

// parse reads the text of a live value. It reports false, with a blank, for text where a number belongs.
func (c *column) parse(text string) (_ entry, fits bool) {
	if !c.isNumeric() || text == "" {
		return entry{category: c.ids.Find(storable(text)), blank: text == ""}, true
	}
	x, err := strconv.ParseFloat(text, 32)
	return entry{number: float32(x), blank: err != nil || math.IsNaN(x)}, err == nil
}

// reader returns the entries of a log's column by row. A file's own values tell whether it holds numbers or categories, so it may differ from training.
func (c *column) reader(from *datasets.SideColumn) func(row int) entry {
	switch {
	case c.isNumeric():
		return func(row int) entry { return numberEntry(from.Number(row)) }
	case from.Categories == nil:
		return func(row int) entry {
			e, _ := c.parse(from.Category(row)) // any text is a category
			return e
		}
	}
	entries := []entry{{blank: true}}
	for _, name := range from.Categories.Names() {
		e, _ := c.parse(name)
		entries = append(entries, e)
	}
	return func(row int) entry { return entries[from.Codes[row]+1] }
}

// check finds text in a column that held numbers in training.
func (c *column) check(from *datasets.SideColumn) error {
	if !c.isNumeric() {
		return nil
	}
	for row, code := range from.Codes {
		if code != datasets.None && numberEntry(from.Number(row)).blank {
			return fmt.Errorf("the column %q holds %q, but the model was trained on numbers there", c.Name, from.Category(row))
		}
	}
	return nil
}

// in returns the column among those of a log, or nil. One that was known before in training is of no use if it is now known after.
func (c *column) in(columns []datasets.SideColumn) *datasets.SideColumn {
	for i := range columns {
		if from := &columns[i]; storable(from.Name) == c.Name && (from.Known == c.Known || c.Known == datasets.After) {
			return from
		}
	}
	return nil
}

// encodeValue fills the numbers of the column from live values, and reports whether they have a usable one for it.
func (c *column) encodeValue(values []datasets.Value, into []float32) bool {
	at := slices.IndexFunc(values, func(v datasets.Value) bool { return storable(v.Column) == c.Name })
	if at < 0 {
		return false
	}
	e, fits := c.parse(values[at].Text)
	if fits {
		c.encode(e, into)
	}
	return fits
}
