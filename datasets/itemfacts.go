package datasets

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// itemTable stages facts, with a row for each of its own items.
type itemTable struct {
	items   IDs
	columns stagedSides
}

// describe gives a log the facts, and the items that it lacks.
func (t *itemTable) describe(log *Log) (notes []string) {
	places := make([]int32, t.items.Len())
	for row, name := range t.items.Names() {
		places[row] = log.Items.Add(name)
	}
	for _, c := range t.columns {
		fact := c.SideColumn
		fact.Numbers, fact.Codes = byItem(&c.numbers, places, log.Items.Len(), blank), byItem(&c.codes, places, log.Items.Len(), None)
		log.ItemFacts = append(log.ItemFacts, fact)
	}
	return t.columns.settle(log.ItemFacts, log.Items.Len())
}

// byItem empties a column into a slice, each value at its place. An empty column gives nil.
func byItem[T any](c *chunked[T], places []int32, items int, missing T) []T {
	if c.length == 0 {
		return nil
	}
	values := slices.Repeat([]T{missing}, items)
	for row := range c.length {
		values[places[row]] = *c.at(row)
	}
	*c = chunked[T]{}
	return values
}

var errOtherItems = errors.New("it lists none of the items of the answers")

// readItems replaces the facts so far by those of a file.
func (r *reader) readItems(ctx context.Context, log *Log, path string) error {
	if log.Items.Len() == 0 {
		return fmt.Errorf("%w, which name no items", errOtherItems)
	}
	file, err := grid.Open(ctx, path, "")
	if err != nil {
		return err
	}
	defer file.Close()
	find := func(name string) int32 { return r.intern.find(log.Items, "item", name) }
	source, err := layout.OpenItems(file, r.options.Columns[ItemColumn], func(name string) bool { return find(name) != None })
	if err != nil {
		return err
	}
	var table itemTable
	for _, name := range source.Names {
		table.columns.inFile(name, Before, false)
	}
	var sums []uint64 // by row of the table
	unlisted := log.Items.Len()
	err = source.Each(func(name string, facts []string) error {
		item, sum := find(name), maphash.String(hashSeed, strings.Join(facts, "\x00"))
		if item != None {
			name = log.Items.Name(item)
		} else if err := checkText("item", name); err != nil {
			return err
		} else {
			name = cell.ID(name)
		}
		row := int(table.items.Add(name))
		if row < len(sums) && sums[row] != sum {
			return fmt.Errorf("the item %s has a row before this one, with other values: give each item one row", cell.Quote(name))
		} else if row < len(sums) {
			return nil
		}
		sums, unlisted = append(sums, sum), unlisted-numeric.Bit(item != None)
		for i, c := range table.columns {
			if err := c.set(row, facts[i], source.Numbers); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if unlisted == log.Items.Len() {
		return fmt.Errorf("%w, such as %q", errOtherItems, log.Items.Name(0))
	}
	r.rows.facts, r.reading.Undescribed = table, unlisted
	for _, file := range r.reading.Files {
		file.Columns[layout.ItemFact] = path
	}
	return nil
}

// addItemFacts reads the items file. One that is only remembered need not list the items of a later file.
func (r *reader) addItemFacts(ctx context.Context, log *Log, isGiven bool) error {
	if path := r.options.ItemsFile; path != "" {
		if err := r.readItems(ctx, log, path); errors.Is(err, errOtherItems) && !isGiven {
			r.reading.Remarks = append(r.reading.Remarks, fmt.Sprintf("%s was not used: %v", path, err))
		} else if err != nil {
			return fmt.Errorf("--items-file %s: %w", path, err)
		}
	}
	r.reading.Remarks = append(r.reading.Remarks, r.rows.facts.describe(log)...)
	return nil
}
