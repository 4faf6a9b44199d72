// Package side turns side columns and item facts into a few bounded numbers for each answer, which are all that a family sees of them.
// Whatever it fits, it fits on the training answers.
package side

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Encoder implements model.SideEncoder. The zero value has no columns, and encodes nothing.
// Its numbers are those of the columns known before, of the item's facts, and of the columns known after.
type Encoder struct {
	before, after []*column
	facts         facts
}

// mostNumbers bounds the width of the side columns, since each answer holds them all.
const mostNumbers = 2048

// Fit returns the encoder for the side columns and item facts of a log, and a note for each named one that it leaves out.
func Fit(train *datasets.Log) (e *Encoder, notes []string, err error) {
	e = &Encoder{}
	for i := range train.Side {
		from := &train.Side[i]
		var c *column
		why := uselessness(from, train.Correct)
		if why == "" {
			c, why = fitColumn(from, sample(train.Len(), mostSampled), limits{bends: true, common: 16, leastRows: 10}), "has too few values"
		}
		if c == nil {
			if !from.Default {
				notes = append(notes, fmt.Sprintf("the column %q %s in the training data, and is not used", from.Name, why))
			}
			continue
		}
		if !c.isNumeric() {
			c.addEffects(from, train)
		}
		if c.Known == datasets.Before {
			e.before = append(e.before, c)
		} else {
			e.after = append(e.after, c)
		}
	}
	if width := widthOf(e.before) + widthOf(e.after); width > mostNumbers {
		return nil, nil, model.Advise(fmt.Errorf("the side columns make %d numbers for each answer, and %d is the most", width, mostNumbers),
			"give what describes items with {items-file}")
	}
	if e.facts = fitFacts(train); train.ItemFacts != nil && e.facts.width == 0 {
		notes = append(notes, "the item facts tell no items of the training data apart, and are not used")
	}
	return e, notes, nil
}

// uselessness says why a column can tell a model nothing that it does not know, or returns "".
func uselessness(from *datasets.SideColumn, correct []bool) string {
	valueAt := func(row int) uint32 {
		if from.Categories != nil {
			return uint32(from.Codes[row])
		}
		return math.Float32bits(from.Numbers[row])
	}
	firsts, constant := [2]int{slices.Index(correct, false), slices.Index(correct, true)}, true
	for a, right := range correct {
		if valueAt(a) != valueAt(firsts[numeric.Bit(right)]) {
			return ""
		}
		constant = constant && valueAt(a) == valueAt(0)
	}
	switch {
	case constant:
		return "never changes"
	case from.Known == datasets.After:
		return "only repeats the outcome"
	}
	return ""
}

func widthOf(columns []*column) (width int) {
	for _, c := range columns {
		width += c.width()
	}
	return width
}

// Extended returns the encoder for a model that goes on from one with e: the same scaling, and the facts of new items too.
func (e *Encoder) Extended(train *datasets.Log) *Encoder {
	return &Encoder{e.before, e.after, e.facts.extended(train)}
}

// Columns returns the names of the side columns that are known at one time.
func (e *Encoder) Columns(known datasets.Known) (names []string) {
	for c := range e.spans {
		if c.Known == known {
			names = append(names, c.Name)
		}
	}
	return names
}

// spans yields each side column with the place of its numbers.
func (e *Encoder) spans(yield func(*column, model.SideSpan) bool) {
	first := 0
	for i, c := range slices.Concat(e.before, e.after) {
		if i == len(e.before) {
			first += e.facts.width
		}
		if !yield(c, model.SideSpan{First: first, End: first + c.width()}) {
			return
		}
		first += c.width()
	}
}

// Shape implements model.SideEncoder.
func (e *Encoder) Shape() model.SideShape {
	shape := model.SideShape{Before: widthOf(e.before) + e.facts.width, After: widthOf(e.after), Facts: e.facts.width}
	for c, span := range e.spans {
		shape.Names, shape.Columns = append(shape.Names, c.names()...), append(shape.Columns, span)
	}
	shape.Names = slices.Insert(shape.Names, widthOf(e.before), e.facts.names()...)
	return shape
}

