package datasets

import (
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// sink stages one cell of the next row, whose item is given.
type sink func(text string, item int32) error

func (s *staging) sinkFor(extra layout.Extra, spelling cell.Numbers) sink {
	switch extra.Role {
	case layout.Bundle:
		return func(text string, _ int32) error {
			if !cell.Missing(text) {
				s.bundle.set(s.len(), hashID(cell.ID(text)), 0)
			}
			return nil
		}
	case layout.Kept:
		c := s.keptNamed(extra.Name)
		return func(text string, _ int32) error {
			c.text.set(s.len(), strings.Clone(text), "")
			return checkText(extra.Name, text)
		}
	case layout.ItemFact:
		c := s.facts.columns.inFile(extra.Name, Before, true)
		return func(text string, item int32) error {
			if item == None {
				return nil
			}
			return c.set(int(s.facts.items.Add(s.items.Name(item))), text, spelling)
		}
	}
	known := Before
	if extra.Role == layout.KnownAfter {
		known = After
	}
	c := s.side.inFile(extra.Name, known, extra.Default)
	c.isNumeric = extra.Numeric
	return func(text string, _ int32) error { return c.set(s.len(), text, spelling) }
}

// addExtras stages the extras of one answer of a batch for the next row.
func (in *intake) addExtras(b *batch, answer int, item int32) error {
	if in.sinks != nil && b.lasting[answer] > 0 {
		in.rows.lasting.set(in.rows.len(), b.lasting[answer], 0)
	}
	for i, sink := range in.sinks {
		if err := sink(b.extra(answer*len(in.sinks)+i), item); err != nil {
			return err
		}
	}
	return nil
}
