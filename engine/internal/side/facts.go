package side

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/datasets"
)

// facts turns what is known of an item into a few numbers. It keeps those of every item that
// was described in training, with or without answers, so later data needs facts only for newer items.
type facts struct {
	columns []*column
	// directions reduce the columns' numbers to width, one row for each. It is nil if they are few enough as they are.
	directions [][]float64
	width      int

	items  *datasets.IDs
	values []float32 // [item, width]
}

// widestFacts is the most numbers that item facts become.
const widestFacts = 32

func fitFacts(train *datasets.Log) (f facts) {
	if train.ItemFacts == nil {
		return f
	}
	effects, usual := make([]effect, train.Items.Len()), shareRight(train)
	for a, item := range train.Item {
		if item != datasets.None {
			effects[item].add(train.Correct[a], usual)
		}
	}
	var answered []int
	for item, e := range effects {
		if e.answers > 0 && isDescribed(train.ItemFacts, item) {
			answered = append(answered, item)
		}
	}
	for i := range train.ItemFacts {
		c := fitColumn(&train.ItemFacts[i], answered, limits{bends: len(train.ItemFacts) <= widestFacts/4, common: 256, leastRows: 2})
		if c != nil && (c.Blanks || len(c.Knots) > 1 || c.Common > 0) {
			f.columns = append(f.columns, c)
		}
	}
	if f.width = f.fullWidth(); f.width <= widestFacts {
		return f.extended(train)
	}

	full := f.fullReader(train)
	r := newReduction(answered, f.width, full, func(item int) float64 { return float64(effects[item].logit(2)) })
	f.directions, f.width = r.directions(), widestFacts
	f = f.extended(train)
	for place, item := range answered {
		f.stored(train.Items.Name(int32(item)))[0] = bounded(floats.Dot(r.withheld(place), full(item)))
	}
	return f
}

func isDescribed(columns []datasets.SideColumn, item int) bool {
	for i := range columns {
		if c := &columns[i]; c.Categories != nil && c.Codes[item] != datasets.None || c.Categories == nil && !numberEntry(c.Numbers[item]).blank {
			return true
		}
	}
	return false
}

// fullWidth counts the numbers before any reduction. Training never lacks a fact's column, so the 1 that marks it is left out.
func (f *facts) fullWidth() int { return widthOf(f.columns) - len(f.columns) }

// full returns the numbers of an item before any reduction.
func (f *facts) full(encode func(place int, into []float32)) []float64 {
	full := make([]float64, 0, f.fullWidth())
	var numbers []float32
	for i, c := range f.columns {
		numbers = append(numbers[:0], make([]float32, c.width())...)
		encode(i, numbers)
		for _, x := range numbers[1:] {
			full = append(full, float64(x))
		}
	}
	return full
}

func (f *facts) fullReader(log *datasets.Log) func(item int) []float64 {
	readers := make([]func(int) entry, len(f.columns))
	for i, c := range f.columns {
		if from := c.in(log.ItemFacts); from != nil {
			readers[i] = c.reader(from)
		}
	}
	return func(item int) []float64 {
		return f.full(func(i int, into []float32) {
			if readers[i] != nil {
				f.columns[i].encode(readers[i](item), into)
			}
		})
	}
}

func (f *facts) reduce(full []float64) []float32 {
	reduced := make([]float32, f.width)
	for i := range reduced {
		if f.directions == nil {
			reduced[i] = float32(full[i])
		} else {
			reduced[i] = bounded(floats.Dot(f.directions[i], full))
		}
	}
	return reduced
}

// stored returns the numbers of an item that was described in training, or nil.
func (f *facts) stored(item string) []float32 {
	if f.items != nil {
		if id := f.items.Find(item); id != datasets.None {
			return f.values[int(id)*f.width:][:f.width]
		}
	}
	return nil
}

// ofItems returns the numbers of each item of a log, or nil for one of which nothing is known.
func (f *facts) ofItems(log *datasets.Log) [][]float32 {
	byItem, full := make([][]float32, log.Items.Len()), f.fullReader(log)
	for item, name := range log.Items.Names() {
		if byItem[item] = f.stored(name); byItem[item] == nil && isDescribed(log.ItemFacts, item) {
			byItem[item] = f.reduce(full(item))
		}
	}
	return byItem
}

// ofQuestion fills in the numbers of a live question's item, and reports whether all its facts are known.
func (f *facts) ofQuestion(item string, values []datasets.Value, into []float32) (complete bool) {
	if stored := f.stored(item); stored != nil || item == "" {
		copy(into, stored)
		return true
	}
	complete = true
	copy(into, f.reduce(f.full(func(i int, numbers []float32) { complete = f.columns[i].encodeValue(values, numbers) && complete })))
	return complete
}

// extended returns facts that also hold the items that a log describes.
func (f *facts) extended(log *datasets.Log) facts {
	if f.width == 0 {
		return facts{}
	}
	more := *f
	more.items, more.values = &datasets.IDs{}, slices.Clone(f.values)
	if f.items != nil {
		for _, name := range f.items.Names() {
			more.items.Add(name)
		}
	}
	for item, numbers := range f.ofItems(log) {
		if name := log.Items.Name(int32(item)); numbers != nil && f.stored(name) == nil {
			more.items.Add(name)
			more.values = append(more.values, numbers...)
		}
	}
	more.items.AcceptSpellings()
	return more
}

func (f *facts) names() (names []string) {
	if f.directions == nil {
		for _, c := range f.columns {
			names = append(names, c.names()[1:]...)
		}
		return names
	}
	names = []string{"facts:easiness"}
	for i := 1; i < f.width; i++ {
		names = append(names, fmt.Sprint("facts:component_", i))
	}
	return names
}

func (f *facts) notes(log *datasets.Log) (notes []string) {
	if f.width == 0 {
		return nil
	}
	met, unknown, example := make([]bool, log.Items.Len()), 0, ""
	for _, item := range log.Item {
		if item == datasets.None || met[item] {
			continue
		}
		if met[item] = true; f.stored(log.Items.Name(item)) == nil && !isDescribed(log.ItemFacts, int(item)) {
			unknown, example = unknown+1, log.Items.Name(item)
		}
	}
	if unknown > 0 {
		notes = append(notes, fmt.Sprintf("the model reads item facts, but there are none for %d of this data's items, such as %q: their facts count as average", unknown, example))
	}
	lacking := slices.DeleteFunc(slices.Clone(f.columns), func(c *column) bool { return c.in(log.ItemFacts) != nil })
	if log.ItemFacts != nil && len(lacking) > 0 {
		notes = append(notes, fmt.Sprintf("the item facts lack %d of the model's columns, such as %q: new items count as average in them", len(lacking), lacking[0].Name))
	}
	return notes
}
