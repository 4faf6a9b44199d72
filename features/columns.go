package features

import (
	"cmp"
	"math"

	"gorgonia.org/tensor"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/pages"
)

// Columns holds the features of each answer of a log, as if the answers came one at a time. Those outside the Set are nil.
type Columns struct {
	Group, Level *tensor.Dense // [answers] of uint8
	History      *tensor.Dense // [answers, Side.RowWidth()] of int16: the features, and then the side parts

	memory   []int16  // of History, perhaps with room for more
	bundled  *Columns // see Asked; nil if the log has no bundles
	origin   int      // see From
	frequent *Frequent
	hiding   hiding
}

// HistoryUnit is the value of 1 in a History. They are stored as int16, since they take most of a fit's memory.
const HistoryUnit = 1.0 / 1024

func fixedPoint(value float32) int16 {
	const limit = math.MaxInt16 * HistoryUnit
	if value > limit {
		value = limit
	} else if !(value >= -limit) {
		value = -limit
	}
	return int16(value / HistoryUnit)
}

// newColumns returns columns to be filled, in the memory of spare where that has room.
func (s Set) newColumns(spare Columns, answers int, bundles bool) Columns {
	c := Columns{frequent: s.Frequent, hiding: s.hiding()}
	answers = max(answers, 1) // a tensor cannot be empty
	if s.Groups != nil {
		c.Group = tensor.New(tensor.Of(tensor.Uint8), tensor.WithShape(answers))
	}
	if s.Difficulty != nil {
		c.Level = tensor.New(tensor.Of(tensor.Uint8), tensor.WithShape(answers))
	}
	if width := s.Side.RowWidth(); s.Easiness != nil {
		if c.memory = spare.memory; cap(c.memory) < answers*width {
			c.memory = pages.Make[int16](answers * width)
		}
		c.memory = c.memory[:answers*width]
		c.History = tensor.New(tensor.WithShape(answers, width), tensor.WithBacking(c.memory))
	}
	if bundles {
		c.bundled = new(s.newColumns(*cmp.Or(spare.bundled, &Columns{}), answers, false))
	}
	return c
}

// From returns the columns for a caller to whom their first row is answer origin.
func (c Columns) From(origin int) Columns {
	c.origin = origin
	return c
}

// Asked returns the features that predictions may read: each answer's as of the start of its bundle.
func (c Columns) Asked() Columns {
	if c.bundled == nil {
		return c
	}
	return c.bundled.From(c.origin)
}

// WithAsked returns the columns with others for Asked.
func (c Columns) WithAsked(asked Columns) Columns {
	c.bundled = &asked
	return c
}

// Groups returns the groups of answers first to end-1.
func (c Columns) Groups(first, end int) []uint8 { return c.bytesOf(c.Group, first, end) }

// Levels returns the difficulty levels of answers first to end-1.
func (c Columns) Levels(first, end int) []uint8 { return c.bytesOf(c.Level, first, end) }

// Histories returns the rows of History for answers first to end-1.
func (c Columns) Histories(first, end int) []int16 {
	if c.History == nil {
		return nil
	}
	width := c.History.Shape()[1]
	return c.History.Int16s()[(first-c.origin)*width : (end-c.origin)*width]
}

// AppendFrequent appends the numbers among the Frequent items of a log's answers first to end-1, or nothing if there are no such items.
func (c Columns) AppendFrequent(numbers []int32, log *datasets.Log, first, end int) []int32 {
	for a := first; a < end && c.frequent != nil; a++ {
		numbers = append(numbers, c.frequent.Number(c.hiding.shown(log.Item[a], a)))
	}
	return numbers
}

func (c Columns) bytesOf(column *tensor.Dense, first, end int) []uint8 {
	if column == nil {
		return nil
	}
	return column.Uint8s()[first-c.origin : end-c.origin]
}

// rows is the Columns of one history as slices, to be filled.
type rows struct {
	groups, levels []uint8
	history        []int16
	first, width   int
}

func (s Set) rowsOf(c Columns, first, end int) rows {
	return rows{c.Groups(first, end), c.Levels(first, end), c.Histories(first, end), first, s.Side.RowWidth()}
}

// fill gives answer a of a log the features of the student's next answer. It leaves in q the question as History sees it.
func (r *rows) fill(log *datasets.Log, a int, student *Student, q *posed, outcome Outcome) {
	if q.read(log, a); r.groups != nil {
		r.groups[a-r.first] = student.Group()
	}
	if r.levels != nil {
		r.levels[a-r.first] = student.set.Difficulty.level(q.Item, q.Skills)
	}
	if r.history != nil {
		q.Item = student.set.hiding().shown(q.Item, a)
		student.describe(student.pose(q), outcome, r.history[(a-r.first)*r.width:][:r.width])
	}
}