// Check implements model.SideEncoder.
func (e *Encoder) Check(log *datasets.Log) error {
	check := func(columns []*column, among []datasets.SideColumn) error {
		for _, c := range columns {
			if from := c.in(among); from != nil {
				if err := c.check(from); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := check(slices.Concat(e.before, e.after), log.Side); err != nil {
		return err
	}
	return check(e.facts.columns, log.ItemFacts)
}

// Encode implements model.SideEncoder.
func (e *Encoder) Encode(log *datasets.Log) (encoded []datasets.SideColumn) {
	shape := e.Shape()
	for i, name := range shape.Names {
		encoded = append(encoded, datasets.SideColumn{Name: name, Known: datasets.Before, Numbers: make([]float32, log.Len())})
		if i >= shape.Before {
			encoded[i].Known = datasets.After
		}
	}
	for c, span := range e.spans {
		from := c.in(log.Side)
		if from == nil {
			continue
		}
		read, numbers := c.reader(from), make([]float32, c.width())
		for a := range log.Len() {
			clear(numbers)
			c.encode(read(a), numbers)
			scatter(encoded[span.First:], a, numbers)
		}
	}
	if shape.Facts > 0 {
		byItem := e.facts.ofItems(log)
		for a, item := range log.Item {
			if item != datasets.None {
				scatter(encoded[shape.Before-shape.Facts:], a, byItem[item])
			}
		}
	}
	return encoded
}

func scatter(columns []datasets.SideColumn, row int, numbers []float32) {
	for i, x := range numbers {
		columns[i].Numbers[row] = x
	}
}

// WithholdOwnOutcomes changes the encoded columns of the log that e was fitted on, so that no answer's numbers depend on its own outcome.
func (e *Encoder) WithholdOwnOutcomes(train *datasets.Log, encoded []datasets.SideColumn) {
	for c, span := range e.spans {
		if c.Effects != nil {
			c.followEffects(c.in(train.Side), train, encoded[span.End-1].Numbers)
		}
	}
}

// Before implements model.SideEncoder.
func (e *Encoder) Before(item string, values []datasets.Value) (encoded []float32, complete bool) {
	encoded, complete = encodeValues(e.before, values, e.facts.width)
	if e.facts.width > 0 {
		complete = e.facts.ofQuestion(item, values, encoded[len(encoded)-e.facts.width:]) && complete
	}
	return encoded, complete
}

// After implements model.SideEncoder.
func (e *Encoder) After(values []datasets.Value) (encoded []float32, complete bool) {
	return encodeValues(e.after, values, 0)
}

// encodeValues returns the numbers of the columns, followed by so many zeros.
func encodeValues(columns []*column, values []datasets.Value, spare int) (encoded []float32, complete bool) {
	if len(columns)+spare == 0 {
		return nil, true
	}
	encoded, complete = make([]float32, widthOf(columns)+spare), true
	rest := encoded
	for _, c := range columns {
		complete = c.encodeValue(values, rest) && complete
		rest = rest[c.width():]
	}
	return encoded, complete
}

// Strangers returns the columns of a log that the user named and that e does not read.
func (e *Encoder) Strangers(log *datasets.Log) (strangers []datasets.SideColumn) {
	known := slices.Concat(e.before, e.after)
	for _, from := range log.Side {
		if !from.Default && !slices.ContainsFunc(known, func(c *column) bool { return c.Name == storable(from.Name) }) {
			strangers = append(strangers, from)
		}
	}
	return strangers
}

// HasFacts reports whether e reads item facts.
func (e *Encoder) HasFacts() bool { return e.facts.width > 0 }

// Notes implements model.SideEncoder.
func (e *Encoder) Notes(log *datasets.Log) []string {
	return e.NotesOn(log, datasets.Before, datasets.After)
}

// NotesOn is Notes for the item facts and some kinds of column.
func (e *Encoder) NotesOn(log *datasets.Log, kinds ...datasets.Known) (notes []string) {
	for c := range e.spans {
		if c.in(log.Side) == nil && slices.Contains(kinds, c.Known) {
			notes = append(notes, fmt.Sprintf("the model reads the column %q as known %s, but this data has no such column: predictions do without it, and may be less accurate", c.Name, c.Known))
		}
	}
	return append(notes, e.facts.notes(log)...)
}

// storable returns a name as the JSON of a model file can hold it.
func storable(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }
